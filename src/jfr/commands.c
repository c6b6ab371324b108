/* commands.c: jcmd's JFR commands and the two launch options, all of which the library's classes carry out.
 */
#include "tools/commands.h"

#include "base/log.h"
#include "base/options.h"
#include "base/words.h"
#include "jfr/jfr.h"
#include "link/boxing.h"
#include "link/initialize.h"
#include "link/loader.h"
#include "link/strings.h"

/* NULL after an exception. The classes have only the default constructor. */
static Object *new_command(Thread *self, const char *name)
{
    if (!call_library(self, CALL_loadModule, &(Value){.l = string_new(self, "jdk.jfr")}).l)
        return NULL;
    AUTO_FREE char *class_name = format_string("jdk/jfr/internal/dcmd/DCmd%s", name);
    Class *cls = class_load(self, boot_loader, symbol_of(class_name));
    Object *command = cls && class_initialize(self, cls) ? new_instance(self, cls) : NULL;
    if (command)
        call_library_in(self, cls, CALL_newJfrCommand, &(Value){.l = command});
    return has_exception(self) ? NULL : command;
}

/* The lines that it prints; NULL after an exception. */
static Object *execute(Thread *self, const char *name, const char *source, const char *text, char delimiter)
{
    Object *command = new_command(self, name);
    Object *source_string = command ? string_new(self, source) : NULL;
    Object *text_string = source_string ? string_new(self, text) : NULL;
    Value arguments[] = {{.l = command}, {.l = source_string}, {.l = text_string}, {.i = delimiter}};
    return call_library(self, CALL_executeJfrCommand, arguments).l;
}

static void print_lines(FILE *out, const Object *lines)
{
    for (i32 i = 0; lines && i < array_length(lines); i++) {
        AUTO_FREE char *line = string_to_utf8(array_get(lines, i));
        fprintf(out, "%s\n", line ?: "");
    }
}

/* Leaf. Takes the pending exception if it is the library's report of a user's mistake, and gives its message.
 */
static char *take_complaint(Thread *self)
{
    const Object *exception = decode(self->exception);
    if (!exception || class_of(exception)->name != SYMBOL("jdk/jfr/internal/dcmd/DCmdException"))
        return NULL;
    take_exception(self);
    return string_to_utf8(get_object(exception, offsets.Throwable_detailMessage)) ?: format_string("Failed");
}

/* Configuration, whose settings the VM parses. */

typedef struct Setting {
    char option_name[24], command_name[24];
    BasicType type; /* TYPE_NONE for one that is accepted and means nothing here */
} Setting;

/* In the order of the parameters of DCmdConfigure.execute. */
static const Setting settings[] = {
    {"repository", "repositorypath", TYPE_OBJECT},
    {"dumppath", "dumppath", TYPE_OBJECT},
    {"stackdepth", "stackdepth", TYPE_INT},
    {"numglobalbuffers", "globalbuffercount", TYPE_LONG},
    {"globalbuffersize", "globalbuffersize", TYPE_LONG},
    {"threadbuffersize", "thread_buffer_size", TYPE_LONG},
    {"memorysize", "memorysize", TYPE_LONG},
    {"maxchunksize", "maxchunksize", TYPE_LONG},
    {"preserve-repository", "preserve-repository", TYPE_BOOLEAN},
    {"samplethreads", "samplethreads", TYPE_NONE},
    {"retransform", "", TYPE_NONE},
    {"old-object-queue-size", "", TYPE_NONE},
};

static Object *setting_value(Thread *self, const Setting *setting, const char *text)
{
    u64 number = !text || !strcasecmp(text, "true");
    bool is_valid = setting->type == TYPE_NONE;
    if (setting->type == TYPE_BOOLEAN)
        is_valid = number || !strcasecmp(text, "false");
    else if (text && setting->type == TYPE_OBJECT)
        return string_new(self, text);
    else if (text && setting->type != TYPE_NONE)
        is_valid = parse_size(text, &number) && number <= (setting->type == TYPE_INT ? INT32_MAX : INT64_MAX);
    if (!is_valid)
        throw_new(self, KNOWN_IllegalArgumentException, "Invalid value '%s' for Flight Recorder's %s",
                  text ?: "", setting->option_name);
    return is_valid && setting->type != TYPE_NONE ? box_value(self, setting->type, (Value){.j = (i64)number})
                                                  : NULL;
}

/* The lines that it prints; NULL after an exception. */
static Object *configure(Thread *self, const char *text, bool is_command)
{
    Value arguments[2 + COUNT_OF(settings)] = {{.l = new_command(self, "Configure")}, {.i = is_command}};
    AUTO_FREE char *words = format_string("%s", text);
    for (char *cursor = words, *value; !has_exception(self);) {
        if (!(value = is_command ? next_word(&cursor, NULL) : strsep(&cursor, ",\n")))
            break;
        const char *name = strsep(&value, "=");
        u32 i = 0;
        while (i < COUNT_OF(settings) &&
               strcmp(name, is_command ? settings[i].command_name : settings[i].option_name))
            i++;
        if (*name && i < COUNT_OF(settings))
            arguments[2 + i].l = setting_value(self, &settings[i], value);
        else if (*name)
            throw_new(self, KNOWN_IllegalArgumentException, "Unknown argument '%s' for Flight Recorder",
                      name);
    }
    return call_library(self, CALL_configureJfr, arguments).l;
}

/* Commands */

static void print_outcome(const Order *order, const Object *lines)
{
    print_lines(order->out, lines);
    AUTO_FREE char *complaint = take_complaint(order->self);
    if (complaint)
        fprintf(order->out, "%s\n", complaint);
}

static void run_configure(const Order *order)
{
    print_outcome(order, configure(order->self, order->text, true));
}

/* JFR.start is carried out by DCmdStart, and so on. */
static char *class_suffix(const Command *command)
{
    const char *verb = command->name + strlen("JFR.");
    return format_string("%c%s", *verb - 'a' + 'A', verb + 1);
}

static void run(const Order *order)
{
    AUTO_FREE char *name = class_suffix(order->command);
    print_outcome(order,
                  execute(order->self, name, order->is_from_bean ? "mbean" : "attach", order->text, ' '));
}

static void print_help(const Order *order, const Command *command)
{
    AUTO_FREE char *name = class_suffix(command);
    Object *receiver = new_command(order->self, name);
    print_lines(order->out, call_library(order->self, CALL_jfrCommandHelp, &(Value){.l = receiver}).l);
}

/* clang-format off */
#define JFR_COMMAND(name, impact, help) \
    {name, impact, help, run, PARAMETERS(OPTIONAL_ARGUMENT("settings", "As jcmd's help lists them")), \
     .takes_any_text = true, .print_syntax = print_help}
COMMANDS(jfr,
    JFR_COMMAND("JFR.start", "Medium", "Start a flight recording."),
    JFR_COMMAND("JFR.stop", "Low", "Stop a flight recording."),
    JFR_COMMAND("JFR.dump", "Low", "Write what a flight recording holds to a file."),
    JFR_COMMAND("JFR.check", "Low", "List the flight recordings."),
    JFR_COMMAND("JFR.view", "Medium", "Print a summary of the recorded events."),
    {"JFR.configure", "Low", "Print or change Flight Recorder's options.", run_configure,
     PARAMETERS(SETTING("repositorypath", "Where chunks are kept"),
                SWITCH("preserve-repository", "Leave them there at exit"),
                NUMBER_SETTING("maxchunksize", "The size of one"),
                NUMBER_SETTING("memorysize", "Bytes of events that may be in memory"),
                NUMBER_SETTING("thread_buffer_size", "What each thread may hold besides"),
                NUMBER_SETTING("stackdepth", "The most frames of a stack trace")),
     .takes_any_text = true});
/* clang-format on */

/* Launch options */

static void start_recording(Thread *self, const char *text)
{
    if (!strcmp(text, "help")) {
        Object *command = new_command(self, "Start");
        print_lines(stdout, call_library(self, CALL_jfrStartupHelp, &(Value){.l = command}).l);
        if (!has_exception(self))
            exit(0);
        return;
    }
    const Object *lines = execute(self, "Start", "internal", *text ? text : "dumponexit=false", ',');
    for (i32 i = 0; lines && i < array_length(lines); i++) {
        AUTO_FREE char *line = string_to_utf8(array_get(lines, i));
        log_info(LOG_JFR_STARTUP, "%s", line);
    }
}

bool jfr_boot(Thread *self)
{
    /* A recording announces itself, unless -Xlog has said otherwise. */
    if (log_levels[LOG_JFR_STARTUP] == LEVEL_WARNING)
        log_set_verbose(LOG_JFR_STARTUP, true);
    if (options.FlightRecorderOptions)
        configure(self, options.FlightRecorderOptions, false);
    AUTO_FREE char *lines =
        options.StartFlightRecording ? format_string("%s", options.StartFlightRecording) : NULL;
    for (char *cursor = lines; cursor && !has_exception(self);)
        start_recording(self, strsep(&cursor, "\n"));
    AUTO_FREE char *complaint = take_complaint(self);
    if (complaint)
        log_at(LOG_JFR_STARTUP, LEVEL_ERROR, "%s", complaint);
    return !complaint && !has_exception(self);
}
