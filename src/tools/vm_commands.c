/* vm_commands.c: the diagnostic commands that show how the VM is set up, and change that. */
#include "base/launch.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/option_list.h"
#include "base/os.h"
#include "link/throw.h"
#include "thread/agent_hooks.h"
#include "thread/upcall.h"
#include "tools/commands.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <sys/utsname.h>

static void print_flags(const Order *order)
{
    (order_value(order, "-all") ? options_print : options_print_given)(order->out);
}

void change_option(Thread *self, const char *name, const char *value)
{
    AUTO_FREE char *error = option_change(name, value);
    if (error)
        throw_new(self, KNOWN_IllegalArgumentException, "%s", error);
}

static void set_flag(const Order *order)
{
    change_option(order->self, order_value(order, "name"), order_value(order, "value"));
}

static void print_version(const Order *order)
{
    fprintf(order->out, "%s version %s\nJDK %s\n", launch_property("java.vm.name"),
            launch_property("java.vm.version"), launch_property("java.vm.specification.version"));
}

static void print_system_properties(const Order *order)
{
    order_print_result(order, CALL_systemProperties, NULL);
}

static void print_uptime(const Order *order)
{
    fprintf(order->out, "%.3f s\n", (double)(os_nanos() - launch.start_nanos) / NANOS_PER_SECOND);
}

static void print_command_line(const Order *order)
{
    AUTO_FREE char *arguments = launch_joined_arguments();
    fprintf(order->out, "VM Arguments:\njvm_args: %s\njava_command: %s\njava_class_path (initial): %s\n",
            arguments, launch_property("sun.java.command") ?: "<unknown>",
            launch_property("java.class.path"));
}

static void print_mappings(const Order *order)
{
    AUTO_FREE char *mappings = read_text_file("/proc/self/maps");
    if (mappings)
        fprintf(order->out, "Dynamic libraries:\n%s", mappings);
    else
        throw_new(order->self, KNOWN_IOException, "Cannot read /proc/self/maps: %m");
}

static void print_info(const Order *order)
{
    static const char parts[][32] = {"VM.version",       "VM.uptime",    "VM.command_line",
                                     "VM.flags",         "GC.heap_info", "Compiler.codecache",
                                     "VM.native_memory", "VM.log list",  "VM.dynlibs"};
    struct utsname system;
    uname(&system);
    fprintf(order->out, "Host: %s %s %s, %d processors and %" PRIu64 " MB for this process%s\n",
            system.sysname, system.release, system.machine, machine_processors(), machine_memory() / MB,
            machine_is_containerized() ? ", in a container" : "");
    for (size_t i = 0; i < COUNT_OF(parts) && !has_exception(order->self); i++) {
        fprintf(order->out, "\n--- %s\n", parts[i]);
        command_run(order->self, order->out, parts[i], order->is_from_bean);
    }
}

static void control_log(const Order *order)
{
    const char *what = order_value(order, "what"), *output = order_value(order, "output");
    const char *decorators = order_value(order, "decorators"), *rest = order_value(order, "output_options");
    AUTO_FREE char *error = NULL;
    if (order_value(order, "disable"))
        error = log_configure("disable");
    if (what || output || decorators || rest) {
        AUTO_FREE char *configuration =
            format_string("%s:\"%s\":%s:%s", what ?: "", output ?: "", decorators ?: "", rest ?: "");
        error = log_configure(configuration);
    }
    jfr_on_log_change();
    if (error) {
        throw_new(order->self, KNOWN_IllegalArgumentException, "%s", error);
        return;
    }
    if (order_value(order, "rotate"))
        log_rotate();
    if (order_value(order, "list") || !*order->text) {
        log_print_help(order->out);
        fputs("Log output configuration:\n", order->out);
        log_print_outputs(order->out);
    }
}

static void load_agent(const Order *order)
{
    const char *path = order_value(order, "library path"), *option = order_value(order, "agent option");
    AUTO_FREE char *jar_and_option = format_string("%s%s%s", path, option ? "=" : "", option ?: "");
    if (fnmatch("*.jar", path, 0) == 0)
        agent_attach(order->self, order->out, "instrument", false, jar_and_option);
    else
        agent_attach(order->self, order->out, path, true, option ?: "");
}

/* clang-format off */
COMMANDS(vm,
    {"JVMTI.agent_load", "Low", "Load a native agent or a Java agent.", load_agent,
     PARAMETERS(ARGUMENT("library path", "The agent's library, or its jar"),
                OPTIONAL_ARGUMENT("agent option", "What the agent is given"))},
    {"VM.command_line", "Low", "Print how the VM was launched.", print_command_line, NO_PARAMETERS},
    {"VM.dynlibs", "Low", "Print the libraries and all other mappings of the process.", print_mappings, NO_PARAMETERS},
    {"VM.flags", "Low", "Print the -XX options that were given.", print_flags,
     PARAMETERS(SWITCH("-all", "Print every option"))},
    {"VM.info", "Low", "Print the VM's set-up and state, as for a bug report.", print_info, NO_PARAMETERS},
    {"VM.log", "Low", "Change or list what is logged, as -Xlog does.", control_log,
     PARAMETERS(SETTING("what", "Tags and levels"), SETTING("output", "stdout, stderr, a file, or #N from the list"),
                SETTING("decorators", "What comes before each message"),
                SETTING("output_options", "filecount and filesize"), SWITCH("disable", "Turn everything off"),
                SWITCH("list", "Print the tags and the outputs"), SWITCH("rotate", "Archive each file now"))},
    {"VM.set_flag", "Low", "Change an option that is writable.", set_flag,
     PARAMETERS(ARGUMENT("name", "As in HeapDumpPath"), ARGUMENT("value", "For a flag, true or false"))},
    {"VM.system_properties", "Low", "Print the system properties.", print_system_properties, NO_PARAMETERS},
    {"VM.uptime", "Low", "Print how long the VM has run.", print_uptime, NO_PARAMETERS},
    {"VM.version", "Low", "Print the VM's name and version.", print_version, NO_PARAMETERS});
/* clang-format on */
