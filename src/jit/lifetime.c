#include "jit/lifetime.h"

#include "base/map.h"
#include "heap/host.h"
#include "interp/continuation.h"
#include "jit/backend.h"
#include "jit/code_space.h"
#include "jit/compile_queue.h"
#include "jit/tiers.h"
#include "link/engine.h"
#include "link/loader.h"
#include "link/symbol_roots.h"
#include "thread/safepoint.h"
#include "thread/vm_thread.h"

typedef VECTOR(Blob *) BlobList;

/* Retired code is worth a stop of its own from this size on. */
enum { CLEANUP_BYTES = 2 * MB };

u32 tiers_unload_epoch;
static bool marking;
static size_t retired_bytes; /* since the last sweep */

/* Guarded by the hierarchy lock, or by stopping the world. */
static Map dependents;     /* from a subject to the BlobList that assumes something of it */
static BlobList optimized; /* all */
static BlobList young;     /* those that may refer to young objects */
static BlobList revoked;   /* and not yet patched */

void lifetime_begin(Blob *blob)
{
    ASSERT_LOCKED(&hierarchy_lock);
    const BlobTables *tables = blob->tables;
    for (u32 index = 0; index < tables->assumption_count; index++) {
        BlobList *list = map_get(&dependents, tables->assumptions[index]);
        if (!list)
            map_put(&dependents, tables->assumptions[index], list = allocate(sizeof(BlobList)));
        vector_push(list, blob);
    }
    vector_push(&optimized, blob);
    if (tables->object_count)
        vector_push(&young, blob);
}

static void free_dependents(const void *subject)
{
    BlobList *list = map_remove(&dependents, subject);
    vector_free(list);
    free(list);
}

static void revoke(const BlobList *list)
{
    mutex_lock(&code_lock);
    VECTOR_FOR_EACH (blob, list) {
        tiers_retire(*blob);
        if (!(*blob)->patched)
            vector_push(&revoked, *blob);
    }
    mutex_unlock(&code_lock);
}

/* True also while a rival's revocation is unfinished, since that may be of the same subject. */
bool engine_revoke(const void *subject)
{
    ASSERT_LOCKED(&hierarchy_lock);
    const BlobList *list = map_get(&dependents, subject);
    if (list) {
        revoke(list);
        free_dependents(subject);
    }
    return revoked.count != 0;
}

static void patch_revoked(void *unused)
{
    while (revoked.count) {
        Blob *blob = vector_pop(&revoked);
        const Site *sites = blob->sites;
        for (u32 index = 0; index < blob->site_count; index++)
            if (!sites[index].faults)
                backend_patch_site(blob->start + sites[index].return_offset);
        blob->patched = true;
    }
}

void engine_discard_revoked(Thread *self)
{
    safepoint_run(self, "Deoptimize", patch_revoked, NULL);
}

void lifetime_revoke_all(Thread *self)
{
    mutex_lock(&hierarchy_lock);
    revoke(&optimized);
    mutex_unlock(&hierarchy_lock);
    engine_discard_revoked(self);
}

static Ref object_at(const Blob *blob, u32 index)
{
    Ref ref;
    memcpy(&ref, blob->tables->objects[index], sizeof(Ref));
    return ref;
}

/* Through a copy, since an instruction's operand is not aligned. */
static void visit_object(const Blob *blob, u32 index, RootVisitor *visitor)
{
    Ref before = object_at(blob, index), after = before;
    visitor->visit(visitor, &after);
    if (after != before)
        memcpy(blob->tables->objects[index], &after, sizeof(Ref));
}

void host_visit_code(RootVisitor *visitor, bool young_only)
{
    BlobList *list = young_only ? &young : &optimized;
    for (u32 index = list->count; index--;) {
        Blob *blob = list->items[index];
        bool has_young = false;
        for (u32 object = 0; object < blob_object_count(blob); object++) {
            has_young |= young_only && heap_is_young(object_at(blob, object));
            visit_object(blob, object, visitor);
        }
        if (young_only && !has_young)
            vector_remove_unordered(&young, index);
    }
}

static bool is_orphaned(const Blob *blob, bool (*is_live)(Ref))
{
    const BlobTables *tables = blob->tables;
    for (u32 index = 0; index < tables->realm_count; index++)
        if (!realm_survives(tables->realms[index]))
            return true;
    for (u32 index = 0; index < blob_object_count(blob); index++)
        if (!is_live(object_at(blob, index)))
            return true;
    return !realm_survives(blob->code->method->holder->realm);
}

static bool is_garbage(const Blob *blob)
{
    return blob->retired && !blob->in_use;
}

static void drop_garbage(BlobList *list)
{
    for (u32 index = list->count; index--;)
        if (is_garbage(list->items[index]))
            vector_remove_unordered(list, index);
}

static void drop_garbage_dependents(void)
{
    VECTOR(const void *) unused = {0};
    for (MapEntry *entry = NULL; (entry = map_next(&dependents, entry));) {
        BlobList *list = entry->value;
        drop_garbage(list);
        if (!list->count)
            vector_push(&unused, entry->key);
    }
    VECTOR_FOR_EACH (subject, &unused)
        free_dependents(*subject);
    vector_free(&unused);
}

static void free_blob(Blob *blob)
{
    tiers_announce_end(blob);
    code_space_remove(blob);
    free(blob);
}

static void sweep_baseline_code(void)
{
    for (Blob *blob = code_space_next(NULL), *next; blob; blob = next) {
        next = code_space_next(blob->start + blob->size - 1);
        if (!realm_survives(blob->code->method->holder->realm))
            free_blob(blob);
        else if (blob->code->profile->baseline == blob)
            profile_forget_dead_classes(blob->code);
    }
}

void host_marking_begins(void)
{
    marking = true;
    VECTOR_FOR_EACH (blob, &optimized)
        (*blob)->in_use = false;
}

static void free_garbage(void)
{
    VM_ASSERT(safepoint_world_is_stopped(), "freeing code while threads run");
    drop_garbage(&young);
    drop_garbage(&revoked);
    drop_garbage_dependents();
    for (u32 index = optimized.count; index--;) {
        Blob *blob = optimized.items[index];
        if (is_garbage(blob)) {
            vector_remove_unordered(&optimized, index);
            free_blob(blob);
        }
    }
    retired_bytes = 0;
}

/* Threads' stacks are quick to search. Once continuations have frames too, only a marking finds them all. */
static void clean_up(void *unused)
{
    if (continuations_have_yielded || marking)
        return;
    VECTOR_FOR_EACH (blob, &optimized)
        (*blob)->in_use = false;
    VECTOR_FOR_EACH (thread, &threads) {
        Frame frame;
        for (Slot *sp = (*thread)->java_sp; sp != (*thread)->stack_base; sp = frame_caller_sp(&frame)) {
            frame_at(sp, &frame);
            if (frame.blob)
                ((Blob *)frame.blob)->in_use = true;
        }
    }
    free_garbage();
}

void lifetime_note_retired(const Blob *blob)
{
    store_relaxed(&retired_bytes, retired_bytes + blob->size);
}

void lifetime_reclaim(Thread *self)
{
    static VmOperation cleanup = {.name = "Cleanup", .function = clean_up};
    size_t retired = load_relaxed(&retired_bytes);
    if (!load_relaxed(&continuations_have_yielded) && !load_relaxed(&marking) && retired >= CLEANUP_BYTES)
        vm_operation_post(&cleanup);
    else if (retired >= CODE_SPACE_SIZE / 4)
        heap_collect(self, "Code space");
}

void host_marking_ends(bool (*is_live)(Ref))
{
    marking = false;
    VECTOR_FOR_EACH (blob, &optimized)
        if (!(*blob)->in_use && is_orphaned(*blob, is_live))
            tiers_retire(*blob);
    free_garbage();
    /* Or a compiler that is never idle would keep them all. */
    if (!compiler_may_read_unloaded())
        realms_free_unlinked();
    if (any_realm_is_dead()) {
        tiers_unload_epoch++;
        compile_queue_forget_dead_classes();
        sweep_baseline_code();
    }
    realms_unload(compiler_is_busy());
    if (!compiler_is_busy())
        symbols_collect();
}
