/* compile_commands.h: what -XX:CompileCommand says of a method. Benchmark harnesses count on it. */
#ifndef WEFT_COMPILE_COMMANDS_H
#define WEFT_COMPILE_COMMANDS_H
#include "classfile/class.h"

typedef enum CompileCommand {
    COMMAND_DONT_INLINE = 1,
    COMMAND_EXCLUDE = 2,   /* it stays in the interpreter */
    COMMAND_BLACKHOLE = 4, /* it is empty, but its arguments must be computed */
} CompileCommand;

/* Reads the two options. NULL, or a message for the user. */
const char *compile_commands_init(void);
/* Leaf. Whether any of those commands names the method. */
bool method_is_commanded(const Method *method, u32 commands);
#endif
