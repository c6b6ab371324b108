#include "base/launch.h"

#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

Launch launch;

static Property *find_property(const char *key)
{
    VECTOR_FOR_EACH (property, &launch.properties) {
        if (!strcmp(property->key, key))
            return property;
    }
    return NULL;
}

const char *launch_property(const char *key)
{
    const Property *property = find_property(key);
    return property ? property->value : NULL;
}

void launch_set_property(const char *key, const char *value)
{
    Property *property = find_property(key);
    if (property)
        property->value = value;
    else
        vector_push(&launch.properties, (Property){key, value});
}

typedef struct ExitHandler {
    void (*function)(int status);
    pid_t process;
} ExitHandler;

static void run_exit_handler(int status, void *argument)
{
    const ExitHandler *handler = argument;
    if (handler->process == getpid())
        handler->function(status);
}

void launch_at_exit(void (*function)(int status))
{
    ExitHandler *handler = allocate(sizeof *handler);
    *handler = (ExitHandler){function, getpid()};
    VM_REQUIRE(on_exit(run_exit_handler, handler) == 0, "out of native memory for an exit handler");
}

char *launch_joined_arguments(void)
{
    size_t size = 1;
    VECTOR_FOR_EACH (argument, &launch.arguments)
        size += strlen(*argument) + 1;
    char *joined = allocate(size), *end = joined;
    VECTOR_FOR_EACH (argument, &launch.arguments)
        end = stpcpy(stpcpy(end, end == joined ? "" : " "), *argument);
    return joined;
}

char *launch_expand_path(const char *name)
{
    char *path;
    size_t length;
    FILE *stream = open_text_stream(&path, &length);
    while (*name) {
        char text[HOST_NAME_MAX + 1] = "";
        if (!strncmp(name, "%p", 2)) {
            fprintf(stream, "%d", getpid());
            name += 2;
        } else if (!strncmp(name, "%t", 2)) {
            strftime(text, sizeof text, "%Y-%m-%d_%H-%M-%S",
                     localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
            name += 2;
        } else if (!strncmp(name, "%hn", 3)) {
            gethostname(text, sizeof text - 1);
            name += 3;
        } else {
            fputc(*name++, stream);
        }
        fputs(text, stream);
    }
    fclose(stream);
    return path;
}

void launch_run_commands(char *lines)
{
    for (char *command; (command = strsep(&lines, "\n"));) {
        dprintf(STDOUT_FILENO, "#   Executing /bin/sh -c \"%s\"...\n", command);
        pid_t child;
        if (posix_spawn(&child, "/bin/sh", NULL, NULL, (char *[]){"sh", "-c", command, NULL}, environ) == 0)
            TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    }
}
