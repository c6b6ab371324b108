/* class.c: questions about a class: its lookup cache, its supertypes and its members. */
#include "classfile/class.h"

#include "base/persistent.h"
#include "classfile/member_index.h"

/* Machine code probes only a key's home, so a table doubles to keep keys there until it is SPARSEST times
 * their number or has ROOMIEST entries. Beyond that it is merely kept half empty. */
enum { FIRST_CAPACITY = 4, SPARSEST = 8, ROOMIEST = 512, MAX_CAPACITY = 1 << 16 };

static Mutex lookup_lock = {.rank = RANK_LEAF}; /* guards writing to any table */

LowPointer class_empty_lookup(void)
{
    static LowPointer empty PERSISTENT;
    if (!load_acquire(&empty))
        compare_and_set(&empty, 0, low_pointer((LookupEntry *)low_space_allocate(LOW_GRAIN) + 1));
    return empty;
}

static u32 home_of(LowPointer key, u32 capacity)
{
    return lookup_hash(key) / sizeof(LookupEntry) & (capacity - 1);
}

static u32 capacity_of(const Class *cls)
{
    return load_acquire(&cls->lookup_mask) / sizeof(LookupEntry) + 1;
}

bool class_lookup_find(const Class *cls, const void *key, u32 *answer)
{
    u32 capacity = capacity_of(cls), home = home_of(low_pointer(key), capacity);
    const LookupEntry *table = low_address(load_acquire(&cls->lookup));
    /* Bounded, since the part of a newer table that an old mask reaches may be full. */
    for (u32 distance = 0; distance < capacity; distance++) {
        LookupEntry entry = {.bits = load_acquire(&table[(home + distance) & (capacity - 1)].bits)};
        if (entry.key == low_pointer(key)) {
            *answer = entry.answer;
            return true;
        }
        if (!entry.key)
            break;
    }
    return false;
}

/* The word before a table counts its entries. */
static u64 *count_of(LookupEntry *table)
{
    return &table[-1].bits;
}

static void insert(LookupEntry *table, u32 capacity, LookupEntry entry)
{
    u32 index = home_of(entry.key, capacity);
    while (table[index].key)
        index = (index + 1) & (capacity - 1);
    store_release(&table[index].bits, entry.bits);
    ++*count_of(table);
}

static bool shares_home(const LookupEntry *table, u32 capacity, LowPointer key, u32 new_capacity)
{
    for (u32 index = 0; index < capacity; index++)
        if (table[index].key && home_of(table[index].key, new_capacity) == home_of(key, new_capacity))
            return true;
    return false;
}

/* The capacity that the table should have before it takes this key. */
static u32 capacity_for(LookupEntry *table, u32 capacity, LowPointer key)
{
    u32 count = (u32)*count_of(table) + 1;
    u32 least = 2 * count > capacity ? MAX(FIRST_CAPACITY, 2 * capacity) : capacity;
    if (least == capacity && !table[home_of(key, capacity)].key)
        return capacity;
    for (u32 roomy = MAX(least, 2 * capacity); roomy <= MIN(SPARSEST * count, ROOMIEST); roomy *= 2)
        if (!shares_home(table, capacity, key, roomy))
            return roomy;
    return least;
}

static LookupEntry *grow(Class *cls, u32 capacity)
{
    const LookupEntry *old = low_address(cls->lookup);
    LookupEntry *table = (LookupEntry *)realm_allocate(cls->realm, (capacity + 1) * sizeof(LookupEntry)) + 1;
    for (u32 index = 0; index < capacity_of(cls); index++)
        if (old[index].key)
            insert(table, capacity, old[index]);
    store_release(&cls->lookup, low_pointer(table));
    store_release(&cls->lookup_mask, (capacity - 1) * (u32)sizeof(LookupEntry));
    return table;
}

void class_lookup_add(Class *cls, const void *key, u32 answer)
{
    mutex_lock(&lookup_lock);
    u32 known;
    if (!class_lookup_find(cls, key, &known)) {
        LookupEntry *table = low_address(cls->lookup);
        u32 capacity = capacity_for(table, capacity_of(cls), low_pointer(key));
        if (capacity <= MAX_CAPACITY) {
            if (capacity != capacity_of(cls))
                table = grow(cls, capacity);
            insert(table, capacity, (LookupEntry){.key = low_pointer(key), .answer = answer});
        }
    }
    mutex_unlock(&lookup_lock);
}

/* Only "is not a subtype" can outlive its key: a class keeps its supertypes and their methods alive. */
static bool is_stale(LookupEntry entry)
{
    return entry.key && !entry.answer && !realm_survives(((Class *)low_address(entry.key))->realm);
}

/* Rebuilds the table in place, so that a class which outlives many loaders does not grow with them. */
static void purge(Class *cls)
{
    LookupEntry *table = low_address(cls->lookup);
    u32 capacity = capacity_of(cls), first = 0;
    while (first < capacity && !is_stale(table[first]))
        first++;
    if (first == capacity)
        return;
    VECTOR(LookupEntry) kept = {0};
    for (u32 index = 0; index < capacity; index++) {
        if (table[index].key && !is_stale(table[index]))
            vector_push(&kept, table[index]);
        store_relaxed(&table[index].bits, 0);
    }
    *count_of(table) = 0;
    VECTOR_FOR_EACH (entry, &kept)
        insert(table, capacity, *entry);
    vector_free(&kept);
}

void class_lookup_purge(void)
{
    /* A compiler thread runs through a pause. If it reads a table meanwhile, it may miss, and no worse. */
    mutex_lock(&lookup_lock);
    for (Realm *realm = realms; realm; realm = realm->next)
        for (Class *cls = realm_survives(realm) ? realm->classes : NULL; cls; cls = cls->next_in_realm)
            purge(cls);
    mutex_unlock(&lookup_lock);
}

static bool search_supertypes(const Class *cls, const Class *super)
{
    if (class_is_array(super))
        return class_is_array(cls) && class_is_subtype(class_component(cls), class_component(super));
    if (class_is_interface(super)) {
        for (u32 index = 0; index < cls->all_interface_count; index++)
            if (cls->all_interfaces[index] == super)
                return true;
        return false;
    }
    while (cls && cls != super)
        cls = cls->super;
    return cls != NULL;
}

bool class_is_subtype_slow(Class *cls, const Class *super)
{
    u32 answer;
    if (cls == super)
        return true;
    if (!class_lookup_find(cls, super, &answer)) {
        answer = search_supertypes(cls, super);
        class_lookup_add(cls, super, answer);
    }
    return answer;
}

Method *class_declared_method(const Class *cls, const Symbol *name, const Symbol *descriptor)
{
    i32 number = cls->file ? member_find(methods_of(cls->file), (MemberKey){name, descriptor}) : -1;
    return number < 0 ? NULL : &cls->file->methods[number];
}

Field *class_declared_field(const Class *cls, const Symbol *name, const Symbol *descriptor)
{
    i32 number = cls->file ? member_find(fields_of(cls->file), (MemberKey){name, descriptor}) : -1;
    return number < 0 || cls->file->fields[number].injected ? NULL : &cls->file->fields[number];
}
