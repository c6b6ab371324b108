/* blob.h: a piece of compiled code, with what the runtime must know about its frames.
 *
 * A blob is never patched while it is in use: calls go through Method.entry. When one of its assumptions
 * fails, the world is stopped and every return address in it is overwritten with a call that deoptimises.
 * So no stack is searched, and frames in suspended continuations are caught too.
 *
 * B1  Return addresses of sites are at least PATCH_SIZE bytes apart, and as far from the end of the code. */
#ifndef WEFT_BLOB_H
#define WEFT_BLOB_H
#include "interp/frame.h"
#include "jit/profile.h"

enum { PATCH_SIZE = 5 };

/* Where optimised code keeps a value: a kind and an index. */
typedef u16 Location;

typedef enum LocationKind {
    IN_FRAME,    /* that slot, counting up from the stack pointer; all 64 bits are valid */
    IN_REGISTER, /* that saved register: general ones by number, then xmm0 to xmm15 */
    IN_CONSTANT, /* from blob_add_constant or blob_add_object */
    IN_VIRTUAL,  /* the site's nth VirtualObject */
} LocationKind;

enum { LOCATION_INDEX_BITS = 14, MAX_LOCATION_INDEX = (1 << LOCATION_INDEX_BITS) - 1 };

static inline Location location(LocationKind kind, u32 index)
{
    return (Location)(kind << LOCATION_INDEX_BITS | index);
}

/* One live value. Only the low 32 bits of a narrow one count. */
typedef struct Binding {
    /* In a Scope: a local, an operand after the locals, or ELIDED_LOCK for each entry of a monitor that
     * compiled code did not really make. In a VirtualObject: the offset of a field or element. */
    u16 target;
    Location location;
    u8 type; /* BasicType: for a field or element, its own */
    u8 padding;
} Binding;

enum { ELIDED_LOCK = UINT16_MAX };

/* The state of one activation, from which an interpreted frame is rebuilt. Unbound slots become zero. An
 * activation that has a callee is at its invoke instruction, and needs only what lies below the arguments. */
typedef struct Scope {
    u32 caller; /* its offset in the data; 0 for the outermost */
    LowPointer code;
    u16 insn, binding_count;
    Binding bindings[];
} Scope;

/* An object whose allocation was removed. Unbound fields are zero.
 *
 * A negative length marks the result of a valueOf method. Its first binding is then the library's array of
 * cached boxes, of which the first holds length + 1. */
typedef struct VirtualObject {
    LowPointer cls;
    i32 length; /* of an array */
    u32 binding_count;
    const Binding *bindings;
} VirtualObject;

/* A return address in a blob. */
typedef struct Site {
    u32 return_offset;
    /* The offset of a landing pad, or 0. It is entered with the exception in the result register and no
     * other register live, and goes to a handler or calls gate `throw`. Without one, the frame is popped if
     * no handler of any of its activations covers the site, and is otherwise deoptimised. */
    u32 landing;
    u32 scope;   /* from blob_add_scope; for baseline code, the instruction */
    u32 details; /* offset of the live references and the virtual objects */
    /* How the innermost activation goes on if it is deoptimised. PAUSE_IN_CALL: it takes the result and runs
     * the next instruction. PAUSE_BEFORE: it drops any result and runs this one. PAUSE_THROWING: the call
     * never returns. */
    u8 pause;
    u8 trap; /* TrapReason, for a call of gate `trap` */
    /* There is no call: the instruction that begins one byte earlier faults on null, and the signal's handler
     * makes it seem to have called gate `trap`. B1 does not apply, since nothing returns here. */
    bool faults;
} Site;

typedef enum BlobKind { BLOB_BASELINE, BLOB_OPTIMIZED } BlobKind;

enum { NO_LOOP = UINT32_MAX };

/* An instruction at which a frame may move into baseline code: the first, a loop or a handler. */
typedef struct BlobEntry {
    u32 insn, offset;
} BlobEntry;

/* All that baseline code needs of a Site. */
typedef struct BaselineSite {
    u32 return_offset;
    u32 insn : 30, pause : 2;
} BaselineSite;

typedef struct Blob {
    u8 *start; /* its entry */
    u32 size;
    u32 frame_slots; /* without the return address */
    Code *code;
    u32 loop; /* the instruction at which it takes over a baseline frame, or NO_LOOP */
    u32 site_count, entry_count;
    u8 kind; /* BlobKind */

    /* Guarded by the code lock, or by stopping the world. */
    bool retired; /* no new frame can enter it */
    bool patched; /* no frame can return into it */
    bool in_use;  /* the current marking has found a frame of it */

    /* Sorted. They follow the Blob in its allocation. */
    const void *sites; /* Site or BaselineSite */
    const BlobEntry *entries;
    struct BlobTables *tables; /* optimised code only */
} Blob;

typedef struct BlobTables {
    Blob *next_loop_entry;
    u32 number; /* of the compilation */
    u32 object_count, constant_object_count, assumption_count, realm_count;
    Ref **objects; /* which the collector updates: those among the constants, then those in the code */
    const void **assumptions;
    Realm **realms; /* not permanent, whose metadata it names */
    Slot *constants;
    const u8 *data; /* scopes and details */
    /* Where each stretch of the code comes from: its distance from the last, its scope in units of 4 bytes,
     * and its instruction, which overrides the scope's. Each has 7 bits to a byte, lowest first. */
    const u8 *places, *places_end;
} BlobTables;

/* What Site.details leads to. */
typedef struct SiteDetails {
    u16 reference_count, virtual_count;
    u32 virtuals; /* offset of the StoredVirtuals, one after another */
    Location references[];
} SiteDetails;

typedef struct StoredVirtual {
    LowPointer cls;
    i32 length;
    u32 binding_count;
    Binding bindings[];
} StoredVirtual;

static inline const Scope *site_scope(const Blob *blob, const Site *site)
{
    return (const Scope *)(blob->tables->data + site->scope);
}

static inline const SiteDetails *site_details(const Blob *blob, const Site *site)
{
    return (const SiteDetails *)(blob->tables->data + site->details);
}

static inline const Scope *scope_caller(const Blob *blob, const Scope *scope)
{
    return scope->caller ? (const Scope *)(blob->tables->data + scope->caller) : NULL;
}

static inline size_t stored_virtual_size(u32 binding_count)
{
    return ALIGN_UP(sizeof(StoredVirtual) + binding_count * sizeof(Binding), sizeof(u32));
}

/* Patching may have overwritten the objects in the code, which never runs again. */
static inline u32 blob_object_count(const Blob *blob)
{
    return blob->patched ? blob->tables->constant_object_count : blob->tables->object_count;
}

/* The address at which baseline code runs that instruction, or 0. */
LowPointer blob_entry_at(const Blob *blob, u32 insn);
/* Fills in what a frame would be if it were paused at any address of the blob, but for `sp` and `site`. In
 * baseline code that is rough. False in a stub that has been called from the blob, and has no frame. */
bool blob_describe_address(const Blob *blob, uintptr_t address, Frame *frame);
/* Of optimised code; NULL if there is none. */
const Site *blob_site_at(const Blob *blob, u32 return_offset);
/* The value that a paused optimised frame keeps at a location that is not IN_VIRTUAL. */
Slot *frame_location(const Frame *frame, Location location);

/* Gathers a blob's tables while its code is assembled. Start from all zeros, with the first four set. */
typedef struct BlobBuilder {
    BlobKind kind;
    Code *code;
    u32 loop;
    u32 frame_slots;
    u32 number;

    VECTOR(Site) sites;
    VECTOR(BlobEntry) entries;
    VECTOR(u8) data, places;
    u32 last_place_offset;
    VECTOR(Slot) constants;
    VECTOR(struct PendingObject {
        Handle *object;
        u32 offset;
        bool constant;
    })
    objects;
    VECTOR(struct Assumption {
        const void *subject;
        bool (*holds)(const void *, const void *);
        const void *argument;
    })
    assumptions;
    VECTOR(Realm *) realms;
    VECTOR(u32) records; /* a hash table of offsets in `data`, each + 1 */
} BlobBuilder;

/* None of these touches the heap. Handles stay the caller's, and must live until the blob is installed. */
enum { NO_SCOPE = UINT32_MAX };
/* Equal scopes are stored once. */
u32 blob_add_scope(BlobBuilder *builder, u32 caller, Code *code, u32 insn, const Binding *bindings,
                   u32 count);
/* The value for Site.details. `references` are all the frame slots and registers that hold a live Ref. */
u32 blob_add_details(BlobBuilder *builder, const Location *references, u32 reference_count,
                     const VirtualObject *virtuals, u32 virtual_count);
/* In the order of the code. A scope of 0 begins a stub that has no frame. */
void blob_add_place(BlobBuilder *builder, u32 offset, u32 scope, u32 insn);
/* In any order. */
void blob_add_site(BlobBuilder *builder, Site site);
/* Indices for IN_CONSTANT. */
u32 blob_add_constant(BlobBuilder *builder, Slot value);
u32 blob_add_object(BlobBuilder *builder, Handle *object);
/* The four bytes of code at `offset` are the object's Ref. */
void blob_embed_object(BlobBuilder *builder, u32 offset, Handle *object);
/* See link/engine.h. `holds(subject, argument)` is asked again on installation, ACTIVE and under the lock. */
void blob_assume(BlobBuilder *builder, const void *subject, bool (*holds)(const void *, const void *),
                 const void *argument);
/* The code names this class or one of its members. blob_add_scope does so for its own. */
void blob_use_class(BlobBuilder *builder, const Class *cls);
void blob_builder_free(BlobBuilder *builder);

/* Machine code that does not yet have an address. */
typedef struct MachineCode {
    u8 *bytes;
    u32 size, capacity;
    VECTOR(u32) calls; /* offsets of 32-bit absolute addresses, to be made relative to their own end */
} MachineCode;

/* Leaf, ACTIVE. Copies the code to a 64-byte boundary in the code space. NULL if that is full. */
Blob *blob_new(const BlobBuilder *builder, const MachineCode *machine_code);
#endif
