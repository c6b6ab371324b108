/* vm_commands.c: the diagnostic commands that show how the VM is set up, and change that. */
#include "base/launch.h"
#include "base/option_list.h"
#include "base/os.h"
#include "link/throw.h"
#include "thread/upcall.h"
#include "tools/commands.h"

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

/* clang-format off */
COMMANDS(vm,
    {"VM.command_line", "Low", "Print how the VM was launched.", print_command_line, NO_PARAMETERS},
    {"VM.flags", "Low", "Print the -XX options that were given.", print_flags,
     PARAMETERS(SWITCH("-all", "Print every option"))},
    {"VM.set_flag", "Low", "Change an option that is writable.", set_flag,
     PARAMETERS(ARGUMENT("name", "As in HeapDumpPath"), ARGUMENT("value", "For a flag, true or false"))},
    {"VM.system_properties", "Low", "Print the system properties.", print_system_properties, NO_PARAMETERS},
    {"VM.uptime", "Low", "Print how long the VM has run.", print_uptime, NO_PARAMETERS},
    {"VM.version", "Low", "Print the VM's name and version.", print_version, NO_PARAMETERS});
/* clang-format on */
