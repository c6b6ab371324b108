#include "heap/root_set.h"

#include "heap/host.h"
#include "heap/references.h"
#include "heap/region.h"

/* Handles come in aligned blocks, so that a handle finds its block by masking its own address. */
enum { HANDLE_BLOCK_SIZE = 512, BLOCK_HANDLES = HANDLE_BLOCK_SIZE / sizeof(Handle) - 1 };

typedef struct HandleBlock {
    bool weak;
    bool young; /* some handle may refer to a young object */
    Handle handles[BLOCK_HANDLES];
} HandleBlock;

_Static_assert(sizeof(HandleBlock) == HANDLE_BLOCK_SIZE, "a block fills its alignment");

typedef struct HandlePool {
    VECTOR(HandleBlock *) blocks;
    VECTOR(Handle *) unused;
} HandlePool;

typedef struct KeptRoot {
    Realm *realm;
    Ref *root;
} KeptRoot;

static Mutex roots_lock = {.rank = RANK_ROOTS};
static HandlePool strong_handles, weak_handles;
/* Realms' roots that refer to young objects, or that were added while the collector's thread was at work. */
static VECTOR(KeptRoot) recent_roots;

bool heap_is_young(Ref ref)
{
    return region_kind(ref) >= REGION_YOUNG;
}

Object *heap_keep(Realm *realm, Ref *root, Object *object)
{
    Ref ref = encode(object);
    if (ref && compare_and_set(root, 0, ref)) {
        mutex_lock(&realm->lock);
        vector_push(&realm->roots, root);
        mutex_unlock(&realm->lock);
        if (heap_is_young(ref) || load_relaxed(&heap_is_read_concurrently)) {
            mutex_lock(&roots_lock);
            vector_push(&recent_roots, (KeptRoot){realm, root});
            mutex_unlock(&roots_lock);
        }
    }
    return decode(load_acquire(root));
}

static HandleBlock *block_of(const Handle *handle)
{
    return (HandleBlock *)ALIGN_DOWN((uintptr_t)handle, HANDLE_BLOCK_SIZE);
}

static void grow_pool(HandlePool *pool)
{
    HandleBlock *block = aligned_alloc(HANDLE_BLOCK_SIZE, sizeof(HandleBlock));
    VM_REQUIRE(block, "no memory for handles");
    *block = (HandleBlock){.weak = pool == &weak_handles};
    vector_push(&pool->blocks, block);
    for (u32 i = BLOCK_HANDLES; i--;)
        vector_push(&pool->unused, &block->handles[i]);
}

static Handle *new_handle_in(HandlePool *pool, Object *object)
{
    mutex_lock(&roots_lock);
    if (!pool->unused.count)
        grow_pool(pool);
    Handle *handle = vector_pop(&pool->unused);
    mutex_unlock(&roots_lock);
    handle_set(handle, object);
    return handle;
}

Handle *handle_new(Object *object)
{
    return new_handle_in(&strong_handles, object);
}

Handle *handle_new_weak(Object *object)
{
    return new_handle_in(&weak_handles, object);
}

void handle_set(Handle *handle, Object *object)
{
    Ref ref = encode(object);
    store_release(&handle->ref, ref);
    if (heap_is_young(ref))
        store_relaxed(&block_of(handle)->young, true);
}

void handle_free(Handle *handle)
{
    store_relaxed(&handle->ref, 0);
    mutex_lock(&roots_lock);
    vector_push(&(handle_is_weak(handle) ? &weak_handles : &strong_handles)->unused, handle);
    mutex_unlock(&roots_lock);
}

bool handle_is_weak(const Handle *handle)
{
    return block_of(handle)->weak;
}

typedef struct PinSearch {
    RefList *pinned;
    RegionKind least_kind;
} PinSearch;

static void pin_object_around(PinSearch *search, uintptr_t address)
{
    if (address - (uintptr_t)heap_base >= region_bytes(region_counts.limit))
        return;
    Ref word = word_of((const void *)address);
    if (region_kinds[region_head(region_of(word))] < search->least_kind)
        return;
    Ref object = object_containing(word);
    if (object)
        vector_push(search->pinned, object);
}

static void pin_ambiguous(void *search, uintptr_t word)
{
    pin_object_around(search, word);
    /* It may be the end of a loop over the object before. */
    if (word % OBJECT_ALIGNMENT == 0)
        pin_object_around(search, word - 1);
}

static int compare_refs(const void *left, const void *right)
{
    Ref a = *(const Ref *)left, b = *(const Ref *)right;
    return (a > b) - (a < b);
}

void roots_find_pinned(RefList *pinned, bool young_only)
{
    PinSearch search = {pinned, young_only ? REGION_YOUNG : REGION_OLD};
    pinned->count = 0;
    for (u32 i = 0; i < host_thread_count(); i++)
        host_visit_ambiguous_roots(host_thread_at(i), pin_ambiguous, &search);
    if (!pinned->count)
        return;
    qsort(pinned->items, pinned->count, sizeof(Ref), compare_refs);
    u32 distinct = 1;
    for (u32 i = 1; i < pinned->count; i++)
        if (pinned->items[i] != pinned->items[distinct - 1])
            pinned->items[distinct++] = pinned->items[i];
    pinned->count = distinct;
}

static void visit_pool(HandlePool *pool, RootVisitor *visitor, bool young_only)
{
    VECTOR_FOR_EACH (block, &pool->blocks) {
        if (young_only && !(*block)->young)
            continue;
        for (Handle *handle = (*block)->handles; handle < (*block)->handles + BLOCK_HANDLES; handle++)
            if (handle->ref)
                visitor->visit(visitor, &handle->ref);
    }
}

void roots_visit_handles(RootVisitor *visitor, bool young_only)
{
    visit_pool(&strong_handles, visitor, young_only);
    references_visit_pending(visitor);
}

void roots_visit_realms(RootVisitor *visitor, bool young_only)
{
    if (young_only) {
        VECTOR_FOR_EACH (kept, &recent_roots)
            visitor->visit(visitor, kept->root);
        return;
    }
    for (Realm *realm = realms; realm; realm = realm->next)
        VECTOR_FOR_EACH (root, &realm->roots)
            visitor->visit(visitor, *root);
}

void roots_visit_global(RootVisitor *visitor, bool young_only)
{
    roots_visit_handles(visitor, young_only);
    roots_visit_realms(visitor, young_only);
    host_visit_code(visitor, young_only);
}

void roots_visit_threads(RootVisitor *visitor)
{
    for (u32 i = 0; i < host_thread_count(); i++)
        host_visit_thread(host_thread_at(i), visitor);
}

typedef struct Sweeper {
    RootVisitor visitor;
    SurvivalTest *survives;
} Sweeper;

static void clear_if_dead(RootVisitor *visitor, Ref *root)
{
    if (!((Sweeper *)visitor)->survives(root))
        *root = 0;
}

void roots_sweep_weak_handles(SurvivalTest *survives, bool young_only)
{
    visit_pool(&weak_handles, &(Sweeper){{.visit = clear_if_dead}, survives}.visitor, young_only);
}

void roots_visit_weak_handles(RootVisitor *visitor)
{
    visit_pool(&weak_handles, visitor, false);
}

static void forget_old_blocks(HandlePool *pool)
{
    VECTOR_FOR_EACH (block, &pool->blocks) {
        if (!(*block)->young)
            continue;
        (*block)->young = false;
        for (u32 i = 0; i < BLOCK_HANDLES; i++)
            (*block)->young |= heap_is_young((*block)->handles[i].ref);
    }
}

void roots_forget_old(RootVisitor *marker)
{
    forget_old_blocks(&strong_handles);
    forget_old_blocks(&weak_handles);
    if (marker)
        host_visit_code(marker, true);
    u32 still_young = 0;
    VECTOR_FOR_EACH (kept, &recent_roots) {
        if (marker) {
            marker->visit_realm(marker, kept->realm);
            marker->visit(marker, kept->root);
        }
        if (heap_is_young(*kept->root))
            recent_roots.items[still_young++] = *kept;
    }
    recent_roots.count = still_young;
}
