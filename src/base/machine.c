/* machine.c: what the kernel and the process's control groups allow.
 *
 * The VM sizes itself by each limit as it is when first asked for. Control groups are looked for where every
 * distribution and container runtime mounts them. Rejected: finding them in /proc/self/mountinfo, which the
 * kernel takes longer to write than all of this takes. */
#include "base/machine.h"

#include "base/low_space.h"
#include "base/options.h"
#include "base/os.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* A test builds this file with a tree of its own. */
#ifndef SYSTEM_ROOT
#define SYSTEM_ROOT ""
#endif
#define CGROUP_ROOT SYSTEM_ROOT "/sys/fs/cgroup"
#define UNLIMITED UINT64_MAX

enum { MAX_PROCESSORS = 8192 };

/* Reads the limit that one group's directory sets. */
typedef u64 LimitReader(const char *directory);

/* `text` is left empty if the file cannot be read. */
static void read_file(const char *directory, const char *name, char *text, size_t size)
{
    char path[PATH_MAX];
    int file = -1;
    if ((size_t)snprintf(path, sizeof path, "%s/%s", directory, name) < sizeof path)
        file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    text[MAX(length, 0)] = '\0';
    if (file >= 0)
        close(file);
}

/* The kernel says "max" or -1 for no limit. */
static u64 parse_limit(const char *text)
{
    return *text >= '0' && *text <= '9' ? strtoull(text, NULL, 10) : UNLIMITED;
}

static u64 read_limit(const char *directory, const char *name)
{
    char text[64];
    read_file(directory, name, text, sizeof text);
    return parse_limit(text);
}

static u64 processors_of_quota(u64 quota, u64 period)
{
    return quota == UNLIMITED || period == UNLIMITED || period == 0 ? UNLIMITED
                                                                    : (quota + period - 1) / period;
}

static u64 memory_v1(const char *directory)
{
    return read_limit(directory, "memory.limit_in_bytes");
}

static u64 memory_v2(const char *directory)
{
    return read_limit(directory, "memory.max");
}

static u64 processors_v1(const char *directory)
{
    u64 quota = read_limit(directory, "cpu.cfs_quota_us");
    return quota == UNLIMITED ? quota
                              : processors_of_quota(quota, read_limit(directory, "cpu.cfs_period_us"));
}

static u64 processors_v2(const char *directory)
{
    char text[64];
    read_file(directory, "cpu.max", text, sizeof text);
    const char *space = strchr(text, ' ');
    return space ? processors_of_quota(parse_limit(text), parse_limit(space + 1)) : UNLIMITED;
}

static char membership[4096];

static void read_membership(void)
{
    read_file(SYSTEM_ROOT "/proc/self", "cgroup", membership, sizeof membership);
}

/* Each line of the membership is "ID:CONTROLLER,...:PATH", and version 2's has no controller. Returns where
 * the path begins, or NULL. */
static const char *group_of(const char *controller)
{
    size_t length = strlen(controller);
    for (const char *line = membership; (line = strchr(line, ':')); line = strchrnul(line, '\n')) {
        const char *path = strchr(line + 1, ':');
        for (const char *name = line + 1; path && name <= path; name += strcspn(name, ",:") + 1) {
            if (strcspn(name, ",:") == length && !strncmp(name, controller, length))
                return path + 1;
        }
    }
    return NULL;
}

/* The tightest limit from the process's group up to the root. In a container the lower directories may be
 * missing, and then the root is the container's own group. */
static u64 container_limit(const char *controller, LimitReader *version1, LimitReader *version2)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!options.UseContainerSupport)
        return UNLIMITED;
    pthread_once(&once, read_membership);

    LimitReader *reader = version1;
    const char *group = group_of(controller);
    if (!group) {
        reader = version2;
        group = group_of(controller = "");
    }
    if (!group)
        return UNLIMITED;

    char *directory = format_string(CGROUP_ROOT "/%s%.*s", controller, (int)strcspn(group, "\n"), group);
    char *root_end = directory + strlen(CGROUP_ROOT "/") + strlen(controller);
    if (!strcmp(root_end, "/"))
        *root_end = '\0';
    u64 limit = reader(directory);
    for (char *slash; (slash = strrchr(root_end, '/'));) {
        *slash = '\0';
        u64 outer = reader(directory);
        limit = MIN(limit, outer);
    }
    free(directory);
    return limit;
}

static u64 allowed_processors(void)
{
    cpu_set_t set[MAX_PROCESSORS / CPU_SETSIZE];
    return (u64)(sched_getaffinity(0, sizeof set, set) == 0 ? CPU_COUNT_S(sizeof set, set) : get_nprocs());
}

static u64 physical_memory(void)
{
    return (u64)get_phys_pages() * os_page_size();
}

static u64 processor_limit(void)
{
    return container_limit("cpu", processors_v1, processors_v2);
}

static u64 memory_limit(void)
{
    return container_limit("memory", memory_v1, memory_v2);
}

/* Threads that race here compute the same value. */
static u64 cached_minimum(u64 *cache, u64 (*available)(void), u64 (*limit)(void))
{
    if (!load_relaxed(cache)) {
        u64 whole = available(), share = limit();
        store_relaxed(cache, MAX(MIN(whole, share), 1));
    }
    return load_relaxed(cache);
}

int machine_processors(void)
{
    static u64 count;
    if (options.ActiveProcessorCount > 0)
        return (int)MIN(options.ActiveProcessorCount, INT_MAX);
    return (int)cached_minimum(&count, allowed_processors, processor_limit);
}

int machine_current_processors(void)
{
    /* Reading a control group's files takes tens of microseconds, and libraries ask in their inner loops. */
    const i64 quota_lifetime = 20 * NANOS_PER_MILLI;
    static u64 quota;
    static i64 quota_expiry;
    if (options.ActiveProcessorCount > 0)
        return machine_processors();
    i64 now = os_nanos();
    if (now >= load_acquire(&quota_expiry)) {
        store_relaxed(&quota, processor_limit());
        store_release(&quota_expiry, now + quota_lifetime);
    }
    u64 allowed = allowed_processors();
    return (int)MAX(MIN(allowed, load_relaxed(&quota)), 1);
}

u64 machine_memory(void)
{
    static u64 bytes;
    return options.MaxRAM ? options.MaxRAM : cached_minimum(&bytes, physical_memory, memory_limit);
}

u64 machine_address_space(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return UINT64_MAX;
    return limit.rlim_cur - MIN(limit.rlim_cur, CODE_SPACE_SIZE + METADATA_SPACE_SIZE);
}

bool machine_is_containerized(void)
{
    struct statvfs mount; /* version 2 is mounted read-only in a container, and nowhere else */
    return options.UseContainerSupport &&
           (memory_limit() < physical_memory() || processor_limit() != UNLIMITED ||
            (statvfs(CGROUP_ROOT, &mount) == 0 && mount.f_flag & ST_RDONLY && !group_of("memory")));
}
