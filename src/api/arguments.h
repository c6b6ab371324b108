/* arguments.h: from the options given to JNI_CreateJavaVM, to `options` and `launch`. */
#ifndef WEFT_ARGUMENTS_H
#define WEFT_ARGUMENTS_H
#include "base/base.h"

#include <jni.h>

/* What an embedding program asks to have called in place of vfprintf, and before exit and abort. */
typedef struct Hooks {
    jint (*vfprintf)(FILE *, const char *, va_list);
    void (*exit)(jint);
    void (*abort)(void);
} Hooks;

extern Hooks hooks;

/* Takes JAVA_TOOL_OPTIONS, the arguments and _JAVA_OPTIONS in that order, the later overriding the earlier.
 * NULL, or a message for the user. */
const char *arguments_parse(const JavaVMInitArgs *arguments);

/* A line for the user, on the standard error or through the hook. */
void print_diagnostic(const char *format, ...) PRINTF_LIKE(1);
#endif
