/* blob.c: reading the frames of compiled code. */
#include "interp/compiled.h"
#include "jit/code_space.h"

/* Both kinds of site, and an entry, begin with their key. NULL if no item has it. */
static ALWAYS_INLINE const void *search(const void *items, u32 count, size_t size, u32 key)
{
    if (!count)
        return NULL;
    const u8 *item = items;
    for (u32 half; count > 1; count -= half) {
        half = count / 2;
        item += *(const u32 *)(item + half * size) <= key ? half * size : 0;
    }
    return *(const u32 *)item == key ? item : NULL;
}

LowPointer blob_entry_at(const Blob *blob, u32 insn)
{
    const BlobEntry *entry = search(blob->entries, blob->entry_count, sizeof(BlobEntry), insn);
    return entry ? low_pointer(blob->start) + entry->offset : 0;
}

/* The instruction of the last site or entry before that offset. */
static u32 baseline_insn_near(const Blob *blob, u32 offset)
{
    u32 nearest = 0, insn = blob->loop == NO_LOOP ? 0 : blob->loop;
    const BaselineSite *sites = blob->sites;
    for (u32 index = 0; index < blob->site_count && sites[index].return_offset <= offset; index++) {
        nearest = sites[index].return_offset;
        insn = sites[index].insn;
    }
    for (u32 index = 0; index < blob->entry_count && blob->entries[index].offset <= offset; index++)
        if (blob->entries[index].offset >= nearest)
            insn = blob->entries[index].insn;
    return insn;
}

static u32 read_number(const u8 **at)
{
    u32 number = 0;
    for (u32 shift = 0;; shift += 7) {
        number |= (u32)(**at & 0x7F) << shift;
        if (!(*(*at)++ & 0x80))
            return number;
    }
}

bool blob_describe_address(const Blob *blob, uintptr_t address, Frame *frame)
{
    u32 offset = (u32)(address - (uintptr_t)blob->start), scope = 0, insn = 0;
    if (blob->kind == BLOB_BASELINE) {
        *frame = (Frame){.kind = FRAME_BASELINE,
                         .blob = blob,
                         .code = blob->code,
                         .insn = baseline_insn_near(blob, offset)};
        return true;
    }
    const u8 *at = blob->tables->places;
    for (u32 start = 0; at < blob->tables->places_end && (start += read_number(&at)) <= offset;) {
        scope = read_number(&at) * sizeof(u32);
        insn = read_number(&at);
    }
    if (!scope)
        return false;
    *frame = (Frame){.kind = FRAME_OPTIMIZED,
                     .blob = blob,
                     .scope = (const Scope *)(blob->tables->data + scope),
                     .insn = insn};
    frame->code = low_address(frame->scope->code);
    return true;
}

bool compiled_frame_is_paused(Slot return_address)
{
    const Blob *blob = code_space_find(return_address);
    return blob && search(blob->sites, blob->site_count,
                          blob->kind == BLOB_BASELINE ? sizeof(BaselineSite) : sizeof(Site),
                          (u32)return_address - low_pointer(blob->start));
}

const Site *blob_site_at(const Blob *blob, u32 return_offset)
{
    return search(blob->sites, blob->site_count, sizeof(Site), return_offset);
}

void compiled_frame_describe(Frame *frame)
{
    const Blob *blob = frame->blob = code_space_find(*frame->sp);
    VM_CHECK(blob, "%#lx, at %p, is no return address", *frame->sp, (void *)frame->sp);
    u32 offset = (u32)*frame->sp - low_pointer(blob->start);
    frame->slots = blob->frame_slots;
    if (blob->kind == BLOB_BASELINE) {
        const BaselineSite *site = search(blob->sites, blob->site_count, sizeof(BaselineSite), offset);
        VM_CHECK(site, "no site at %u in the baseline code of %s", offset,
                 method_external_name(blob->code->method));
        frame->kind = FRAME_BASELINE;
        frame->code = blob->code;
        frame->insn = site->insn;
        frame->pause = site->pause;
    } else {
        const Site *site = frame->site = blob_site_at(blob, offset);
        VM_CHECK(site, "no site at %u in the optimised code of %s", offset,
                 method_external_name(blob->code->method));
        frame->kind = FRAME_OPTIMIZED;
        frame->scope = site_scope(blob, site);
        frame->code = low_address(frame->scope->code);
        frame->insn = frame->scope->insn;
        frame->pause = site->pause;
    }
}

const Scope *compiled_scope_caller(Frame *frame, const Scope *scope)
{
    scope = scope_caller(frame->blob, scope);
    if (scope) {
        frame->code = low_address(scope->code);
        frame->insn = scope->insn;
    }
    return scope;
}

Slot *frame_location(const Frame *frame, Location location)
{
    u32 index = location & MAX_LOCATION_INDEX;
    switch (location >> LOCATION_INDEX_BITS) {
    case IN_FRAME: return frame->sp + 1 + index;
    case IN_CONSTANT: return &frame->blob->tables->constants[index];
    default:
        VM_ASSERT(frame->registers, "a register is live across a call in %s",
                  method_external_name(frame->code->method));
        return &frame->registers[index];
    }
}

u32 compiled_scope_elided_locks(const Scope *scope)
{
    u32 count = 0;
    for (u32 index = 0; index < scope->binding_count; index++)
        count += scope->bindings[index].target == ELIDED_LOCK;
    return count;
}

Object *compiled_scope_object(const Frame *frame, const Scope *scope, u32 local)
{
    for (const Binding *binding = scope->bindings; binding < scope->bindings + scope->binding_count;
         binding++)
        if (binding->target == local && binding->location >> LOCATION_INDEX_BITS != IN_VIRTUAL)
            return slot_object(*frame_location(frame, binding->location));
    return NULL;
}

/* Code keeps nothing alive unless it has a frame. The objects are shown as copies: host_visit_code is where
 * they are updated. */
static void mark_in_use(Blob *blob, RootVisitor *visitor)
{
    if (load_relaxed(&blob->in_use) || exchange(&blob->in_use, true))
        return;
    const BlobTables *tables = blob->tables;
    for (u32 index = 0; index < tables->realm_count; index++)
        visitor->visit_realm(visitor, tables->realms[index]);
    for (u32 index = 0; index < blob_object_count(blob); index++) {
        Ref copy;
        visitor->visit(visitor, memcpy(&copy, tables->objects[index], sizeof(Ref)));
    }
}

void compiled_frame_visit(const Frame *frame, RootVisitor *visitor)
{
    const SiteDetails *details = site_details(frame->blob, frame->site);
    for (u32 index = 0; index < details->reference_count; index++)
        visitor->visit(visitor, (Ref *)frame_location(frame, details->references[index]));
    if (visitor->visit_realm)
        mark_in_use((Blob *)frame->blob, visitor);
}
