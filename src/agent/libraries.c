/* libraries.c: agent libraries, from the options that name them to their Agent_OnUnload. */
#include "api/agent.h"

#include "agent/events.h"
#include "agent/sampling.h"
#include "base/options.h"
#include "link/initialize.h"
#include "link/loader.h"
#include "link/native_lookup.h"
#include "link/strings.h"

#include <dlfcn.h>

typedef jint EntryPoint(JavaVM *vm, char *options, void *reserved);

typedef struct Library {
    char *name, *options;
    bool is_path;
    void *handle;
    bool is_static; /* part of the program, whose entry points therefore end in its name */
} Library;

static VECTOR(Library) libraries; /* guarded by agent_lock once the VM runs */

void agent_request(const char *specification, bool is_path)
{
    char *options = format_string("%s", specification), *name = strsep(&options, "=");
    vector_push(&libraries, (Library){name, options, .is_path = is_path});
}

static void *find_entry(const Library *library, const char *name)
{
    AUTO_FREE char *symbol = format_string(library->is_static ? "%s_%s" : "%s", name, library->name);
    return dlsym(library->handle, symbol);
}

/* Those in the program come first, and then the JDK's. Returns NULL, or a message for free(). */
static char *open_library(Library *library, const char *entry_name)
{
    library->handle = dlopen(NULL, RTLD_LAZY);
    library->is_static = true;
    if (find_entry(library, entry_name))
        return NULL;
    library->is_static = false;
    AUTO_FREE char *file_name = format_string(library->is_path ? "%s" : "lib%s.so", library->name);
    library->handle = library->is_path ? NULL : jdk_library_open(file_name);
    if (library->handle || (library->handle = os_open_library(file_name)))
        return NULL;
    return format_string("Could not find agent library %s %s, with error: %s", library->name,
                         library->is_path ? "in absolute path" : "on the library path", dlerror());
}

const char *agents_load(void)
{
    VECTOR_FOR_EACH (library, &libraries) {
        const char *error = open_library(library, "Agent_OnLoad");
        if (error)
            return error;
        EntryPoint *on_load = (EntryPoint *)find_entry(library, "Agent_OnLoad");
        if (!on_load)
            return format_string("Could not find Agent_OnLoad function in the agent library: %s",
                                 library->name);
        if (on_load(&java_vm, library->options, NULL) != JNI_OK)
            return format_string("agent library failed Agent_OnLoad: %s", library->name);
    }
    agent_phase = JVMTI_PHASE_PRIMORDIAL;
    return NULL;
}

static const KnownClass expected_classes[] = {
    KNOWN_ArithmeticException,          KNOWN_ArrayIndexOutOfBoundsException, KNOWN_ArrayStoreException,
    KNOWN_ClassCastException,           KNOWN_ClassNotFoundException,         KNOWN_IllegalArgumentException,
    KNOWN_IllegalMonitorStateException, KNOWN_NoClassDefFoundError,           KNOWN_NullPointerException,
};

void agents_start(Thread *self)
{
    /* Debuggers look Exception and its like up by name before the program has run, as they can on HotSpot. */
    for (size_t i = 0; debugging && i < COUNT_OF(expected_classes); i++) {
        Class *cls = known_class(self, expected_classes[i]);
        if (!cls || !class_link(self, cls))
            take_exception(self);
    }
    agent_phase = JVMTI_PHASE_START;
    TELL_AGENTS(POST(self, VM_START, (Word)thread_env(self)));
}

void agents_init(Thread *self)
{
    store_release(&agent_phase, JVMTI_PHASE_LIVE);
    if (!agents_present)
        return;
    EVENT_SCOPE(self);
    code_events_replay(self, NULL, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
    code_events_refresh(self);
    sampling_refresh(false);
    POST_ON_THREAD(self, VM_INIT);
    agent_on_thread_start(self);
}

/* Its handle is NULL past the last. */
static Library library_at(u32 index)
{
    mutex_lock(&agent_lock);
    Library library = index < libraries.count ? libraries.items[index] : (Library){0};
    mutex_unlock(&agent_lock);
    return library;
}

void *agent_find_function(const char *name)
{
    void *function = NULL, *handle;
    for (u32 i = 0; !function && (handle = library_at(i).handle); i++)
        function = dlsym(handle, name);
    return function;
}

static void unload_libraries(void *unused)
{
    Library library;
    for (u32 i = 0; (library = library_at(i)).handle; i++) {
        void (*on_unload)(JavaVM *) = (void (*)(JavaVM *))find_entry(&library, "Agent_OnUnload");
        if (on_unload)
            on_unload(&java_vm);
    }
}

void agents_die(Thread *self)
{
    static bool dying;
    if (!load_relaxed(&agents_present) || exchange(&dying, true))
        return;
    EVENT_SCOPE(self);
    POST(self, VM_DEATH, (Word)thread_env(self));
    store_release(&agent_phase, JVMTI_PHASE_DEAD);
    thread_block(self, unload_libraries, NULL);
}

/* Attaching */

bool agent_attach_is_unexpected(void)
{
    return !option_was_set(&option_infos[OPTION_INDEX_EnableDynamicAgentLoading]);
}

typedef struct Attachment {
    Library library;
    char *error;
    jint status;
} Attachment;

static void run_on_attach(void *argument)
{
    Attachment *attachment = argument;
    Library *library = &attachment->library;
    if ((attachment->error = open_library(library, "Agent_OnAttach")))
        return;
    EntryPoint *on_attach = (EntryPoint *)find_entry(library, "Agent_OnAttach");
    if (!on_attach) {
        attachment->error = format_string("Agent_OnAttach is not available in %s", library->name);
        return;
    }
    if (agent_attach_is_unexpected() && strcmp(library->name, "instrument") != 0)
        fprintf(stderr,
                "WARNING: A JVM TI agent has been loaded dynamically (%s)\n"
                "WARNING: Run with -XX:+EnableDynamicAgentLoading to hide this warning\n",
                library->name);
    attachment->status = on_attach(&java_vm, library->options, NULL);
}

void agent_attach(Thread *self, FILE *out, const char *name, bool is_path, const char *agent_options)
{
    if (!options.EnableDynamicAgentLoading) {
        fputs(
            "Dynamic agent loading is not enabled. Use -XX:+EnableDynamicAgentLoading to launch target VM.\n",
            out);
        return;
    }
    if (strcmp(name, "instrument") == 0) {
        call_library(self, CALL_loadModule, &(Value){.l = string_new(self, "java.instrument")});
        if (has_exception(self))
            return;
    }
    EVENT_SCOPE(self);
    Attachment attachment = {
        .library = {format_string("%s", name), format_string("%s", agent_options), .is_path = is_path}};
    thread_block(self, run_on_attach, &attachment);
    if (attachment.error)
        fprintf(out, "%s was not loaded.\n%s\n", name, attachment.error);
    else
        fprintf(out, "return code: %d\n", attachment.status);
    if (!attachment.error && attachment.status == JNI_OK) {
        mutex_lock(&agent_lock);
        vector_push(&libraries, attachment.library);
        mutex_unlock(&agent_lock);
    } else {
        free(attachment.library.name);
        free(attachment.library.options);
    }
    free(attachment.error);
}
