/* automatic_dumps.c: the heap dumps that options ask for. The second and later get a number after their name.
 */
#include "base/launch.h"
#include "base/options.h"
#include "heap/host.h"
#include "tools/heap_dump.h"

#include <sys/stat.h>
#include <unistd.h>

static char *first_path(bool is_compressed)
{
    const char *given = options.HeapDumpPath;
    char *name = format_string("java_pid%d.hprof%s", getpid(), is_compressed ? ".gz" : "");
    if (!given || !*given)
        return name;
    AUTO_FREE char *usual = name;
    AUTO_FREE char *path = launch_expand_path(given);
    struct stat status;
    bool is_directory = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    return is_directory ? format_string("%s/%s", path, usual) : format_string("%s", path);
}

void heap_dump_automatically(Thread *self)
{
    static u32 count;
    u32 number = fetch_add(&count, 1);
    int level = (int)MIN(MAX(options.HeapDumpGzipLevel, 0), MAX_GZIP_LEVEL);
    AUTO_FREE char *first = first_path(level > 0);
    AUTO_FREE char *path = number ? format_string("%s.%u", first, number) : format_string("%s", first);
    heap_dump_and_report(self, stdout, (DumpRequest){path, .gzip_level = level});
}

static void dump_around_collection(void)
{
    static i64 count;
    if (options.FullGCHeapDumpLimit <= 0 || count < options.FullGCHeapDumpLimit) {
        count++;
        heap_dump_automatically(current_thread);
    }
}

void host_before_full_collection(void)
{
    if (options.HeapDumpBeforeFullGC)
        dump_around_collection();
}

void host_after_full_collection(void)
{
    if (options.HeapDumpAfterFullGC)
        dump_around_collection();
}
