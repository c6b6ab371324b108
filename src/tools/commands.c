/* commands.c: finding a diagnostic command, parsing its line, and help. */
#include "tools/commands.h"

#include "base/options.h"
#include "base/words.h"
#include "link/throw.h"

/* The linker defines these. */
extern const Command commands_begin[] __asm__("__start_weft_commands") __attribute__((visibility("hidden")));
extern const Command commands_end[] __asm__("__stop_weft_commands") __attribute__((visibility("hidden")));

const Command *command_find(const char *name)
{
    for (const Command *command = commands_begin; command < commands_end; command++) {
        if (!strcmp(command->name, name))
            return command;
    }
    return NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const Command *const *)a)->name, (*(const Command *const *)b)->name);
}

const Command **commands_sorted(u32 *count)
{
    *count = (u32)(commands_end - commands_begin);
    const Command **sorted = allocate(*count * sizeof(const Command *));
    for (u32 i = 0; i < *count; i++)
        sorted[i] = &commands_begin[i];
    qsort(sorted, *count, sizeof(const Command *), compare_names);
    return sorted;
}

const char *command_parameter_type(const CommandParameter *parameter)
{
    return parameter->kind == PARAMETER_SWITCH   ? "BOOLEAN"
           : parameter->kind == PARAMETER_NUMBER ? "INT"
                                                 : "STRING";
}

/* For commands */

const char *order_value(const Order *order, const char *name)
{
    for (u32 i = 0; i < order->command->parameter_count; i++) {
        if (!strcmp(order->command->parameters[i].name, name))
            return order->values[i];
    }
    fatal("%s has no parameter %s", order->command->name, name);
}

i64 order_number(const Order *order, const char *name, i64 if_absent)
{
    const char *text = order_value(order, name);
    i64 number;
    return text && parse_integer(text, &number) ? number : if_absent;
}

void order_print_result(const Order *order, LibraryCall call, const Value *arguments)
{
    const Object *bytes = call_library(order->self, call, arguments).l;
    if (bytes)
        fwrite(array_data(bytes), 1, (size_t)array_length(bytes), order->out);
}

/* Help */

static void describe(const Order *order, const Command *command)
{
    FILE *out = order->out;
    fprintf(out, "%s\n%s\n\nImpact: %s\n\n", command->name, command->help, command->impact);
    /* The bean asks about every command as it is registered, which must load nothing. */
    if (command->print_syntax && !order->is_from_bean) {
        command->print_syntax(order, command);
        return;
    }
    fprintf(out, "Syntax : %s", command->name);
    static const char forms[][16] = {[PARAMETER_ARGUMENT] = " <%s>",
                                     [PARAMETER_OPTIONAL_ARGUMENT] = " [<%s>]",
                                     [PARAMETER_SWITCH] = " [%s]",
                                     [PARAMETER_SETTING] = " [%s=<text>]",
                                     [PARAMETER_NUMBER] = " [%s=<number>]"};
    for (u32 i = 0; i < command->parameter_count; i++)
        fprintf(out, forms[command->parameters[i].kind], command->parameters[i].name);
    fputc('\n', out);
    for (u32 i = 0; i < command->parameter_count; i++) {
        const CommandParameter *parameter = &command->parameters[i];
        fprintf(out, "\t%s : %s (%s)\n", parameter->name, parameter->help, command_parameter_type(parameter));
    }
}

static void print_help(const Order *order)
{
    const char *name = order_value(order, "command");
    if (name && command_find(name)) {
        describe(order, command_find(name));
    } else if (name) {
        fprintf(order->out, "Help unavailable : '%s' : No such command\n", name);
    } else {
        u32 count;
        AUTO_FREE const Command **sorted = commands_sorted(&count);
        fputs("The following commands are available:\n", order->out);
        for (u32 i = 0; i < count; i++) {
            fprintf(order->out, "%s\n", sorted[i]->name);
            if (order_value(order, "-all"))
                fprintf(order->out, "\t%s\n\n", sorted[i]->help);
        }
        fputs("\nFor more information about a specific command use 'help <command>'.\n", order->out);
    }
}

COMMANDS(help,
         {"help", "Low", "List the commands, or describe the one that is named.", print_help,
          PARAMETERS(OPTIONAL_ARGUMENT("command", "As in GC.run"), SWITCH("-all", "Say what each does"))});

/* Running one. These return NULL, or a message for free(). */

static char *take_value(const CommandParameter *parameter, const char *given, const char **value)
{
    bool is_valid = given != NULL;
    if (parameter->kind == PARAMETER_SWITCH) {
        bool is_off = given && !strcasecmp(given, "false");
        is_valid = !given || is_off || !strcasecmp(given, "true");
        given = is_off ? NULL : "true";
    } else if (given && parameter->kind == PARAMETER_NUMBER) {
        is_valid = parse_integer(given, &(i64){0});
    }
    *value = given;
    return is_valid ? NULL
                    : format_string("The option '%s' needs a value of type %s.", parameter->name,
                                    command_parameter_type(parameter));
}

static char *take_word(Order *order, const char *word)
{
    const Command *command = order->command;
    size_t length = strcspn(word, "=");
    const char *given = word[length] ? word + length + 1 : NULL;
    for (u32 i = 0; i < command->parameter_count; i++) {
        const CommandParameter *parameter = &command->parameters[i];
        bool is_named = !strncmp(word, parameter->name, length) && !parameter->name[length];
        if (is_named && (given || parameter->kind > PARAMETER_OPTIONAL_ARGUMENT))
            return take_value(parameter, given, &order->values[i]);
    }
    for (u32 i = 0; *word != '-' && i < command->parameter_count; i++) {
        if (command->parameters[i].kind <= PARAMETER_OPTIONAL_ARGUMENT && !order->values[i])
            return take_value(&command->parameters[i], word, &order->values[i]);
    }
    return format_string("Unknown argument '%s' in diagnostic command.", word);
}

static char *take_words(Order *order, char *words)
{
    const Command *command = order->command;
    VM_CHECK(command->parameter_count <= MAX_COMMAND_PARAMETERS, "%s has too many parameters", command->name);
    char *error = NULL;
    for (char *word; !error && (word = next_word(&words, NULL));)
        error = take_word(order, word);
    for (u32 i = 0; !error && i < command->parameter_count; i++) {
        if (command->parameters[i].kind == PARAMETER_ARGUMENT && !order->values[i])
            error = format_string("The argument '%s' is mandatory.", command->parameters[i].name);
    }
    return error;
}

void command_run(Thread *self, FILE *out, const char *line, bool is_from_bean)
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
    Order order = {.self = self, .out = out, .command = command, .is_from_bean = is_from_bean, .text = text};
    if (!strcmp(text, "-h") || !strcmp(text, "-help") || !strcmp(text, "--help")) {
        describe(&order, command);
        return;
    }
    AUTO_FREE char *error = command->takes_any_text ? NULL : take_words(&order, cursor);
    if (error)
        throw_new(self, KNOWN_IllegalArgumentException, "%s", error);
    else
        command->run(&order);
}
