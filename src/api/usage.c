/* usage.c: what `java -X` prints. The launcher's own text describes HotSpot. */
#include "link/native.h"

#include <stdio.h>

static const char usage[] =
    "Weft's extra options:\n"
    "\n"
    "    -Xrace[:<settings>]  report data races; the settings, with commas between, are\n"
    "                         halt, exitcode=<n>, log=<file>, sarif=<file>, suppress=<file>\n"
    "    -Xexplore[:<settings>]\n"
    "                         run the program under many thread schedules, until one fails; the\n"
    "                         settings are runs=<n>, from=<seed>, seconds=<s>, jobs=<n>, steps=<n>\n"
    "    -Xschedule:<seed>    replay one of those schedules\n"
    "    -Xprofile:<file>[,<settings>]\n"
    "                         write a flame graph (.html) or folded stacks (.folded); the settings are\n"
    "                         mode=cpu|wall|alloc|lock, interval=<time or size>, memory=<size>, each-thread\n"
    "    -Xtimeline:<file>    record threads, locks and pauses, as a page (.html) or as JSON\n"
    "    -Xmx<size>           largest heap, up to 32g\n"
    "    -Xms<size>           heap size below which memory is not given back\n"
    "    -Xss<size>           stack size of a thread\n"
    "    -Xint                only interpret\n"
    "    -Xbatch              make a thread wait while its method is optimised\n"
    "    -Xcomp               the same, and compile each method at its first call\n"
    "    -Xshare:<mode>       use the start-up image: auto (the default), on or off; or dump it\n"
    "    -Xlog:<what>         log gc, safepoint, thread, jit and more; -Xlog:help explains\n"
    "    -Xbootclasspath/a:<paths>\n"
    "                         append to the boot class path\n"
    "    -Xverify:<which>     verify all classes, the application's (remote, the default) or none\n"
    "    -Xrs                 leave SIGHUP, SIGINT, SIGTERM and SIGQUIT alone\n"
    "    -Xdiag               show the launcher's diagnostics\n"
    "    -XshowSettings[:<category>]\n"
    "                         show the settings and go on\n"
    "    -Xinternalversion    show the VM's version and exit\n"
    "    --add-reads, --add-exports, --add-opens, --limit-modules, --patch-module,\n"
    "    --source, --finalization, --sun-misc-unsafe-memory-access\n"
    "                         as in any JDK 25\n"
    "\n"
    "-XX:+PrintFlagsHelp lists the -XX options. HotSpot's tuning options are accepted and ignored.\n";

static Slot print_usage(Thread *self, Slot *arguments)
{
    FILE *out = arguments[0] ? stderr : stdout;
    fputs(usage, out);
    fflush(out);
    return 0;
}

BUILTINS(usage, "sun/launcher/LauncherHelper", FRAMED("printXUsageMessage", NULL, print_usage));
