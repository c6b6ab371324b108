/* intern.c: the table of interned strings.
 *
 * Each entry is a weak handle, so the collector needs to know nothing of the table, and a young collection
 * looks only at the strings interned since the last. Entries that it has cleared are dropped when their
 * shard would otherwise have to grow. Shards keep that rehashing, which cannot poll, short. */
#include "link/intern.h"
#include "base/persistent.h"
#include "link/strings.h"

typedef struct Entry {
    Handle *string;
    u32 hash;
} Entry;

/* Open addressing, at most three quarters full. */
typedef struct Shard {
    Mutex lock;
    u32 count, capacity;
    Entry *entries;
} Shard;

enum { SHARD_BITS = 5, MIN_CAPACITY = 32 };

static Shard shards[1 << SHARD_BITS] = {[0 ...(1 << SHARD_BITS) - 1] = {.lock.rank = RANK_STRINGS}};

/* The strings of the start-up image, which never die. Open addressing, and never written. */
typedef struct ImageEntry {
    Ref string;
    u32 hash;
} ImageEntry;

static ImageEntry *image_entries PERSISTENT;
static u32 image_mask PERSISTENT;

/* Not String.hashCode, which takes a multiplication for each char and has well-known collisions. */
static u32 hash_of(StringData data)
{
    u64 hash = data.size, word;
    size_t i = 0;
    for (; i + sizeof word <= data.size; i += sizeof word) {
        memcpy(&word, data.bytes + i, sizeof word);
        hash = (hash ^ hash >> 32 ^ word) * GOLDEN_RATIO;
    }
    for (word = 0; i < data.size; i++)
        word = word << 8 | data.bytes[i];
    hash = (hash ^ hash >> 32 ^ word) * GOLDEN_RATIO;
    return (u32)((hash ^ hash >> 32) * GOLDEN_RATIO >> 32);
}

static bool has_content(const Object *string, StringData wanted)
{
    StringData data = string_data(string);
    return data.coder == wanted.coder && data.size == wanted.size &&
           !memcmp(data.bytes, wanted.bytes, data.size);
}

static Object *image_find(StringData wanted, u32 hash)
{
    for (u32 i = hash; image_entries && image_entries[i & image_mask].string; i++) {
        const ImageEntry *entry = &image_entries[i & image_mask];
        if (entry->hash == hash && has_content(decode(entry->string), wanted))
            return decode(entry->string);
    }
    return NULL;
}

static Object *shard_find(const Shard *shard, StringData wanted, u32 hash)
{
    if (!shard->entries)
        return NULL;
    for (u32 i = hash;; i++) {
        const Entry *entry = &shard->entries[i & (shard->capacity - 1)];
        if (!entry->string)
            return NULL;
        Object *string = entry->hash == hash ? handle_get(entry->string) : NULL;
        if (string && has_content(string, wanted))
            return string;
    }
}

static void shard_place(Shard *shard, Entry entry)
{
    u32 mask = shard->capacity - 1, i = entry.hash & mask;
    while (shard->entries[i].string)
        i = (i + 1) & mask;
    shard->entries[i] = entry;
    shard->count++;
}

/* Leaves the shard at most half full of live strings, which may make it smaller. */
static void shard_rebuild(Shard *shard)
{
    Entry *old = shard->entries;
    u32 live = 0;
    for (u32 i = 0; i < shard->capacity; i++) {
        if (old[i].string && handle_get(old[i].string))
            old[live++] = old[i];
        else if (old[i].string)
            handle_free(old[i].string);
    }
    shard->capacity = MIN_CAPACITY;
    while (shard->capacity < 2 * live)
        shard->capacity *= 2;
    shard->entries = allocate(shard->capacity * sizeof(Entry));
    shard->count = 0;
    for (u32 i = 0; i < live; i++)
        shard_place(shard, old[i]);
    free(old);
}

/* The interned string with that content. If there is none, `candidate`, which may be NULL, becomes it. */
static Object *find_or_add(StringData data, u32 hash, Object *candidate)
{
    Object *string = image_find(data, hash);
    if (string)
        return string;
    Shard *shard = &shards[hash >> (32 - SHARD_BITS)];
    mutex_lock(&shard->lock);
    string = shard_find(shard, data, hash);
    if (!string && candidate) {
        if (shard->count >= shard->capacity / 4 * 3)
            shard_rebuild(shard);
        shard_place(shard, (Entry){handle_new_weak(candidate), hash});
        string = candidate;
    }
    mutex_unlock(&shard->lock);
    return string;
}

Object *string_intern(Thread *self, Object *string)
{
    if (!string)
        return NULL;
    StringData data = string_data(string);
    return find_or_add(data, hash_of(data), string);
}

Object *string_of_symbol(Thread *self, const Symbol *symbol)
{
    if (!text_is_ascii(symbol->text, symbol->length))
        return string_intern(self, string_from_utf8(self, symbol->text, symbol->length));
    StringData data = {(u8 *)symbol->text, symbol->length, CODER_LATIN1};
    u32 hash = hash_of(data);
    Object *string = find_or_add(data, hash, NULL);
    if (string)
        return string;
    string = string_from_utf8(self, symbol->text, symbol->length);
    return string ? find_or_add(data, hash, string) : NULL;
}

void strings_persist(Ref (*future_ref)(void *context, const Object *string), void *context)
{
    u32 count = 0, capacity = MIN_CAPACITY;
    for (const Shard *shard = shards; shard < shards + COUNT_OF(shards); shard++)
        count += shard->count;
    while (capacity / 4 * 3 < count)
        capacity *= 2;
    image_entries = section_allocate(SECTION_TABLES, capacity * sizeof(ImageEntry));
    image_mask = capacity - 1;
    for (const Shard *shard = shards; shard < shards + COUNT_OF(shards); shard++) {
        for (const Entry *entry = shard->entries; entry < shard->entries + shard->capacity; entry++) {
            const Object *string = entry->string ? handle_get(entry->string) : NULL;
            Ref ref = string ? future_ref(context, string) : 0;
            u32 i = entry->hash;
            while (ref && image_entries[i & image_mask].string)
                i++;
            if (ref)
                image_entries[i & image_mask] = (ImageEntry){ref, entry->hash};
        }
    }
}
