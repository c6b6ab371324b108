#include "heap/root_set.h"

#include "heap/host.h"
#include "heap/references.h"
#include "heap/region.h"

/* Handles come in aligned blocks, so that a handle finds its block by masking its own address. */
enum { HANDLE_BLOCK_SIZE = 512, BLOCK_HANDLES = HANDLE_BLOCK_SIZE / sizeof(Handle) - 1 };

typedef struct HandleBlock {
    bool weak;
    bool recent; /* see Note [Recent handles] */
    Handle handles[BLOCK_HANDLES];
} HandleBlock;

_Static_assert(sizeof(HandleBlock) == HANDLE_BLOCK_SIZE, "a block fills its alignment");

/* Note [Recent handles]. There may be millions of handles, two for each virtual thread at a monitor, so
 * pauses look only at the strong ones in recent blocks. The collector's thread reads the others, once for a
 * marking and once for the candidates. A block is recent if it may refer to an object that a young collection
 * could move, or has been written since the last pause while that thread was at work. */
typedef VECTOR(HandleBlock *) HandleBlocks;

typedef struct HandlePool {
    HandleBlocks blocks, recent;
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

static HandlePool *pool_of(const HandleBlock *block)
{
    return block->weak ? &weak_handles : &strong_handles;
}

static bool may_move(Ref ref)
{
    return region_kind(ref) >= REGION_CANDIDATE;
}

static void make_recent(HandleBlock *block)
{
    if (load_relaxed(&block->recent) || exchange(&block->recent, true))
        return;
    mutex_lock(&roots_lock);
    vector_push(&pool_of(block)->recent, block);
    mutex_unlock(&roots_lock);
}

void handle_set(Handle *handle, Object *object)
{
    Ref ref = encode(object);
    store_release(&handle->ref, ref);
    if (ref && (may_move(ref) || load_relaxed(&heap_is_read_concurrently)))
        make_recent(block_of(handle));
}

void handle_free(Handle *handle)
{
    store_relaxed(&handle->ref, 0);
    mutex_lock(&roots_lock);
    vector_push(&pool_of(block_of(handle))->unused, handle);
    mutex_unlock(&roots_lock);
}

bool handle_is_weak(const Handle *handle)
{
    return block_of(handle)->weak;
}

static void visit_block(HandleBlock *block, RootVisitor *visitor)
{
    for (Handle *handle = block->handles; handle < block->handles + BLOCK_HANDLES; handle++)
        if (load_relaxed(&handle->ref))
            visitor->visit(visitor, &handle->ref);
}

static void visit_pool(HandlePool *pool, RootVisitor *visitor, bool recent_only)
{
    const HandleBlocks *blocks = recent_only ? &pool->recent : &pool->blocks;
    VECTOR_FOR_EACH (block, blocks)
        visit_block(*block, visitor);
}

void roots_visit_handles(RootVisitor *visitor, bool recent_only)
{
    visit_pool(&strong_handles, visitor, recent_only);
    references_visit_pending(visitor);
}

u32 roots_handle_block_count(void)
{
    return strong_handles.blocks.count;
}

static HandleBlock *strong_block(u32 index)
{
    mutex_lock(&roots_lock);
    HandleBlock *block = strong_handles.blocks.items[index];
    mutex_unlock(&roots_lock);
    return block;
}

void roots_visit_handle_block(u32 index, RootVisitor *visitor)
{
    visit_block(strong_block(index), visitor);
}

static bool refers_to_movable(const HandleBlock *block)
{
    for (u32 i = 0; i < BLOCK_HANDLES; i++)
        if (may_move(load_relaxed(&block->handles[i].ref)))
            return true;
    return false;
}

void roots_search_handle_block(u32 index)
{
    HandleBlock *block = strong_block(index);
    if (refers_to_movable(block))
        make_recent(block);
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

void roots_visit_global(RootVisitor *visitor, RootScope scope)
{
    roots_visit_handles(visitor, scope != ROOTS_ALL);
    roots_visit_realms(visitor, scope == ROOTS_OF_YOUNG);
    host_visit_code(visitor, scope == ROOTS_OF_YOUNG);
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
    u32 still_recent = 0;
    VECTOR_FOR_EACH (block, &pool->recent) {
        (*block)->recent = refers_to_movable(*block);
        if ((*block)->recent)
            pool->recent.items[still_recent++] = *block;
    }
    pool->recent.count = still_recent;
}

void roots_forget_old(RootVisitor *marker)
{
    if (marker) {
        visit_pool(&strong_handles, marker, true);
        host_visit_code(marker, true);
    }
    forget_old_blocks(&strong_handles);
    forget_old_blocks(&weak_handles);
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
