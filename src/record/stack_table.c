#include "record/stack_table.h"

#include "base/list.h"
#include "base/map.h"
#include "base/os.h"

/* A full table has about one stack in each bucket. */
enum { BYTES_PER_BUCKET = 512, MIN_BUCKET_BITS = 8 };

struct StackTable {
    Link link; /* guarded by tables_lock */

    /* Immutable. */
    u64 (*describe)(Method *method, void *context);
    void *context;
    size_t byte_limit;
    u32 bucket_bits;

    /* Written under the lock, with release ordering. */
    KeptStack **buckets;
    KeptStack *oldest;
    size_t size;

    /* Guarded by the lock. */
    Mutex lock;
    KeptStack *newest;
    Arena arena;
    Map methods;                 /* KeptMethod by Method */
    Map lines;                   /* by KeptMethod and bci */
    VECTOR(KeptMethod *) mortal; /* those of them whose classes can be unloaded */
};

static Mutex tables_lock = {.rank = RANK_LEAF};
static List tables;
static u64 last_id;

static size_t buckets_size(const StackTable *table)
{
    return sizeof(KeptStack *) << table->bucket_bits;
}

StackTable *stack_table_new(size_t byte_limit, u64 (*describe)(Method *, void *), void *context)
{
    StackTable *table = allocate(sizeof *table);
    *table = (StackTable){.describe = describe,
                          .context = context,
                          .byte_limit = byte_limit,
                          .bucket_bits = MIN_BUCKET_BITS,
                          .lock.rank = RANK_RECORD};
    while ((size_t)BYTES_PER_BUCKET << table->bucket_bits < byte_limit)
        table->bucket_bits++;
    table->buckets = os_reserve(buckets_size(table));
    VM_REQUIRE(table->buckets, "no memory for a table of stack traces");
    mutex_lock(&tables_lock);
    list_append(&tables, &table->link);
    mutex_unlock(&tables_lock);
    return table;
}

void stack_table_free(StackTable *table)
{
    mutex_lock(&tables_lock);
    list_remove(&tables, &table->link);
    mutex_unlock(&tables_lock);
    os_release(table->buckets, buckets_size(table));
    arena_free(&table->arena);
    map_free(&table->methods);
    map_free(&table->lines);
    vector_free(&table->mortal);
    free(table);
}

static u64 mix(u64 hash, u64 word)
{
    return ((hash << 23 | hash >> 41) ^ word) * GOLDEN_RATIO;
}

static u64 hash_of(const Stack *stack, u64 tag)
{
    u64 hash = mix(stack->truncated, tag);
    for (u32 i = 0; i < stack->count; i++)
        hash = mix(hash, stack->frames[i].bits);
    for (u32 i = 0; i < stack->native_count; i++)
        hash = mix(hash, stack->native[i]);
    return hash;
}

/* A method that has been forgotten equals none, so one that takes its address gets stacks of its own. */
static bool is_same(const KeptStack *kept, const Stack *stack, u64 tag)
{
    if (kept->tag != tag || kept->count != stack->count || kept->native_count != stack->native_count ||
        kept->truncated != stack->truncated)
        return false;
    for (u32 i = 0; i < stack->count; i++) {
        const KeptFrame *frame = &kept->frames[i];
        if (frame->method->live != stack->frames[i].method || frame->bci != stack->frames[i].bci ||
            frame->tier != stack->frames[i].tier)
            return false;
    }
    return !stack->native_count ||
           !memcmp(kept->native, stack->native, stack->native_count * sizeof *stack->native);
}

static KeptStack *find(KeptStack *const *bucket, u64 hash, const Stack *stack, u64 tag)
{
    KeptStack *kept = load_acquire(bucket);
    while (kept && (kept->hash != hash || !is_same(kept, stack, tag)))
        kept = kept->next_in_bucket;
    return kept;
}

static const KeptMethod *keep_method(StackTable *table, Method *method)
{
    KeptMethod *kept = map_get(&table->methods, method);
    if (kept)
        return kept;
    kept = ARENA_NEW(&table->arena, KeptMethod);
    *kept = (KeptMethod){table->describe(method, table->context), low_pointer(method),
                         method->access & ACC_NATIVE, method->code_attribute != 0};
    map_put(&table->methods, method, kept);
    if (!method->holder->realm->permanent)
        vector_push(&table->mortal, kept);
    return kept;
}

/* Looking a line up in the class file misses the cache several times. */
static i32 line_of(StackTable *table, const Method *method, const KeptMethod *kept, u16 bci)
{
    enum { BIAS = 2 }; /* so that no line is NULL */
    const void *key = (const void *)((uintptr_t)kept << 16 ^ (uintptr_t)bci << 3);
    void *line = map_get(&table->lines, key);
    if (!line) {
        line = (void *)(uintptr_t)(bytecode_line(method->file, method->code_attribute, bci) + BIAS);
        map_put(&table->lines, key, line);
    }
    return (i32)(uintptr_t)line - BIAS;
}

static KeptFrame keep_frame(StackTable *table, StackFrame frame)
{
    Method *method = low_address(frame.method);
    const KeptMethod *kept = keep_method(table, method);
    return (KeptFrame){kept, kept->has_code ? line_of(table, method, kept, frame.bci) : -1, frame.bci,
                       frame.tier};
}

static KeptStack *add(StackTable *table, KeptStack **bucket, u64 hash, const Stack *stack, u64 tag)
{
    KeptStack *kept = arena_allocate(&table->arena, sizeof *kept + stack->count * sizeof(KeptFrame));
    *kept = (KeptStack){.next_in_bucket = *bucket,
                        .hash = hash,
                        .id = fetch_add(&last_id, 1) + 1,
                        .tag = tag,
                        .count = stack->count,
                        .native_count = stack->native_count,
                        .truncated = stack->truncated};
    for (u32 i = 0; i < stack->count; i++)
        kept->frames[i] = keep_frame(table, stack->frames[i]);
    size_t native_size = stack->native_count * sizeof *stack->native;
    if (native_size)
        kept->native = memcpy(arena_allocate(&table->arena, native_size), stack->native, native_size);
    store_release(table->newest ? &table->newest->newer : &table->oldest, kept);
    table->newest = kept;
    store_release(bucket, kept);
    store_release(&table->size,
                  table->arena.size + (table->methods.capacity + table->lines.capacity) * sizeof(MapEntry));
    return kept;
}

KeptStack *stack_table_intern(StackTable *table, const Stack *stack, u64 tag)
{
    u64 hash = hash_of(stack, tag);
    KeptStack **bucket = &table->buckets[hash >> (64 - table->bucket_bits)];
    KeptStack *kept = find(bucket, hash, stack, tag);
    if (kept || stack_table_size(table) >= table->byte_limit)
        return kept;
    mutex_lock(&table->lock);
    kept = find(bucket, hash, stack, tag) ?: add(table, bucket, hash, stack, tag);
    mutex_unlock(&table->lock);
    return kept;
}

KeptStack *stack_table_next(const StackTable *table, const KeptStack *previous)
{
    return load_acquire(previous ? &previous->newer : &table->oldest);
}

size_t stack_table_size(const StackTable *table)
{
    return load_relaxed(&table->size);
}

static void forget_method(StackTable *table, const Method *method)
{
    KeptMethod *kept = map_remove(&table->methods, method);
    if (kept)
        kept->live = 0;
}

static void forget_unloaded(StackTable *table)
{
    for (u32 index = table->mortal.count; index--;) {
        const KeptMethod *kept = table->mortal.items[index];
        const Method *method = low_address(kept->live);
        if (method && !realm_survives(method->holder->realm))
            forget_method(table, method);
        if (!kept->live)
            vector_remove_unordered(&table->mortal, index);
    }
}

void stack_tables_forget(const Class *cls)
{
    LIST_FOR_EACH (StackTable, table, &tables) {
        if (!cls)
            forget_unloaded(table);
        for (u32 i = 0; cls && i < cls->file->method_count; i++)
            forget_method(table, &cls->file->methods[i]);
    }
}
