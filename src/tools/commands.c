#include "tools/commands.h"

#include "base/launch.h"
#include "base/options.h"
#include "base/os.h"
#include "base/words.h"
#include "link/loader.h"
#include "link/strings.h"
#include "thread/java_thread.h"
#include "thread/upcall.h"
#include "tools/heap_dump.h"

#define STRING "Ljava/lang/String;"

/* The library's part */

static void print_bytes(FILE *out, const Object *bytes)
{
    if (bytes)
        fwrite(array_data(bytes), 1, (size_t)array_length(bytes), out);
}

void print_properties(Thread *self, FILE *out, const char *method)
{
    print_bytes(out, call_boot(self, "jdk/internal/vm/VMSupport", method, "()[B", NULL).l);
}

static Value call_agent(Thread *self, const char *name, const char *descriptor, const char *argument)
{
    Object *module =
        call_boot(self, "jdk/internal/module/Modules", "loadModule", "(" STRING ")Ljava/lang/Module;",
                  &(Value){.l = string_new(self, "jdk.management.agent")})
            .l;
    if (!module)
        return (Value){0};
    Loader *loader = loader_of(get_object(module, offsets.Module_loader));
    Class *agent = class_load(self, loader, SYMBOL("jdk/internal/agent/Agent"));
    return call_named(self, agent, name, descriptor,
                      &(Value){.l = agent ? string_new(self, argument) : NULL});
}

bool management_agent_start(Thread *self)
{
    call_agent(self, "startAgent", "()V", NULL);
    return !has_exception(self);
}

/* The commands */

static void collect(const Order *order)
{
    heap_collect(order->self, "Diagnostic Command");
}

static void run_finalization(const Order *order)
{
    call_boot(order->self, "java/lang/System", "runFinalization", "()V", NULL);
}

static void print_heap_info(const Order *order)
{
    HeapUsage all = heap_usage();
    fprintf(order->out, "Weft heap total reserved %zuK, committed %zuK, used %zuK\n", all.max / KB,
            all.committed / KB, all.used / KB);
    for (Generation generation = 0; generation < GENERATION_COUNT; generation++) {
        HeapUsage usage = heap_generation_usage(generation);
        fprintf(order->out, " %s generation committed %zuK, used %zuK\n",
                generation == GENERATION_OLD ? "old" : "young", usage.committed / KB, usage.used / KB);
    }
    fprintf(order->out, "Metaspace used %zuK\n", low_space_used() / KB);
}

static void print_histogram(const Order *order)
{
    heap_print_histogram(order->self, order->out, !order->values[0]);
}

static void dump_heap(const Order *order)
{
    AUTO_FREE char *path = launch_expand_path(order->values[0]);
    heap_dump_and_report(order->self, order->out, path, !order->values[1], order->values[2]);
}

static void print_threads(const Order *order)
{
    size_t length;
    AUTO_FREE char *text = thread_dump_text(order->self, order->values[0], &length);
    fwrite(text, 1, length, order->out);
}

static void dump_threads(const Order *order)
{
    Thread *self = order->self;
    AUTO_FREE char *path = launch_expand_path(order->values[0]);
    bool json = order->values[1] && !strcmp(order->values[1], "json");
    print_bytes(order->out,
                call_boot(self, "jdk/internal/vm/ThreadDumper", json ? "dumpThreadsToJson" : "dumpThreads",
                          "(" STRING "Z)[B",
                          (Value[]){{.l = string_new(self, path)}, {.i = order->values[2] != NULL}})
                    .l);
}

static void print_flags(const Order *order)
{
    if (order->values[0]) {
        options_print(order->out);
        return;
    }
    for (const OptionInfo *option = option_infos; option < option_infos + OPTION_COUNT; option++) {
        if (option_was_set(option)) {
            AUTO_FREE char *setting = option_setting(option);
            fprintf(order->out, "%s ", setting);
        }
    }
    fputc('\n', order->out);
}

void change_option(Thread *self, const char *name, const char *value)
{
    AUTO_FREE char *error = option_change(name, value);
    if (error)
        throw_new(self, KNOWN_IllegalArgumentException, "%s", error);
}

static void set_flag(const Order *order)
{
    change_option(order->self, order->values[0], order->values[1]);
}

static void print_virtual_threads(const Order *order, const char *method)
{
    print_bytes(order->out,
                call_boot(order->self, "jdk/internal/vm/JcmdVThreadCommands", method, "()[B", NULL).l);
}

static void print_scheduler(const Order *order)
{
    print_virtual_threads(order, "printScheduler");
}

static void print_pollers(const Order *order)
{
    print_virtual_threads(order, "printPollers");
}

static void print_version(const Order *order)
{
    fprintf(order->out, "%s version %s\nJDK %s\n", launch_property("java.vm.name"),
            launch_property("java.vm.version"), launch_property("java.vm.specification.version"));
}

static void print_system_properties(const Order *order)
{
    print_properties(order->self, order->out, "serializePropertiesToByteArray");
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

static void start_local_agent(const Order *order)
{
    call_agent(order->self, "startLocalManagementAgent", "()V", NULL);
}

static void stop_agent(const Order *order)
{
    call_agent(order->self, "stopRemoteManagementAgent", "()V", NULL);
}

static void print_agent_status(const Order *order)
{
    AUTO_FREE char *status =
        string_to_utf8(call_agent(order->self, "getManagementAgentStatus", "()" STRING, NULL).l);
    fputs(status ?: "", order->out);
}

static void start_agent(const Order *order)
{
    AUTO_FREE char *words = format_string("%s", order->text);
    AUTO_FREE char *settings = format_string("%s", "");
    for (char *cursor = words, *word; (word = next_word(&cursor, NULL));) {
        AUTO_FREE char *earlier = settings;
        settings = format_string("%s%scom.sun.management.%s", earlier, *earlier ? "," : "", word);
    }
    call_agent(order->self, "startRemoteManagementAgent", "(" STRING ")V", settings);
}

static void print_help(const Order *order)
{
    if (!*order->text) {
        fputs("The following commands are available:\n", order->out);
        for (const Command *command = commands; command->name; command++)
            fprintf(order->out, "%s\n", command->name);
        fputs("\nFor more information about a specific command use 'help <command>'.\n", order->out);
        return;
    }
    const Command *command = command_find(order->text);
    if (!command) {
        fprintf(order->out, "Help unavailable : '%s' : No such command\n", order->text);
        return;
    }
    fprintf(order->out, "%s\n%s\n\nImpact: %s\n", command->name, command->help, command->impact);
    for (u32 i = 0; i < command_parameter_count(command); i++) {
        const CommandParameter *parameter = &command->parameters[i];
        fprintf(order->out, "\t%s : %s (%s)\n", parameter->name, parameter->help, parameter->type);
    }
}

/* clang-format off */
#define ALL_OBJECTS {"-all", "BOOLEAN", "Include unreachable objects, instead of collecting first"}
#define FILE_NAME {"filename", "STRING", "The file to write; %p stands for the process id"}
#define OVERWRITE {"-overwrite", "BOOLEAN", "Replace the file if it exists"}

const Command commands[] = {
    {"GC.class_histogram", "High", "Count the instances and bytes of each class.", print_histogram,
     .parameters = {ALL_OBJECTS}},
    {"GC.heap_dump", "High", "Write the heap in HPROF format.", dump_heap,
     .parameters = {FILE_NAME, ALL_OBJECTS, OVERWRITE}},
    {"GC.heap_info", "Low", "Print the size of the heap and its generations.", .run = print_heap_info},
    {"GC.run", "High", "Collect the whole heap.", .run = collect},
    {"GC.run_finalization", "Medium", "Call System.runFinalization.", .run = run_finalization},
    {"ManagementAgent.start", "Low", "Start remote JMX, with settings such as jmxremote.port=N.", start_agent,
     .takes_any_text = true},
    {"ManagementAgent.start_local", "Low", "Start JMX for local clients.", .run = start_local_agent},
    {"ManagementAgent.status", "Low", "Print the state of JMX.", .run = print_agent_status},
    {"ManagementAgent.stop", "Low", "Stop remote JMX.", .run = stop_agent},
    {"Thread.dump_to_file", "Medium", "Write the stacks of all threads, virtual ones too.", dump_threads,
     .parameters = {FILE_NAME, {"-format", "STRING", "plain or json"}, OVERWRITE}},
    {"Thread.print", "Medium", "Print the platform threads' stacks, locks and deadlocks.", print_threads,
     .parameters = {{"-l", "BOOLEAN", "List the java.util.concurrent locks that each owns"},
                    {"-e", "BOOLEAN", "Accepted, and has no effect"}}},
    {"Thread.vthread_pollers", "Low", "Print what polls for the I/O of virtual threads.", .run = print_pollers},
    {"Thread.vthread_scheduler", "Low", "Print the scheduler of virtual threads.", .run = print_scheduler},
    {"VM.command_line", "Low", "Print how the VM was launched.", .run = print_command_line},
    {"VM.flags", "Low", "Print the -XX options that were given.", print_flags,
     .parameters = {{"-all", "BOOLEAN", "Print every option"}}},
    {"VM.set_flag", "Low", "Change an option that is writable.", set_flag,
     .parameters = {{"name", "STRING", "As in HeapDumpPath"}, {"value", "STRING", "For a flag, true or false"}}},
    {"VM.system_properties", "Low", "Print the system properties.", .run = print_system_properties},
    {"VM.uptime", "Low", "Print how long the VM has run.", .run = print_uptime},
    {"VM.version", "Low", "Print the VM's name and version.", .run = print_version},
    {"help", "Low", "List the commands, or describe the one that is named.", print_help, .takes_any_text = true},
    {.name = NULL},
};
/* clang-format on */

/* Running one */

const Command *command_find(const char *name)
{
    for (const Command *command = commands; command->name; command++) {
        if (!strcmp(command->name, name))
            return command;
    }
    return NULL;
}

u32 command_parameter_count(const Command *command)
{
    u32 count = 0;
    while (count < MAX_COMMAND_PARAMETERS && command->parameters[count].name)
        count++;
    return count;
}

static bool take_word(const Command *command, Order *order, const char *word)
{
    const char *equals = strchrnul(word, '=');
    for (u32 i = 0; i < command_parameter_count(command); i++) {
        const CommandParameter *parameter = &command->parameters[i];
        bool is_named =
            !strncmp(word, parameter->name, (size_t)(equals - word)) && !parameter->name[equals - word];
        if (*parameter->name != '-' && *word != '-' && !order->values[i]) {
            order->values[i] = is_named && *equals ? equals + 1 : word;
            return true;
        }
        if (is_named && *word == '-') {
            order->values[i] = !*equals ? "" : strcasecmp(equals, "=false") ? equals + 1 : NULL;
            return true;
        }
    }
    throw_new(order->self, KNOWN_IllegalArgumentException, "Unknown argument '%s' in diagnostic command.",
              word);
    return false;
}

void command_run(Thread *self, FILE *out, const char *line)
{
    AUTO_FREE char *words = format_string("%s", line);
    char *cursor = words;
    const Command *command = command_find(next_word(&cursor, NULL) ?: "help");
    if (!command) {
        throw_new(self, KNOWN_IllegalArgumentException, "Unknown diagnostic command; 'help' lists Weft's");
        return;
    }
    AUTO_FREE char *text = format_string("%s", cursor + strspn(cursor, " "));
    for (size_t length = strlen(text); length && text[length - 1] == ' ';)
        text[--length] = '\0';
    Order order = {.self = self, .out = out, .text = text};
    for (char *word; !command->takes_any_text && (word = next_word(&cursor, NULL));) {
        if (!take_word(command, &order, word))
            return;
    }
    for (u32 i = 0; i < command_parameter_count(command); i++) {
        if (*command->parameters[i].name != '-' && !order.values[i]) {
            throw_new(self, KNOWN_IllegalArgumentException, "The argument '%s' is mandatory.",
                      command->parameters[i].name);
            return;
        }
    }
    command->run(&order);
}
