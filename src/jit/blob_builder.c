/* blob_builder.c: gathering a blob's tables, and packing them. */
#include "jit/backend.h"
#include "jit/code_space.h"

/* A record in the builder's data begins with its size, so that equal ones can be found. */
static u8 *begin_record(BlobBuilder *builder, size_t size)
{
    size = ALIGN_UP(size, sizeof(u32));
    size_t needed = builder->data.count + sizeof(u32) + size;
    if (needed > builder->data.capacity) {
        builder->data.capacity = (u32)MAX(2 * needed, 1024);
        builder->data.items = reallocate(builder->data.items, builder->data.capacity);
    }
    u32 *record = (u32 *)(builder->data.items + builder->data.count);
    *record = (u32)size;
    return memset(record + 1, 0, size);
}

static u32 *find_record(const BlobBuilder *builder, const u32 *record)
{
    u32 hash = 0, mask = builder->records.capacity - 1;
    for (u32 word = 0; word <= record[0] / sizeof(u32); word++)
        hash = (hash ^ record[word]) * 0x9E3779B1u + (hash >> 15);
    for (u32 index = hash >> 8;; index++) {
        u32 *entry = &builder->records.items[index & mask];
        if (!*entry)
            return entry;
        const u32 *other = (const u32 *)(builder->data.items + *entry - 1);
        if (other[0] == record[0] && memcmp(other + 1, record + 1, record[0]) == 0)
            return entry;
    }
}

static void grow_records(BlobBuilder *builder)
{
    __auto_type old = builder->records;
    builder->records.capacity = MAX(128, 4 * old.capacity);
    builder->records.items = allocate(builder->records.capacity * sizeof(u32));
    for (u32 index = 0; index < old.capacity; index++)
        if (old.items[index])
            *find_record(builder, (const u32 *)(builder->data.items + old.items[index] - 1)) =
                old.items[index];
    free(old.items);
}

/* The offset of the record just begun, or of an equal one. */
static u32 end_record(BlobBuilder *builder)
{
    if (2 * builder->records.count >= builder->records.capacity)
        grow_records(builder);
    const u32 *record = (const u32 *)(builder->data.items + builder->data.count);
    u32 *entry = find_record(builder, record);
    if (!*entry) {
        *entry = builder->data.count + 1;
        builder->records.count++;
        builder->data.count += sizeof(u32) + record[0];
    }
    return *entry - 1 + sizeof(u32);
}

static void copy_bindings(Binding *to, const Binding *from, u32 count)
{
    for (u32 index = 0; index < count; index++)
        to[index] = (Binding){from[index].target, from[index].location, from[index].type, 0};
}

u32 blob_add_scope(BlobBuilder *builder, u32 caller, Code *code, u32 insn, const Binding *bindings, u32 count)
{
    VM_CHECK(insn <= UINT16_MAX && count <= UINT16_MAX, "a scope is too large");
    Scope *scope = (Scope *)begin_record(builder, sizeof(Scope) + count * sizeof(Binding));
    *scope = (Scope){caller == NO_SCOPE ? 0 : caller, low_pointer(code), (u16)insn, (u16)count};
    copy_bindings(scope->bindings, bindings, count);
    blob_use_class(builder, code->method->holder);
    return end_record(builder);
}

static u32 add_virtuals(BlobBuilder *builder, const VirtualObject *virtuals, u32 count)
{
    size_t size = 0;
    for (u32 index = 0; index < count; index++)
        size += stored_virtual_size(virtuals[index].binding_count);
    u8 *next = begin_record(builder, size);
    for (const VirtualObject *object = virtuals; object < virtuals + count; object++) {
        StoredVirtual *stored = (StoredVirtual *)next;
        *stored = (StoredVirtual){object->cls, object->length, object->binding_count};
        copy_bindings(stored->bindings, object->bindings, object->binding_count);
        blob_use_class(builder, low_address(object->cls));
        next += stored_virtual_size(object->binding_count);
    }
    return end_record(builder);
}

u32 blob_add_details(BlobBuilder *builder, const Location *references, u32 reference_count,
                     const VirtualObject *virtuals, u32 virtual_count)
{
    u32 stored = virtual_count ? add_virtuals(builder, virtuals, virtual_count) : 0;
    SiteDetails *details =
        (SiteDetails *)begin_record(builder, sizeof(SiteDetails) + reference_count * sizeof(Location));
    *details = (SiteDetails){(u16)reference_count, (u16)virtual_count, stored};
    for (u32 index = 0; index < reference_count; index++)
        details->references[index] = references[index];
    return end_record(builder);
}

void blob_add_site(BlobBuilder *builder, Site site)
{
    vector_push(&builder->sites, site);
    Site *at = &vector_last(&builder->sites);
    for (; at > builder->sites.items && at[-1].return_offset > site.return_offset; at--)
        at[0] = at[-1];
    *at = site;
}

static bool is_object_constant(const BlobBuilder *builder, u32 index)
{
    VECTOR_FOR_EACH (object, &builder->objects)
        if (object->constant && object->offset == index)
            return true;
    return false;
}

u32 blob_add_constant(BlobBuilder *builder, Slot value)
{
    for (u32 index = 0; index < builder->constants.count; index++)
        if (builder->constants.items[index] == value &&
            (value != UINT64_MAX || !is_object_constant(builder, index)))
            return index;
    vector_push(&builder->constants, value);
    return builder->constants.count - 1;
}

u32 blob_add_object(BlobBuilder *builder, Handle *object)
{
    VECTOR_FOR_EACH (known, &builder->objects)
        if (known->constant && known->object == object)
            return known->offset;
    vector_push(&builder->objects, (struct PendingObject){object, builder->constants.count, true});
    vector_push(&builder->constants, UINT64_MAX);
    return builder->constants.count - 1;
}

void blob_embed_object(BlobBuilder *builder, u32 offset, Handle *object)
{
    vector_push(&builder->objects, (struct PendingObject){object, offset, false});
}

void blob_assume(BlobBuilder *builder, const void *subject, bool (*holds)(const void *, const void *),
                 const void *argument)
{
    VECTOR_FOR_EACH (known, &builder->assumptions)
        if (known->subject == subject && known->holds == holds && known->argument == argument)
            return;
    vector_push(&builder->assumptions, (struct Assumption){subject, holds, argument});
}

void blob_use_class(BlobBuilder *builder, const Class *cls)
{
    if (cls->realm->permanent)
        return;
    VECTOR_FOR_EACH (realm, &builder->realms)
        if (*realm == cls->realm)
            return;
    vector_push(&builder->realms, cls->realm);
}

static void add_number(BlobBuilder *builder, u32 number)
{
    for (; number >= 0x80; number >>= 7)
        vector_push(&builder->places, (u8)(number | 0x80));
    vector_push(&builder->places, (u8)number);
}

void blob_add_place(BlobBuilder *builder, u32 offset, u32 scope, u32 insn)
{
    add_number(builder, offset - builder->last_place_offset);
    add_number(builder, scope / sizeof(u32));
    add_number(builder, insn);
    builder->last_place_offset = offset;
}

void blob_builder_free(BlobBuilder *builder)
{
    vector_free(&builder->places);
    vector_free(&builder->sites);
    vector_free(&builder->entries);
    vector_free(&builder->data);
    vector_free(&builder->constants);
    vector_free(&builder->objects);
    vector_free(&builder->assumptions);
    vector_free(&builder->realms);
    vector_free(&builder->records);
}

/* Takes the next part of a blob's allocation, and fills it if `from` is not NULL. */
static void *pack(u8 **next, const void *from, size_t size)
{
    void *part = *next;
    *next += ALIGN_UP(size, 8);
    return from ? memcpy(part, from, size) : part;
}

static void pack_baseline(Blob *blob, const BlobBuilder *builder, u8 *next)
{
    BaselineSite *sites = pack(&next, NULL, blob->site_count * sizeof(BaselineSite));
    for (u32 index = 0; index < blob->site_count; index++) {
        const Site *site = &builder->sites.items[index];
        sites[index] = (BaselineSite){site->return_offset, site->scope, site->pause};
    }
    blob->sites = sites;
    blob->entries = pack(&next, builder->entries.items, blob->entry_count * sizeof(BlobEntry));
}

static void pack_optimized(Blob *blob, const BlobBuilder *builder, u8 *next)
{
    blob->sites = pack(&next, builder->sites.items, blob->site_count * sizeof(Site));
    BlobTables *tables = blob->tables = pack(&next, NULL, sizeof(BlobTables));
    tables->objects = pack(&next, NULL, builder->objects.count * sizeof(Ref *));
    tables->assumptions = pack(&next, NULL, builder->assumptions.count * sizeof(void *));
    VECTOR_FOR_EACH (assumption, &builder->assumptions)
        tables->assumptions[tables->assumption_count++] = assumption->subject;
    tables->realm_count = builder->realms.count;
    tables->realms = pack(&next, builder->realms.items, builder->realms.count * sizeof(Realm *));
    tables->constants = pack(&next, builder->constants.items, builder->constants.count * sizeof(Slot));
    tables->data = pack(&next, builder->data.items, builder->data.count);
    tables->places = pack(&next, builder->places.items, builder->places.count);
    tables->places_end = tables->places + builder->places.count;

    VECTOR_FOR_EACH (object, &builder->objects) {
        if (object->constant) {
            tables->constants[object->offset] = object->object->ref;
            tables->objects[tables->constant_object_count++] = (Ref *)&tables->constants[object->offset];
        }
    }
    tables->object_count = tables->constant_object_count;
    VECTOR_FOR_EACH (object, &builder->objects)
        if (!object->constant)
            tables->objects[tables->object_count++] =
                memcpy(blob->start + object->offset, &object->object->ref, sizeof(Ref));

    const Site *sites = blob->sites;
    for (u32 index = blob->site_count, end = blob->size; index--;) {
        if (sites[index].faults)
            continue;
        VM_CHECK(sites[index].return_offset + PATCH_SIZE <= end, "B1 fails in %s",
                 method_external_name(blob->code->method));
        end = sites[index].return_offset;
    }
}

static size_t tables_size(const BlobBuilder *builder)
{
    if (builder->kind == BLOB_BASELINE)
        return builder->sites.count * sizeof(BaselineSite) + builder->entries.count * sizeof(BlobEntry);
    size_t words = builder->objects.count + builder->assumptions.count + builder->realms.count +
                   builder->constants.count;
    return ALIGN_UP(builder->sites.count * sizeof(Site), 8) + sizeof(BlobTables) + words * 8 +
           ALIGN_UP(builder->data.count, 8) + builder->places.count;
}

Blob *blob_new(const BlobBuilder *builder, const MachineCode *machine_code)
{
    Blob *blob = allocate(sizeof(Blob) + tables_size(builder));
    *blob = (Blob){
        /* A call that never returns may end the code, and its return address must lie within. */
        .size = machine_code->size + 1,
        .frame_slots = builder->frame_slots,
        .code = builder->code,
        .loop = builder->loop,
        .site_count = builder->sites.count,
        .entry_count = builder->entries.count,
        .kind = builder->kind,
    };
    mutex_lock(&code_lock);
    bool placed = code_space_add(blob);
    mutex_unlock(&code_lock);
    if (!placed) {
        free(blob);
        return NULL;
    }
    backend_copy(blob->start, machine_code);
    if (builder->kind == BLOB_BASELINE)
        pack_baseline(blob, builder, (u8 *)(blob + 1));
    else
        pack_optimized(blob, builder, (u8 *)(blob + 1));
    return blob;
}
