/* launch.h: what the launch options say, beyond the -XX values in options.h. Fixed once the VM has booted. */
#ifndef WEFT_LAUNCH_H
#define WEFT_LAUNCH_H
#include "base/vector.h"

typedef struct Property {
    const char *key, *value;
} Property;

typedef struct Launch {
    VECTOR(const char *) arguments; /* as RuntimeMXBean.getInputArguments gives them */
    VECTOR(Property) properties;    /* each key once */
    VECTOR(const char *) patches;   /* each --patch-module, as MODULE=PATHS; ends with NULL */
    const char *java_home;
    const char *boot_path_appended; /* or NULL */
    bool managed;                   /* a com.sun.management property asks for the JMX agent */
    bool preview_enabled;           /* --enable-preview */
    bool finalization_disabled;     /* --finalization=disabled */

    i64 start_nanos;  /* os_nanos when the VM was created */
    i64 start_millis; /* the same moment, since the epoch */
} Launch;

extern Launch launch;

/* NULL if the VM was not launched with it. */
const char *launch_property(const char *key);
/* Replaces any earlier value. Keeps both strings. */
void launch_set_property(const char *key, const char *value);

/* As atexit, but a child that native code has forked does not run the function: the files that it would
 * remove or complete are the parent's, and the threads that it would wait for are gone. */
void launch_at_exit(void (*function)(int status));

/* Both for free(). The second replaces %p by the process id, %t by the time and %hn by the host's name. */
char *launch_joined_arguments(void);
char *launch_expand_path(const char *name);

/* Runs each line with the shell, in turn, and says so on the standard output. */
void launch_run_commands(char *lines);
#endif
