/* log.h: -Xlog. A message has one tag and one level, and costs a load and a branch when it is off. */
#ifndef WEFT_LOG_H
#define WEFT_LOG_H
#include "base/base.h"

#include <stdio.h>

/* In the order of jdk.jfr.internal.LogTag. */
#define JFR_LOG_TAGS(TAG)                             \
    TAG(JFR, "jfr")                                   \
    TAG(JFR_SYSTEM, "jfr+system")                     \
    TAG(JFR_SYSTEM_EVENT, "jfr+system+event")         \
    TAG(JFR_SYSTEM_SETTING, "jfr+system+setting")     \
    TAG(JFR_SYSTEM_BYTECODE, "jfr+system+bytecode")   \
    TAG(JFR_SYSTEM_PARSER, "jfr+system+parser")       \
    TAG(JFR_SYSTEM_METADATA, "jfr+system+metadata")   \
    TAG(JFR_SYSTEM_STREAMING, "jfr+system+streaming") \
    TAG(JFR_SYSTEM_THROTTLE, "jfr+system+throttle")   \
    TAG(JFR_SYSTEM_PERIODIC, "jfr+system+periodic")   \
    TAG(JFR_SYSTEM_SAMPLING, "jfr+system+sampling")   \
    TAG(JFR_PERIODIC, "jfr+periodic")                 \
    TAG(JFR_METADATA, "jfr+metadata")                 \
    TAG(JFR_EVENT, "jfr+event")                       \
    TAG(JFR_SETTING, "jfr+setting")                   \
    TAG(JFR_DCMD, "jfr+dcmd")                         \
    TAG(JFR_STARTUP, "jfr+startup")                   \
    TAG(JFR_METHOD_TRACE, "jfr+methodtrace")

#define LOG_TAGS(TAG)                 \
    TAG(CLASS_LOAD, "class+load")     \
    TAG(CLASS_INIT, "class+init")     \
    TAG(CLASS_UNLOAD, "class+unload") \
    TAG(EXCEPTIONS, "exceptions")     \
    TAG(GC, "gc")                     \
    JFR_LOG_TAGS(TAG)                 \
    TAG(JIT, "jit")                   \
    TAG(JNI, "jni")                   \
    TAG(SAFEPOINT, "safepoint")       \
    TAG(THREAD, "thread")

typedef enum LogTag {
#define TAG(name, text) LOG_##name,
    LOG_TAGS(TAG)
#undef TAG
        LOG_TAG_COUNT
} LogTag;

typedef enum LogLevel {
    LEVEL_OFF,
    LEVEL_ERROR,
    LEVEL_WARNING,
    LEVEL_INFO,
    LEVEL_DEBUG,
    LEVEL_TRACE
} LogLevel;

/* The most detailed level that any output wants. */
extern u8 log_levels[LOG_TAG_COUNT];

/* Writes one line. Not while the world is stopped: it may block. */
void log_write(LogTag tag, LogLevel level, const char *format, ...) PRINTF_LIKE(3);

/* With the world stopped: keeps a line, at LEVEL_INFO, for whoever stopped it to write afterwards. */
void log_defer(LogTag tag, char *message); /* takes the message, from format_string */
void log_write_deferred(void);

#define log_enabled(tag, level) UNLIKELY(log_levels[tag] >= (level))
#define log_at(tag, level, ...) (log_enabled(tag, level) ? log_write(tag, level, __VA_ARGS__) : (void)0)
#define log_warning(tag, ...) log_at(tag, LEVEL_WARNING, __VA_ARGS__)
#define log_info(tag, ...) log_at(tag, LEVEL_INFO, __VA_ARGS__)
#define log_debug(tag, ...) log_at(tag, LEVEL_DEBUG, __VA_ARGS__)

/* Applies what follows "-Xlog:", at any time. NULL, or a message for free(). */
char *log_configure(const char *configuration);
/* Turns a tag's information on the standard output on or off, at any time. */
void log_set_verbose(LogTag tag, bool verbose);
/* Archives each file, as if it were full. */
void log_rotate(void);
/* The stream must not block. */
void log_print_outputs(FILE *out);
void log_print_help(FILE *out);
#endif
