/* image.c: deciding whether the image suits a launch, and mapping it. */
#include "image/image.h"

#include "base/launch.h"
#include "base/log.h"
#include "base/options.h"
#include "base/os.h"
#include "heap/immortal.h"
#include "image/format.h"
#include "interp/code.h"
#include "interp/frame.h"
#include "interp/interpreter.h"
#include "link/assertions.h"
#include "link/initialize.h"
#include "link/training.h"
#include "thread/agent_hooks.h"
#include "thread/upcall.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

typedef enum Mode { MODE_AUTO, MODE_ON, MODE_OFF, MODE_DUMP } Mode;

static Mode mode;
static const char *record_path; /* for MODE_DUMP */
static bool is_mapped, adjusts_modules;

#define FROM_LINKER extern __attribute__((visibility("hidden")))
FROM_LINKER const ElfW(Ehdr) __ehdr_start[]; /* and all that follows it */
FROM_LINKER u8 __start_weft_persistent[], __stop_weft_persistent[];
FROM_LINKER u8 __start_weft_persistent_maps[], __stop_weft_persistent_maps[];

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

const char *image_take_option(const char *option)
{
    if (strcmp(option, "auto") == 0) {
        mode = MODE_AUTO;
    } else if (strcmp(option, "on") == 0) {
        mode = MODE_ON;
    } else if (strcmp(option, "off") == 0) {
        mode = MODE_OFF;
    } else if (after(option, "record=")) {
        if (!training_begin(after(option, "record=")))
            return format_string("Cannot write %s: %s", after(option, "record="), strerror(errno));
    } else if (strcmp(option, "dump") == 0 || after(option, "dump=")) {
        mode = MODE_DUMP;
        record_path = after(option, "dump=");
    } else {
        return format_string("Unrecognized option: -Xshare:%s", option);
    }
    return NULL;
}

const u8 *image_library_base(void)
{
    return (const u8 *)__ehdr_start;
}

static bool find_build_id(u8 *id, size_t size)
{
    const u8 *base = image_library_base();
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)(base + __ehdr_start->e_phoff);
    for (const ElfW(Phdr) *segment = segments; segment < segments + __ehdr_start->e_phnum; segment++) {
        const u8 *at = base + segment->p_vaddr, *end = at + segment->p_memsz;
        while (segment->p_type == PT_NOTE && at < end) {
            const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
            const u8 *body = at + ALIGN_UP(sizeof(*note) + note->n_namesz, segment->p_align);
            if (note->n_type == NT_GNU_BUILD_ID)
                return memcpy(id, body, MIN(size, note->n_descsz));
            at = body + ALIGN_UP(note->n_descsz, segment->p_align);
        }
    }
    return false;
}

bool image_stamp(Stamp *stamp)
{
    AUTO_FREE char *modules = format_string("%s/lib/modules", launch.java_home);
    struct stat status;
    if (stat(modules, &status) != 0)
        return false;
    *stamp = (Stamp){"WeftImg", {0}, status.st_size, status.st_mtime, os_page_size(), code_space};
    return find_build_id(stamp->build_id, sizeof(stamp->build_id));
}

char *image_path(void)
{
    return format_string("%s/lib/server/startup.image", launch.java_home);
}

ByteRange image_variables(u32 part)
{
    return part == PART_MAPS ? (ByteRange){__start_weft_persistent_maps, __stop_weft_persistent_maps}
                             : (ByteRange){__start_weft_persistent, __stop_weft_persistent};
}

/* The functions that judge a launch return NULL, or the reason against the image. */
static const char *judge_options(void)
{
    if (options.BytecodeVerificationLocal)
        return "the JDK's classes are to be verified";
    if (!options.BootstrapShortcuts)
        return "call sites are to be linked by their bootstrap methods";
    if (options.DetectRaces)
        return "the race detector changes code and the layout of objects";
    if (!options.ReflectionShortcuts)
        return "reflection is to use method handles";
    if (agents_present)
        return "an agent may want to see classes load";
    if (options.ControlSchedule)
        return "a schedule adds switch points to code";
    if (options.PreserveFramePointer)
        return "frames are to be linked";
    if (launch.finalization_disabled)
        return "finalization is disabled";
    if (assertions_may_reach_the_library())
        return "the JDK's assertions may be enabled";
    if (mode == MODE_AUTO &&
        (log_enabled(LOG_CLASS_LOAD, LEVEL_INFO) || log_enabled(LOG_CLASS_INIT, LEVEL_INFO)))
        return "the use of classes is being logged";
    return NULL;
}

static bool lists(const char *list, const char *name, size_t length)
{
    for (size_t own; *list; list += own + (list[own] == ','))
        if ((own = strcspn(list, ",")) == length && memcmp(list, name, length) == 0)
            return true;
    return false;
}

/* Options that only add edges are applied to the image's graph. Roots that it already has change nothing,
 * provided that the default ones are among them. */
static const char *judge_module_options(const Header *header)
{
    static const char *const additions[] = {"addreads.", "addexports.", "addopens.", "enable.native.access.",
                                            "illegal.native.access"};
    bool has_main = false, adds_default = false;
    VECTOR_FOR_EACH (property, &launch.properties) {
        const char *key = after(property->key, "jdk.module.");
        if (!key)
            continue;
        adjusts_modules = true;
        bool is_addition = false, is_main = strcmp(key, "main") == 0;
        for (size_t index = 0; index < COUNT_OF(additions); index++)
            is_addition |= after(key, additions[index]) != NULL;
        if (is_addition)
            continue;
        if (!is_main && !after(key, "addmods."))
            return "the options change the module graph";
        has_main |= is_main;
        size_t length;
        for (const char *name = property->value; *name; name += length + (name[length] == ',')) {
            length = strcspn(name, ",");
            if (!is_main && lists("ALL-DEFAULT", name, length))
                adds_default = true;
            else if (!lists(header->modules, name, length))
                return "the options add a module";
        }
    }
    return has_main && !adds_default ? "a main module narrows the module graph" : NULL;
}

static const char *judge_file(int file, Header *header)
{
    struct stat status;
    Stamp stamp;
    if (file < 0)
        return "there is none";
    if (pread(file, header, sizeof(*header), 0) != sizeof(*header) || fstat(file, &status) != 0 ||
        header->file_size != (u64)status.st_size)
        return "it is truncated";
    if (!image_stamp(&stamp) || memcmp(&stamp, &header->stamp, sizeof(stamp)) != 0)
        return "it was made for another VM, JDK or address";
    if (interpreter_counts && header->initial_entry != gates.interpret)
        return "it was made for other machine code";
    if (!immortals_fit(header->parts[PART_OBJECTS].size))
        return "the heap is too small";
    return judge_module_options(header);
}

static bool map_part(int file, const Header *header, u32 part)
{
    size_t size = header->parts[part].size;
    off_t offset = (off_t)header->parts[part].offset;
    if (part > PART_OBJECTS)
        return pread(file, image_variables(part).start, size, offset) == (ssize_t)size;
    void *address = part == PART_OBJECTS ? immortals_make_room(size) : header->parts[part].address;
    if (size && mmap(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file, offset) != address)
        return false;
    /* One call copies these pages for less than their faults would cost. An old kernel may refuse. */
    if (header->parts[part].written)
        madvise(address, header->parts[part].written, MADV_POPULATE_WRITE);
    return true;
}

static void reset_budgets(void)
{
    FOR_EACH_CLASS (cls) {
        for (u32 number = 0; cls->file && number < cls->file->method_count; number++)
            if (cls->file->methods[number].code)
                cls->file->methods[number].code->budget = code_initial_budget();
    }
}

static void map(int file, const Header *header)
{
    VM_CHECK(low_space_used() == 0, "metadata was allocated before the start-up image was mapped");
    for (u32 part = 0; part < PART_COUNT; part++)
        VM_REQUIRE(map_part(file, header, part), "cannot map the start-up image: %s", strerror(errno));
    for (u32 index = 0; index < header->builtin_count; index++)
        header->builtins[index] = *(const Builtin *)(image_library_base() + header->builtin_offsets[index]);
    gates.interpret = header->initial_entry; /* where there is no machine code, any token will do */
    if (header->baseline_threshold != options.BaselineThreshold)
        reset_budgets();
    is_mapped = true;
}

bool image_is_to_be_made(void)
{
    return mode == MODE_DUMP;
}

const char *image_init(void)
{
    if (mode == MODE_OFF)
        return NULL;
    const char *reason = judge_options();
    if (mode == MODE_DUMP) {
        Header empty = {0};
        if (reason || judge_module_options(&empty) || adjusts_modules || launch.boot_path_appended)
            return "A start-up image cannot be made with options that change the JDK's classes or modules";
        dump_begin(record_path ?: format_string("%s/lib/server/startup.record", launch.java_home));
        return NULL;
    }
    AUTO_FREE char *path = image_path();
    int file = reason ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    Header header;
    if (!reason && !(reason = judge_file(file, &header)))
        map(file, &header);
    if (file >= 0)
        close(file);
    return reason && mode == MODE_ON ? format_string("Cannot use the start-up image %s: %s", path, reason)
                                     : NULL;
}

void image_after_first_classes(Thread *self)
{
    if (mode == MODE_DUMP)
        dump_load(self);
}

bool image_after_main_thread(Thread *self)
{
    if (is_mapped) {
#define SET_UP(name) \
    call_library_in(self, class_find_loaded(boot_loader, symbol_of(name)), CALL_runtimeSetup, NULL);
#include "jdk/kept.def"
    }
    return !has_exception(self);
}

/* Their instances come from the image, so nothing else would have them register as parallel capable. */
static bool initialize_builtin_loaders(Thread *self)
{
    static const char *const names[] = {"jdk/internal/loader/ClassLoaders$PlatformClassLoader",
                                        "jdk/internal/loader/ClassLoaders$AppClassLoader"};
    for (size_t index = 0; index < COUNT_OF(names); index++)
        if (!class_initialize(self, class_find_loaded(boot_loader, symbol_of(names[index]))))
            return false;
    return true;
}

bool image_after_modules(Thread *self)
{
    if (!is_mapped)
        return true;
    if (!initialize_builtin_loaders(self))
        return false;
    if (!adjusts_modules)
        return true;
    /* The library skips these steps for an archived boot layer. They also remove their properties. */
    Value layer = call_library(self, CALL_bootLayer, NULL);
    call_library(self, CALL_addModules, NULL);
    call_library(self, CALL_addExtraReads, &layer);
    call_library(self, CALL_addExtraExportsAndOpens, &layer);
    call_library(self, CALL_addEnableNativeAccess, &layer);
    return !has_exception(self);
}

void image_after_boot(Thread *self)
{
    if (mode == MODE_DUMP)
        dump_finish(self);
}
