/* commands.h: diagnostic commands, for jcmd and the DiagnosticCommand MBean. */
#ifndef WEFT_COMMANDS_H
#define WEFT_COMMANDS_H
#include "base/text.h"
#include "thread/thread.h"

#include <stdio.h>

enum { MAX_COMMAND_PARAMETERS = 3 };

/* An option if its name begins with a hyphen, and otherwise a mandatory argument. */
typedef struct CommandParameter {
    const char *name;
    const char *type; /* BOOLEAN or STRING */
    const char *help;
} CommandParameter;

/* What a command is given. */
typedef struct Order {
    Thread *self;
    FILE *out;                                  /* in memory */
    const char *values[MAX_COMMAND_PARAMETERS]; /* by parameter; NULL if absent or false */
    const char *text;                           /* all that followed the name */
} Order;

typedef struct Command {
    const char *name, *impact, *help;
    void (*run)(const Order *order);
    CommandParameter parameters[MAX_COMMAND_PARAMETERS];
    bool takes_any_text;
} Command;

/* Ends with a NULL name. */
extern const Command commands[];

/* NULL if there is none. */
const Command *command_find(const char *name);
u32 command_parameter_count(const Command *command);

/* Runs a line such as "GC.heap_dump -all file". A mistake in it throws IllegalArgumentException. */
void command_run(Thread *self, FILE *out, const char *line);

/* Prints what that method of VMSupport serialises. */
void print_properties(Thread *self, FILE *out, const char *method);

/* Starts remote management as the com.sun.management properties say. */
bool management_agent_start(Thread *self);

/* As option_change, but throws. */
void change_option(Thread *self, const char *name, const char *value);
#endif
