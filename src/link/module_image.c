/* module_image.c: the image is a header, a perfect hash table of two levels, the entries' attributes, their
 * strings, and then the contents. An entry is named /MODULE/PACKAGE/CLASS.class, and stores those parts
 * separately. */
#include "link/module_image.h"

#include "base/launch.h"
#include "link/native_lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define IMAGE_MAGIC 0xCAFEDADAu
enum { IMAGE_VERSION = 1 << 16, HASH_MULTIPLIER = 0x01000193 };

typedef struct Header {
    u32 magic, version, flags, entry_count, table_length, attributes_size, strings_size;
} Header;

/* The first four are offsets of strings. */
typedef enum EntryAttribute {
    ENTRY_END,
    ENTRY_MODULE,
    ENTRY_PACKAGE,
    ENTRY_BASE_NAME,
    ENTRY_EXTENSION,
    ENTRY_OFFSET,
    ENTRY_COMPRESSED_SIZE,
    ENTRY_SIZE,
    ENTRY_ATTRIBUTE_LIMIT = 32,
} EntryAttribute;

static struct {
    const char *path;
    Header header;
    /* Negative: the complement of an index in `entries`. Positive: the seed of a second hash. */
    const i32 *redirects;
    const u32 *entries; /* offsets in `attributes` */
    const u8 *attributes;
    const char *strings;
    int file;
    size_t contents_start, contents_size;
} image;

static const char *read_index(const u8 *start, size_t size)
{
    const Header *header = (const Header *)start;
    if (size < sizeof(Header) || header->magic != IMAGE_MAGIC || header->version != IMAGE_VERSION)
        return format_string("%s is not a module image of a known format", image.path);
    size_t index_size =
        sizeof(Header) + 8 * (size_t)header->table_length + header->attributes_size + header->strings_size;
    if (index_size > size || !header->table_length || !header->strings_size || start[index_size - 1])
        return format_string("%s is damaged", image.path);
    image.header = *header;
    image.redirects = (const i32 *)(header + 1);
    image.entries = (const u32 *)image.redirects + header->table_length;
    image.attributes = (const u8 *)(image.entries + header->table_length);
    image.strings = (const char *)image.attributes + header->attributes_size;
    image.contents_start = index_size;
    image.contents_size = size - index_size;
    return NULL;
}

const char *module_image_open(void)
{
    image.path = format_string("%s/lib/modules", launch.java_home);
    int file = open(image.path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    void *start = MAP_FAILED;
    if (file >= 0 && fstat(file, &status) == 0)
        start = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_SHARED, file, 0);
    const char *error = start == MAP_FAILED ? format_string("cannot read %s: %s", image.path, strerror(errno))
                                            : read_index(start, (size_t)status.st_size);
    image.file = file;
    return error;
}

static u32 hash_text(u32 hash, const char *text)
{
    for (; *text; text++)
        hash = hash * HASH_MULTIPLIER ^ (u8)*text;
    return hash;
}

static u32 table_index(u32 seed, const Symbol *module, const Symbol *name, const char *extension)
{
    u32 hash = hash_text(hash_text(hash_text(seed, "/"), module->text), "/");
    return (hash_text(hash_text(hash_text(hash, name->text), "."), extension) & INT32_MAX) %
           image.header.table_length;
}

/* Each attribute is a byte with its kind and its length less one, then that many bytes, big-endian. */
static void read_entry(u32 index, u64 entry[ENTRY_ATTRIBUTE_LIMIT])
{
    size_t at = image.entries[index], end = image.header.attributes_size;
    while (at < end && image.attributes[at] >> 3 != ENTRY_END) {
        u8 tag = image.attributes[at++];
        u64 value = 0;
        for (u32 length = (tag & 7) + 1; length > 0 && at < end; length--)
            value = value << 8 | image.attributes[at++];
        entry[tag >> 3] = value;
    }
}

static const char *string_at(u64 offset)
{
    return offset < image.header.strings_size ? image.strings + offset : "";
}

/* The table sends every name to some entry. */
static bool entry_is_named(const u64 *entry, const Symbol *module, const Symbol *name, const char *extension)
{
    const char *package = string_at(entry[ENTRY_PACKAGE]);
    size_t length = strlen(package);
    return strncmp(name->text, package, length) == 0 && name->text[length] == '/' &&
           strcmp(name->text + length + 1, string_at(entry[ENTRY_BASE_NAME])) == 0 &&
           strcmp(module->text, string_at(entry[ENTRY_MODULE])) == 0 &&
           strcmp(extension, string_at(entry[ENTRY_EXTENSION])) == 0;
}

static Bytes decompress(const Symbol *module, const Symbol *name, const char *extension)
{
    void *(*open_image)(const char *path, i32 *error) = jdk_function("libjimage.so", "JIMAGE_Open");
    i64 (*find)(void *image, const char *module, const char *version, const char *name, i64 *size) =
        jdk_function("libjimage.so", "JIMAGE_FindResource");
    i64 (*read)(void *image, i64 location, u8 *buffer, i64 size) =
        jdk_function("libjimage.so", "JIMAGE_GetResource");

    static void *shared;
    i32 error;
    if (!load_acquire(&shared))
        store_release(&shared, open_image(image.path, &error));
    AUTO_FREE char *resource = format_string("%s.%s", name->text, extension);
    i64 size, location = shared ? find(shared, module->text, "9.0", resource, &size) : 0;
    if (!location)
        fatal("libjimage cannot read %s from %s", resource, image.path);
    u8 *bytes = allocate((size_t)size);
    read(shared, location, bytes, size);
    return (Bytes){bytes, (u32)size};
}

static Bytes read_contents(u64 offset, u32 size)
{
    u8 *bytes = reallocate(NULL, size + (size_t)1);
    ssize_t count =
        TEMP_FAILURE_RETRY(pread(image.file, bytes, size, (off_t)(image.contents_start + offset)));
    if (count != (ssize_t)size)
        fatal("cannot read %s: %s", image.path, count < 0 ? strerror(errno) : "it is truncated");
    return (Bytes){bytes, size};
}

Bytes module_image_find(const Symbol *module, const Symbol *name, const char *extension)
{
    i32 redirect = image.redirects[table_index(HASH_MULTIPLIER, module, name, extension)];
    u32 index = redirect < 0 ? (u32)~redirect : table_index((u32)redirect, module, name, extension);
    if (redirect == 0 || index >= image.header.table_length)
        return (Bytes){0};
    u64 entry[ENTRY_ATTRIBUTE_LIMIT] = {0};
    read_entry(index, entry);
    if (!entry_is_named(entry, module, name, extension))
        return (Bytes){0};
    if (entry[ENTRY_COMPRESSED_SIZE])
        return decompress(module, name, extension);
    if (entry[ENTRY_OFFSET] > image.contents_size ||
        entry[ENTRY_SIZE] > image.contents_size - entry[ENTRY_OFFSET])
        return (Bytes){0};
    return read_contents(entry[ENTRY_OFFSET], (u32)entry[ENTRY_SIZE]);
}

void module_image_list_classes(void (*visit)(Symbol *module, Symbol *name))
{
    for (u32 index = 0; index < image.header.table_length; index++) {
        u64 entry[ENTRY_ATTRIBUTE_LIMIT] = {0};
        read_entry(index, entry);
        const char *package = string_at(entry[ENTRY_PACKAGE]);
        if (!*package || strcmp(string_at(entry[ENTRY_EXTENSION]), "class"))
            continue;
        AUTO_FREE char *name = format_string("%s/%s", package, string_at(entry[ENTRY_BASE_NAME]));
        visit(symbol_of(string_at(entry[ENTRY_MODULE])), symbol_of(name));
    }
}
