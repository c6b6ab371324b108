/* surefire.c: showing reports in Maven's output.
 *
 * Surefire 2 files a forked VM's standard error away, and then blames the exit status on a failure to start.
 * It reads the fork's standard output as commands, one to a line, and one of those logs a warning. */
#include "check/report.h"

#include <unistd.h>

static bool is_fork;

void surefire_notice(const Class *cls)
{
    if (cls->name == SYMBOL("org/apache/maven/surefire/booter/ForkingRunListener"))
        store_relaxed(&is_fork, true);
}

/* Each line is one write, so that it cannot split a command of Surefire's own. */
void surefire_show(const char *text)
{
    while (load_relaxed(&is_fork) && *text) {
        char command[1024] = "W,0,";
        size_t length = strlen(command);
        for (; *text && *text != '\n'; text++) {
            bool is_plain = *text >= ' ' && *text != ',' && *text != '\\';
            if (length + sizeof("\\0000") < sizeof(command))
                length +=
                    (size_t)sprintf(command + length, is_plain ? "%c" : "\\%04X", *text & 0x80 ? '?' : *text);
        }
        text += *text == '\n';
        command[length++] = '\n';
        if (write(STDOUT_FILENO, command, length) < 0)
            return;
    }
}
