#include "link/boot_path.h"

#include "base/launch.h"
#include "link/embedded.h"
#include "link/module_image.h"
#include "link/native_lookup.h"
#include "thread/safepoint.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A directory or a jar. */
typedef struct PathEntry {
    const Symbol *module; /* that it patches; NULL on the appended path */
    const char *path;
    void *jar; /* once libzip has opened it */
    struct PathEntry *next;
} PathEntry;

/* Only ever appended to, so it is read without a lock. */
static PathEntry *entries;

static void append_entry(PathEntry entry)
{
    PathEntry *added = memcpy(allocate(sizeof entry), &entry, sizeof entry);
    for (PathEntry **end = &entries, *last; (last = compare_and_exchange(end, NULL, added));)
        end = &last->next;
}

#define FOR_EACH_ENTRY(entry) \
    for (PathEntry * (entry) = load_acquire(&entries); (entry); (entry) = load_acquire(&(entry)->next))

static void add_entries(const Symbol *module, const char *paths)
{
    char *rest = format_string("%s", paths);
    for (const char *path; (path = strsep(&rest, ":"));)
        if (*path)
            append_entry((PathEntry){.module = module, .path = path});
}

const char *boot_path_init(void)
{
    for (const char *const *patch = launch.patches.items; patch && *patch; patch++) {
        const char *equals = strchr(*patch, '=');
        if (!equals)
            return "Missing '=' after module name";
        add_entries(symbol_keep(*patch, (size_t)(equals - *patch)), equals + 1);
    }
    if (launch.boot_path_appended)
        add_entries(NULL, launch.boot_path_appended);
    return module_image_open();
}

static Bytes read_from_directory(const char *directory, const char *file_name)
{
    AUTO_FREE char *path = format_string("%s/%s", directory, file_name);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return (Bytes){0};
    struct stat status;
    Bytes bytes = {0};
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= INT32_MAX) {
        u8 *buffer = allocate((size_t)status.st_size + 1);
        bytes.start = buffer;
        for (ssize_t count; (count = TEMP_FAILURE_RETRY(
                                 read(file, buffer + bytes.length, status.st_size - bytes.length))) > 0;)
            bytes.length += (u32)count;
    }
    close(file);
    return bytes;
}

static Bytes read_from_jar(void *jar, const char *file_name)
{
    void *(*find)(void *jar, const char *name, i32 *size, i32 *name_length) =
        jdk_function("libzip.so", "ZIP_FindEntry");
    bool (*read)(void *jar, void *entry, u8 *buffer, char *name) = jdk_function("libzip.so", "ZIP_ReadEntry");
    i32 size, name_length;
    void *entry = find(jar, file_name, &size, &name_length);
    u8 *buffer = entry && size >= 0 ? malloc((size_t)size + 1) : NULL;
    if (!buffer)
        return (Bytes){0};
    AUTO_FREE char *name = allocate((size_t)name_length + 1);
    if (read(jar, entry, buffer, name))
        return (Bytes){buffer, (u32)size};
    free(buffer);
    return (Bytes){0};
}

/* libzip gives all who open one file the same handle. */
static void *open_jar(const char *path)
{
    void *(*zip_open)(const char *path, char **error) = jdk_function("libzip.so", "ZIP_Open");
    char *error = NULL;
    return zip_open(path, &error);
}

bool boot_path_append_jar(const char *path)
{
    void *jar = open_jar(path);
    if (jar)
        append_entry((PathEntry){.path = format_string("%s", path), .jar = jar});
    return jar;
}

static Bytes read_from(PathEntry *entry, const char *file_name)
{
    if (!load_acquire(&entry->jar)) {
        struct stat status;
        if (stat(entry->path, &status) != 0 || !S_ISREG(status.st_mode))
            return read_from_directory(entry->path, file_name);
        void *jar = open_jar(entry->path);
        if (!jar)
            return (Bytes){0};
        store_release(&entry->jar, jar);
    }
    return read_from_jar(entry->jar, file_name);
}

typedef struct Search {
    const Symbol *module;
    Definition *definition;
} Search;

static void search_entries(void *argument)
{
    Search *search = argument;
    Definition *definition = search->definition;
    AUTO_FREE char *file_name = format_string("%s.class", definition->name->text);
    FOR_EACH_ENTRY (entry) {
        if (entry->module == search->module && (definition->bytes = read_from(entry, file_name)).start) {
            definition->source = entry->path;
            return;
        }
    }
}

bool boot_path_is_patched(const Module *module)
{
    FOR_EACH_ENTRY (entry)
        if (entry->module == module->name)
            return true;
    return false;
}

static Bytes find_embedded(const Symbol *name)
{
    const EmbeddedClass *embedded = embedded_classes;
    while (embedded->name && strcmp(embedded->name, name->text) != 0)
        embedded++;
    return embedded->bytes;
}

bool boot_path_is_embedded(Bytes bytes)
{
    const EmbeddedClass *embedded = embedded_classes;
    while (embedded->name && embedded->bytes.start != bytes.start)
        embedded++;
    return embedded->name != NULL;
}

bool boot_path_find(Thread *self, const Module *module, Definition *definition)
{
    if (boot_path_is_patched(module))
        thread_block(self, search_entries, &(Search){module->name, definition});
    if (!definition->bytes.start && module->name) {
        definition->in_place = true;
        definition->source = module->location ? module->location->text : module->name->text;
        definition->bytes = module_image_find_class(module->name, definition->name);
        if (!definition->bytes.start && module == java_base)
            definition->bytes = find_embedded(definition->name);
    }
    return definition->bytes.start != NULL;
}
