/* context.h: calling contexts, which are how an earlier access keeps its stack however long ago it was.
 *
 * Every checked call extends its caller's context by one Site, and a context is a node of one shared tree.
 * So a stack is 21 bits of a shadow word. A recursive call returns to the node that it already has, and a
 * long chain is cut to its newest frames, so the tree grows with the program and not with the run.
 *
 * Rejected: a trace of recent events to replay, which loses the stack when it is needed most. */
#ifndef WEFT_CONTEXT_H
#define WEFT_CONTEXT_H
#include "check/site.h"

/* The low bits of a context say what its code is to the detector. jdk/race_policy.def sets them. */
typedef enum ContextMode {
    MODE_MUTED = 1,                       /* the VM's plumbing, whose synchronisation would hide real races */
    MODE_CHECKED = 1 << MODE_CHECKED_BIT, /* the application, or a JDK object that it uses directly */
    MODE_CONCURRENT = 4, /* java.util.concurrent, whose plain references release and acquire */
    MODE_LINKING = 1 << MODE_LINKING_BIT, /* a bootstrap method, whose results the VM publishes */
    MODE_MASK = 15,
} ContextMode;

enum { NODE_BITS = CONTEXT_BITS - MODE_BITS };

/* Node 0 is the root. A node stands for a Site, or else notes a lock or a list of locks. */
typedef u32 NodeId;

typedef enum LabelKind { LABEL_SITE, LABEL_LOCK_CLASS, LABEL_LOCKS } LabelKind;

typedef struct ContextNode {
    NodeId parent;
    u32 label; /* a Site; the Symbol of a lock's class, after the Site that took it; a node of those */
    u8 kind;   /* LabelKind */
    u8 depth;
} ContextNode;

void context_init(void);
NodeId context_child(NodeId parent, LabelKind kind, u32 label);
const ContextNode *context_node(NodeId node);

static inline NodeId node_of(u32 context)
{
    return context >> MODE_BITS;
}

static inline bool context_is_checked(u32 context)
{
    return (context & (MODE_CHECKED | MODE_LINKING)) == MODE_CHECKED;
}

/* That of the newest frame; NULL if there is none. */
static inline const Site *context_site(u32 context)
{
    return low_address(context_node(node_of(context))->label);
}

/* Note [Context cache]. */
static inline bool context_find(u64 hash, u32 *context)
{
    u64 found = load_acquire(&context_cache[hash >> (64 - CONTEXT_CACHE_BITS)]) ^ hash << CONTEXT_CACHE_BITS;
    *context = (u32)found;
    return found < (u64)1 << CONTEXT_BITS;
}

void context_remember(u64 hash, u32 context);

/* The context of an access also lists the locks that are held. It is cached under a hash to which this salt
 * is added: one for the list with one more lock. Its lowest bit sets it apart from any context_hash. */
static inline u64 lock_salt(u64 outer, const Site *site, const Symbol *class_name)
{
    enum { MARK = 1 << (CONTEXT_BITS - CONTEXT_CACHE_BITS) };
    u64 hash = (outer ^ outer >> 32 ^ (u64)low_pointer(site) << 32 ^ low_pointer(class_name)) * GOLDEN_RATIO;
    return ((hash ^ hash >> 32) * GOLDEN_RATIO & -(u64)MARK) | MARK;
}
#endif
