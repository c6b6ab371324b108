/* out_of_memory.c: what the options ask for when the VM first runs out of memory. */
#include "base/launch.h"
#include "base/options.h"
#include "link/throw.h"
#include "thread/halt.h"
#include "thread/safepoint.h"
#include "tools/heap_dump.h"

enum { OUT_OF_MEMORY_STATUS = 3 };

static void run_commands(void *lines)
{
    launch_run_commands(lines);
}

void report_out_of_memory(Thread *self, const char *message)
{
    static bool reported;
    if (exchange(&reported, true))
        return;
    if (options.HeapDumpOnOutOfMemoryError) {
        printf("java.lang.OutOfMemoryError: %s\n", message);
        heap_dump_automatically(self);
    }
    if (options.OnOutOfMemoryError) {
        AUTO_FREE char *command = launch_expand_path(options.OnOutOfMemoryError);
        printf("#\n# java.lang.OutOfMemoryError: %s\n# -XX:OnOutOfMemoryError=\"%s\"\n", message,
               options.OnOutOfMemoryError);
        fflush(stdout);
        thread_block(self, run_commands, command);
    }
    if (options.CrashOnOutOfMemoryError || options.ExitOnOutOfMemoryError) {
        printf("%s due to java.lang.OutOfMemoryError: %s\n",
               options.CrashOnOutOfMemoryError ? "Aborting" : "Terminating", message);
        fflush(stdout);
        if (options.CrashOnOutOfMemoryError)
            abort();
        halt_other_threads(self);
        exit(OUT_OF_MEMORY_STATUS);
    }
}
