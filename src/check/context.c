#include "check/context.h"

#include "base/map.h"
#include "base/os.h"

#include <sys/mman.h>

enum {
    MAX_NODES = 1 << NODE_BITS,
    /* A chain that reaches the first length starts again from its newest frames. Those are fewer once the
     * tree is half full, and the last eighth is kept for places that have no context at all yet. */
    LONGEST_CHAIN = 32,
    KEPT_FRAMES = 16,
    CROWDED_CHAIN = 8,
    CROWDED_KEPT_FRAMES = 4,
};

u64 *context_cache;

static Mutex lock = {.rank = RANK_LEAF};
static ContextNode *nodes;
static u32 node_count = 1;
static Map edges; /* from a parent, kind and label to the node + 1 */

void context_init(void)
{
    /* One huge page, if the system has any. */
    size_t size = sizeof(u64) << CONTEXT_CACHE_BITS;
    context_cache = (u64 *)ALIGN_UP((uintptr_t)low_space_allocate(2 * size), size);
    madvise(context_cache, size, MADV_HUGEPAGE);
    nodes = os_reserve(MAX_NODES * sizeof(ContextNode));
    VM_REQUIRE(nodes, "no memory for the race detector's stacks");
}

const ContextNode *context_node(NodeId node)
{
    return &nodes[node];
}

static NodeId child(NodeId parent, LabelKind kind, u32 label);

static NodeId newest_frames(NodeId node, u32 count)
{
    return node && count
               ? child(newest_frames(nodes[node].parent, count - 1), nodes[node].kind, nodes[node].label)
               : 0;
}

/* The frame that a recursive call returns to, or 0. That a method of the JDK is active twice is no recursion
 * if the application's code lies between. */
static NodeId earlier_activation(NodeId node, const Site *site)
{
    for (; node && nodes[node].kind == LABEL_SITE; node = nodes[node].parent) {
        const Site *active = low_address(nodes[node].label);
        if (active == site)
            return node;
        if (!site->source->application && active->source->application)
            break;
    }
    return 0;
}

static NodeId new_child(NodeId parent, LabelKind kind, u32 label)
{
    if (kind == LABEL_SITE) {
        NodeId earlier = earlier_activation(parent, low_address(label));
        if (earlier)
            return earlier;
        bool crowded = node_count > MAX_NODES / 2;
        if (nodes[parent].depth >= (crowded ? CROWDED_CHAIN : LONGEST_CHAIN))
            return child(newest_frames(parent, crowded ? CROWDED_KEPT_FRAMES : KEPT_FRAMES), kind, label);
    }
    if (parent && node_count > MAX_NODES / 8 * 7)
        return kind == LABEL_SITE ? child(0, kind, label) : parent;
    if (node_count == MAX_NODES)
        return 0;
    nodes[node_count] = (ContextNode){parent, label, kind, (u8)MIN(nodes[parent].depth + 1, UINT8_MAX)};
    return node_count++;
}

static NodeId child(NodeId parent, LabelKind kind, u32 label)
{
    const void *key = (const void *)((u64)label << 32 | (u64)kind << NODE_BITS | parent);
    uintptr_t known = (uintptr_t)map_get(&edges, key);
    if (known)
        return (NodeId)known - 1;
    NodeId node = new_child(parent, kind, label);
    if (edges.count < 2 * MAX_NODES)
        map_put(&edges, key, (void *)((uintptr_t)node + 1));
    return node;
}

NodeId context_child(NodeId parent, LabelKind kind, u32 label)
{
    mutex_lock(&lock);
    NodeId node = child(parent, kind, label);
    mutex_unlock(&lock);
    return node;
}

void context_remember(u64 hash, u32 context)
{
    store_release(&context_cache[hash >> (64 - CONTEXT_CACHE_BITS)], hash << CONTEXT_CACHE_BITS | context);
}

u32 probe_extend_context(u32 context, const Site *site)
{
    u64 hash = context_hash(context, low_pointer(site));
    u32 extended;
    if (context_find(hash, &extended))
        return extended;
    extended = context;
    if (site && context_is_checked(context))
        extended = context_child(node_of(context), LABEL_SITE, low_pointer(site)) << MODE_BITS |
                   (context & MODE_MASK);
    context_remember(hash, extended);
    return extended;
}
