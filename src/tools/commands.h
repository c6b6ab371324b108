/* commands.h: diagnostic commands, for jcmd and the DiagnosticCommand MBean.
 *
 * A command is declared beside its code, and the linker gathers them:
 *
 *     COMMANDS(gc, {"GC.heap_dump", "High", "Write the heap in HPROF format.", dump_heap,
 *                   PARAMETERS(ARGUMENT("filename", "The file"), SWITCH("-all", "Include garbage"))},
 *              {...});
 */
#ifndef WEFT_COMMANDS_H
#define WEFT_COMMANDS_H
#include "base/text.h"
#include "thread/upcall.h"

#include <stdio.h>

enum { MAX_COMMAND_PARAMETERS = 12 };

typedef enum ParameterKind {
    PARAMETER_ARGUMENT,          /* known by its position */
    PARAMETER_OPTIONAL_ARGUMENT, /* after those */
    PARAMETER_SWITCH,            /* NAME, NAME=true or NAME=false */
    PARAMETER_SETTING,           /* NAME=TEXT */
    PARAMETER_NUMBER,            /* NAME=DIGITS */
} ParameterKind;

typedef struct CommandParameter {
    const char *name, *help;
    ParameterKind kind;
} CommandParameter;

typedef struct Command Command;

/* What a command is given. */
typedef struct Order {
    Thread *self;
    FILE *out; /* in memory */
    const Command *command;
    bool is_from_bean; /* and not from a tool that attached */
    const char *text;  /* all that followed the name */
    const char *values[MAX_COMMAND_PARAMETERS];
} Order;

struct Command {
    const char *name, *impact, *help;
    void (*run)(const Order *order); /* reports a failure by throwing */
    const CommandParameter *parameters;
    u32 parameter_count;
    bool takes_any_text; /* it parses Order.text itself, and its parameters are only for help */
    void (*print_syntax)(const Order *order, const Command *command); /* if set, help shows that instead */
};

/* clang-format off */
#define COMMANDS(id, ...) \
    static const Command id##_commands[] __attribute__((used, section("weft_commands"), aligned(8))) = {__VA_ARGS__}
#define PARAMETERS(...) \
    .parameters = (const CommandParameter[]){__VA_ARGS__}, \
    .parameter_count = COUNT_OF(((const CommandParameter[]){__VA_ARGS__}))
#define NO_PARAMETERS .parameter_count = 0
#define ARGUMENT(name, help) {name, help, PARAMETER_ARGUMENT}
#define OPTIONAL_ARGUMENT(name, help) {name, help, PARAMETER_OPTIONAL_ARGUMENT}
#define SWITCH(name, help) {name, help, PARAMETER_SWITCH}
#define SETTING(name, help) {name, help, PARAMETER_SETTING}
#define NUMBER_SETTING(name, help) {name, help, PARAMETER_NUMBER}
/* clang-format on */

/* The value of one of the command's parameters. NULL if it was not given, or is a switch that is off. */
const char *order_value(const Order *order, const char *name);
i64 order_number(const Order *order, const char *name, i64 if_absent);
/* Calls a method of the library, and prints the bytes that it returns. */
void order_print_result(const Order *order, LibraryCall call, const Value *arguments);

/* All commands in the order of their names, for free(). */
const Command **commands_sorted(u32 *count);
/* NULL if there is none. */
const Command *command_find(const char *name);
/* As help and the MBean name it. */
const char *command_parameter_type(const CommandParameter *parameter);

/* Runs a line such as "GC.heap_dump -all file". A mistake in it throws IllegalArgumentException. */
void command_run(Thread *self, FILE *out, const char *line, bool is_from_bean);

/* Starts remote management as the com.sun.management properties say. */
bool management_agent_start(Thread *self);

/* Leaf, which src/jfr defines. VM.log may have changed the levels. */
void jfr_on_log_change(void);

/* As option_change, but throws. */
void change_option(Thread *self, const char *name, const char *value);
#endif
