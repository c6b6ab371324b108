#include "tools/counters.h"

#include "base/activity.h"
#include "base/launch.h"
#include "base/mutex.h"
#include "base/options.h"
#include "link/loader.h"
#include "thread/safepoint.h"

#include <fcntl.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* From the launch or a change to the next copy. */
#define DELAY (100 * NANOS_PER_MILLI)

enum { FILE_SIZE = 8 * KB, MAX_TEXT = 1 * KB };
enum Units { UNITS_NONE = 1, UNITS_BYTES, UNITS_TICKS, UNITS_EVENTS, UNITS_STRING, UNITS_HERTZ };
enum Variability { CONSTANT = 1, VARIABLE = 3 };

typedef struct Header {
    u8 magic[4];
    u8 little_endian, major, minor, accessible;
    u32 used, overflow;
    i64 modified; /* when an entry was last added */
    u32 first_entry, entry_count;
} Header;

/* Its name and value follow; the offsets count from here. */
typedef struct Entry {
    u32 length, name_offset, vector_length;
    u8 type, flags, units, variability;
    u32 value_offset;
} Entry;

typedef union Image {
    Header header;
    u8 bytes[FILE_SIZE];
} Image;

static Mutex lock = {.rank = RANK_LEAF}; /* orders making the file with removing it */
static bool exiting;
static int directory = -1, file = -1;
static char file_name[16];
static Image *in_memory; /* once the program has asked for its own counters */

/* Contents */

static void add(Image *image, const char *name, Entry entry, const void *value, size_t size)
{
    entry.name_offset = sizeof entry;
    entry.value_offset = (u32)ALIGN_UP(sizeof entry + strlen(name) + 1, sizeof(i64));
    entry.length = (u32)ALIGN_UP(entry.value_offset + MAX(size, entry.vector_length), sizeof(i64));
    VM_CHECK(image->header.used + entry.length <= FILE_SIZE, "too many counters");
    u8 *start = image->bytes + image->header.used;
    memcpy(start, &entry, sizeof entry);
    strcpy((char *)start + entry.name_offset, name);
    memcpy(start + entry.value_offset, value, size);
    image->header.used += entry.length;
    image->header.entry_count++;
}

static void add_text(Image *image, const char *name, const char *text)
{
    size_t length = strnlen(text, MAX_TEXT);
    add(image, name,
        (Entry){
            .vector_length = (u32)length + 1, .type = 'B', .units = UNITS_STRING, .variability = CONSTANT},
        text, length);
}

static void add_number(Image *image, const char *prefix, const char *suffix, enum Units units, u64 value)
{
    AUTO_FREE char *name = format_string("%s.%s", prefix, suffix);
    add(image, name, (Entry){.type = 'J', .units = units, .variability = VARIABLE}, &value, sizeof value);
}

static void add_space(Image *image, const char *name, HeapUsage usage)
{
    add_number(image, name, "capacity", UNITS_BYTES, usage.committed);
    add_number(image, name, "used", UNITS_BYTES, usage.used);
}

static void add_collector(Image *image, const char *name, CollectorTotals totals)
{
    add_number(image, name, "invocations", UNITS_EVENTS, totals.count);
    add_number(image, name, "time", UNITS_TICKS, (u64)totals.nanos);
}

/* The same entries each time, in the same places. What Weft does not have is left out, and jstat prints a
 * dash. */
static void describe(Image *image)
{
    *image = (Image){.bytes = {0}};
    image->header = (Header){.magic = {0xCA, 0xFE, 0xC0, 0xC0},
                             .little_endian = BYTE_ORDER == LITTLE_ENDIAN,
                             .major = 2,
                             .accessible = true,
                             .used = sizeof(Header),
                             .modified = 1,
                             .first_entry = sizeof(Header)};
    AUTO_FREE char *arguments = launch_joined_arguments();
    add_text(image, "sun.rt.javaCommand", launch_property("sun.java.command") ?: "");
    add_text(image, "java.rt.vmArgs", arguments);
    add_text(image, "java.rt.vmFlags", "");
    add_text(image, "sun.rt.jvmCapabilities", options.DisableAttachMechanism ? "0" : "1");
    add_text(image, "java.property.java.vm.name", launch_property("java.vm.name"));
    add_text(image, "java.property.java.vm.version", launch_property("java.vm.version"));
    add_number(image, "sun.os.hrt", "frequency", UNITS_HERTZ, NANOS_PER_SECOND);
    add_number(image, "sun.rt", "createVmBeginTime", UNITS_NONE, (u64)launch.start_millis);

    HeapUsage young = heap_generation_usage(GENERATION_YOUNG), old = heap_generation_usage(GENERATION_OLD);
    /* Its regions are always full, so what tells a watcher something is how far it may grow. */
    old.committed = MAX(old.used, old.max - young.committed);
    add_space(image, "sun.gc.generation.0.space.0", young);
    add_space(image, "sun.gc.generation.1.space.0", old);
    add_space(image, "sun.gc.metaspace",
              (HeapUsage){.used = low_space_used(), .committed = low_space_used()});
    add_collector(image, "sun.gc.collector.0", heap_collector_totals(GENERATION_YOUNG));
    add_collector(image, "sun.gc.collector.1", heap_collector_totals(GENERATION_OLD));
    /* jstat's totals need these. */
    add_collector(image, "sun.gc.collector.2", (CollectorTotals){0});
    add_number(image, "java.cls", "sharedLoadedClasses", UNITS_EVENTS, 0);
    add_number(image, "java.cls", "sharedUnloadedClasses", UNITS_EVENTS, 0);
    add_number(image, "java.cls", "loadedClasses", UNITS_EVENTS, load_relaxed(&class_totals.loaded));
    add_number(image, "java.cls", "unloadedClasses", UNITS_EVENTS, load_relaxed(&class_totals.unloaded));
    add_number(image, "sun.cls", "sharedLoadedBytes", UNITS_BYTES, 0);
    add_number(image, "sun.cls", "sharedUnloadedBytes", UNITS_BYTES, 0);
    add_number(image, "sun.cls", "loadedBytes", UNITS_BYTES, load_relaxed(&class_totals.loaded_bytes));
    add_number(image, "sun.cls", "unloadedBytes", UNITS_BYTES, load_relaxed(&class_totals.unloaded_bytes));
    add_number(image, "sun.rt", "safepoints", UNITS_EVENTS, load_relaxed(&safepoint_totals.count));
    add_number(image, "sun.rt", "safepointTime", UNITS_TICKS, (u64)load_relaxed(&safepoint_totals.nanos));
    add_number(image, "sun.rt", "safepointSyncTime", UNITS_TICKS,
               (u64)load_relaxed(&safepoint_totals.reaching_nanos));
}

/* The file */

static void remove_file(int status)
{
    mutex_lock(&lock);
    exiting = true;
    if (file >= 0)
        unlinkat(directory, file_name, 0);
    mutex_unlock(&lock);
}

/* Anyone may have made that name first, so it must prove to be a directory that only this user can write. */
static int open_directory(void)
{
    char buffer[4 * KB];
    struct passwd entry, *user;
    if (getpwuid_r(geteuid(), &entry, buffer, sizeof buffer, &user) != 0 || !user)
        return -1;
    AUTO_FREE char *path = format_string(P_tmpdir "/hsperfdata_%s", user->pw_name);
    mkdir(path, 0755);
    int opened = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (opened < 0 || (fstat(opened, &status) == 0 && status.st_uid == geteuid() &&
                       !(status.st_mode & (S_IWGRP | S_IWOTH))))
        return opened;
    close(opened);
    return -1;
}

/* A VM holds a lock on its file, since one in another container may share both the directory and the pid. */
static void remove_stale_file(void)
{
    int stale = openat(directory, file_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (stale < 0)
        return;
    if (flock(stale, LOCK_EX | LOCK_NB) == 0)
        unlinkat(directory, file_name, 0);
    close(stale);
}

static bool create_file(void)
{
    snprintf(file_name, sizeof file_name, "%d", getpid());
    if ((directory = open_directory()) < 0)
        return false;
    launch_at_exit(remove_file);
    remove_stale_file();
    mutex_lock(&lock);
    if (!exiting)
        file = openat(directory, file_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    mutex_unlock(&lock);
    return file >= 0 && flock(file, LOCK_EX | LOCK_NB) == 0;
}

static bool write_file(const Image *image)
{
    return (file >= 0 || create_file()) && pwrite(file, image, FILE_SIZE, 0) == FILE_SIZE;
}

void *counters_in_memory(size_t *size)
{
    if (options.UsePerfData && !load_acquire(&in_memory)) {
        Image *image = allocate(sizeof *image);
        describe(image);
        if (!compare_and_set(&in_memory, NULL, image))
            free(image);
        activity_wake_watcher();
    }
    *size = FILE_SIZE;
    return load_acquire(&in_memory);
}

i64 counters_serve(void)
{
    static i64 due = NO_DEADLINE;
    static bool failed;
    bool wants_file = options.UsePerfData && !options.PerfDisableSharedMem && !failed;
    Image *copy = load_acquire(&in_memory);
    if (!wants_file && !copy)
        return NO_DEADLINE;
    if (os_nanos() >= due) {
        store_seq_cst(&activity_is_watched, true);
        Image image;
        describe(&image);
        if (copy)
            *copy = image;
        if (wants_file)
            failed = !write_file(&image);
        due = NO_DEADLINE;
    } else if (due == NO_DEADLINE && !load_seq_cst(&activity_is_watched)) {
        due = os_nanos() + DELAY;
    }
    return due;
}
