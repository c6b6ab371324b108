/* thread_commands.c: the diagnostic commands Thread.*. */
#include "base/launch.h"
#include "link/strings.h"
#include "thread/java_thread.h"
#include "thread/upcall.h"
#include "tools/commands.h"

static void print_threads(const Order *order)
{
    size_t length;
    AUTO_FREE char *text = thread_dump_text(order->self, order_value(order, "-l"), &length);
    fwrite(text, 1, length, order->out);
}

static void dump_threads(const Order *order)
{
    Thread *self = order->self;
    AUTO_FREE char *path = launch_expand_path(order_value(order, "filepath"));
    bool json = !strcmp(order_value(order, "-format") ?: "plain", "json");
    Value arguments[] = {{.l = string_new(self, path)}, {.i = order_value(order, "-overwrite") != NULL}};
    order_print_result(order, json ? CALL_dumpThreadsToJson : CALL_dumpThreads, arguments);
}

static void print_scheduler(const Order *order)
{
    order_print_result(order, CALL_printScheduler, NULL);
}

static void print_pollers(const Order *order)
{
    order_print_result(order, CALL_printPollers, NULL);
}

/* clang-format off */
COMMANDS(thread,
    {"Thread.dump_to_file", "Medium", "Write the stacks of all threads, virtual ones too.", dump_threads,
     PARAMETERS(ARGUMENT("filepath", "The file to write; %p stands for the process id"),
                SETTING("-format", "plain or json"), SWITCH("-overwrite", "Replace the file if it exists"))},
    {"Thread.print", "Medium", "Print the platform threads' stacks, locks and deadlocks.", print_threads,
     PARAMETERS(SWITCH("-l", "List the java.util.concurrent locks that each owns"),
                SWITCH("-e", "Accepted, and has no effect"))},
    {"Thread.vthread_pollers", "Low", "Print what polls for the I/O of virtual threads.", print_pollers, NO_PARAMETERS},
    {"Thread.vthread_scheduler", "Low", "Print the scheduler of virtual threads.", print_scheduler, NO_PARAMETERS});
/* clang-format on */
