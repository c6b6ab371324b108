/* boot.c: the order in which the VM and the class library come up.
 *
 * Only what the library cannot initialise by itself is initialised here. The rest waits for its first use. */
#include "api/boot.h"

#include "api/agent.h"
#include "api/archives.h"
#include "api/arguments.h"
#include "api/crash.h"
#include "api/jdk_check.h"
#include "api/signals.h"
#include "base/launch.h"
#include "base/option_list.h"
#include "check/race.h"
#include "explore/explore.h"
#include "image/image.h"
#include "interp/backtrace.h"
#include "interp/engine_init.h"
#include "jfr/jfr.h"
#include "link/initialize.h"
#include "link/loader.h"
#include "link/native_lookup.h"
#include "link/throw.h"
#include "thread/halt.h"
#include "thread/java_thread.h"
#include "thread/safepoint.h"
#include "thread/schedule.h"
#include "thread/vm_thread.h"
#include "tools/code_commands.h"
#include "tools/commands.h"
#include "tools/profiler.h"
#include "tools/timeline.h"

#include <dlfcn.h>
#include <unistd.h>

/* `reason` may be NULL. */
static _Noreturn void fail(Thread *self, const char *reason)
{
    dprintf(STDOUT_FILENO, "Error occurred during initialization of VM\n");
    if (reason)
        dprintf(STDOUT_FILENO, "%s\n", reason);
    if (self) {
        exception_print(take_exception(self));
        halt_other_threads(self);
    }
    if (hooks.abort)
        hooks.abort();
    exit(1);
}

static void require(Thread *self, const char *error)
{
    if (error)
        fail(self, error);
}

static void list_options(void)
{
    if (options.PrintCommandLineFlags || options.PrintVMOptions)
        options_print_given(stdout);
    if (options.PrintFlagsFinal || options.PrintFlagsInitial)
        options_print(stdout);
    if (options.PrintFlagsHelp)
        options_print_help(stdout);
    if (options.PrintFlagsInitial || options.PrintFlagsHelp)
        exit(0);
}

static Thread *start_runtime(void)
{
    require(NULL, options.ControlSchedule ? explore_init() : NULL);
    require(NULL, options.TimelineFile ? timeline_init() : NULL);
    os_init_fences(options.UseMembarrier);
    if (!low_space_init())
        fail(NULL, "Could not reserve address space below 2 GB for classes and code");
    if (options.MaxFDLimit)
        os_allow_most_files();
    crash_init();
    require(NULL, heap_init());
    require(NULL, options.DetectRaces ? race_init() : NULL);
    engine_init();
    if (options.PrintJdkFacts)
        jdk_print_facts();
    if (image_is_to_be_made())
        jdk_check();
    require(NULL, image_init());
    list_options();

    Thread *self = thread_new(java_stack_size(0));
    if (!self)
        fail(NULL, "Could not reserve the main thread's stack");
    thread_attach(self);
    return self;
}

static bool initialize(Thread *self, KnownClass id)
{
    Class *cls = known_class(self, id);
    return cls && class_initialize(self, cls);
}

static bool run(Thread *self, KnownMethod method)
{
    call_known(self, method, NULL);
    return !has_exception(self);
}

/* Its initialiser stores zeros, and Unsafe's copies what it finds. Zero is right for the fields not set here.
 */
static bool set_unsafe_constants(Thread *self)
{
    if (!initialize(self, KNOWN_UnsafeConstants))
        return false;
    Object *statics = class_mirror(known_classes[KNOWN_UnsafeConstants]);
    FIELD_AT(i32, statics, offsets.UnsafeConstants_ADDRESS_SIZE0) = sizeof(void *);
    FIELD_AT(i32, statics, offsets.UnsafeConstants_PAGE_SIZE) = (i32)os_page_size();
    FIELD_AT(u8, statics, offsets.UnsafeConstants_UNALIGNED_ACCESS) = true;
    return true;
}

static bool start_library(Thread *self)
{
    /* Class's initialiser must come before any mirror is used, and Method's gives reflection its access. */
    return initialize(self, KNOWN_String) && initialize(self, KNOWN_System) &&
           initialize(self, KNOWN_Class) && set_unsafe_constants(self) && java_thread_create_main(self) &&
           image_after_main_thread(self) && initialize(self, KNOWN_ReflectMethod) &&
           initialize(self, KNOWN_Finalizer) && run(self, KNOWN_System_initPhase1) && throw_init(self) &&
           /* From here on reflection may use method handles. */
           initialize(self, KNOWN_MethodHandleNatives);
}

static bool start_modules(Thread *self)
{
    require(NULL, options.Profile ? profiler_init() : NULL);
    const Value to_standard_error = {.i = false}, with_stack_trace = {.i = false};
    if (call_known(self, KNOWN_System_initPhase2, (Value[]){to_standard_error, with_stack_trace}).i != 0)
        exit(1); /* it has said why */
    /* ConstantDescs is in a cycle of initialisers that fails if entered elsewhere, as the class-file API may.
     * The library counts on the first lambda to enter it, and link/shortcuts does not. */
    if (has_exception(self) || !image_after_modules(self) || !initialize(self, KNOWN_ConstantDescs))
        return false;
    agents_start(self);
    return run(self, KNOWN_System_initPhase3);
}

void boot_conclude(Thread *self, int status)
{
    if (is_scheduled)
        schedule_end(self, status);
    profiler_finish(self);
    if (options.TimelineFile)
        timeline_finish(self);
    if (options.DumpPerfMapAtExit && !perf_map_write(self, NULL))
        options_warn("Cannot write the map for perf: %m");
    agents_die(self);
}

void boot_finish(Thread *self)
{
    VM_ENTER(self);
    agents_init(self);
}

Thread *boot(void)
{
    archives_serve_options();
    require(NULL, agents_load());
    Thread *self = start_runtime();
    thread_become_safe(self);
    if (!(java_library = jdk_library_open("libjava.so")))
        fail(NULL, dlerror());

    VM_ENTER(self);
    require(self, loader_boot(self));
    if (options.ControlSchedule)
        explore_load(self);
    image_after_first_classes(self);
    signals_init();
    if (!start_library(self) || !start_modules(self) || (launch.managed && !management_agent_start(self)))
        fail(self, NULL);
    if ((options.StartFlightRecording || options.FlightRecorderOptions) && !jfr_boot(self))
        fail(self, NULL);
    vm_thread_init();
    if (options.DetectRaces)
        race_begin();
    image_after_boot(self);
    return self;
}
