/* class.h: a loaded class, array class or primitive type. */
#ifndef WEFT_CLASS_H
#define WEFT_CLASS_H
#include "classfile/class_file.h"

typedef enum ClassState {
    CLASS_LOADED,
    CLASS_LINKED,
    CLASS_INITIALIZING,
    CLASS_ERRONEOUS,
    CLASS_INITIALIZED, /* array classes and primitive types start here */
} ClassState;

/* What the collector must know of an object beyond its class's reference fields. */
typedef enum Shape {
    SHAPE_PLAIN,
    SHAPE_PRIMITIVE_ARRAY,
    SHAPE_OBJECT_ARRAY,
    SHAPE_MIRROR,      /* a java.lang.Class: the static fields of the class it stands for follow its own */
    SHAPE_LOADER,      /* a ClassLoader: keeps its realm alive */
    SHAPE_STACK_CHUNK, /* a StackChunk: suspended frames follow its fields */
    SHAPE_SOFT_REFERENCE,
    SHAPE_WEAK_REFERENCE,
    SHAPE_FINAL_REFERENCE,
    SHAPE_PHANTOM_REFERENCE,
} Shape;

/* Adjacent reference fields. */
typedef struct RefRun {
    u32 offset, count;
} RefRun;

/* Note [Lookup cache]. Each class has one small hash table for both questions that single inheritance
 * cannot answer with an index: the key is an interface method and the answer the method that it selects,
 * or the key is a type outside the display and the answer 1 or 0 for "is a subtype". It is filled on
 * demand, so linking builds no interface tables. Entries are written whole and never changed. A larger
 * table is published before its mask, and readers load the mask first, so no index is out of range. */
typedef union LookupEntry {
    struct {
        LowPointer key;
        u32 answer;
    };
    u64 bits;
} LookupEntry;

#define LOOKUP_MULTIPLIER 0x9E3779B1u
enum { LOOKUP_SHIFT = 16 };

/* The byte offset of a key's home is this, masked. */
static inline u32 lookup_hash(LowPointer key)
{
    return key * LOOKUP_MULTIPLIER >> LOOKUP_SHIFT << 3;
}

enum { DISPLAY_SIZE = 8, NOT_IN_DISPLAY = 0xFF };

struct Class {
    /* Immutable once the class is published, but for the lookup cache and `state`. */
    u32 instance_size; /* bytes, a multiple of 8; for an array, the offset of element 0 */
    u8 shape;          /* Shape */
    u8 element_shift;  /* arrays: log2 of an element's size */
    u8 state;          /* ClassState; written with release ordering */
    /* This class is display[depth] of all its subtypes. Interfaces, deep classes and arrays of either
     * are NOT_IN_DISPLAY. */
    u8 depth;
    u32 lookup_mask;   /* (entries - 1) * 8; see Note [Lookup cache] */
    LowPointer lookup; /* LookupEntry[]; never null */
    Ref mirror;
    LowPointer component; /* arrays: the Class of an element, primitive or not */
    u32 ref_run_count, static_ref_count;
    const RefRun *ref_runs; /* inherited ones included; without Reference.referent and .discovered */
    Realm *realm;
    LowPointer display[DISPLAY_SIZE];

    /* Static fields follow the mirror's own fields, references first. */
    u32 mirror_size;
    u32 gaps[3];        /* offsets of 1, 2 and 4 bytes of an instance that a subclass may fill, or 0 */
    u16 access;         /* the class file's flags */
    u8 type;            /* BasicType: TYPE_OBJECT unless this is a primitive type */
    bool has_finalizer; /* instances are registered when Object.<init> returns */
    u8 event_state;     /* see link/event_class.h; changed atomically */
    bool hidden : 1;
    bool cloneable : 1;
    bool record : 1;
    bool trusted : 1;   /* the boot loader's, or from the module image: not verified by default */
    bool generated : 1; /* written by the VM: never verified */
    Symbol *name;       /* java/lang/String, [I, int; a hidden class's ends in +0x and an address */
    ClassFile *file;    /* NULL for arrays and primitives */
    Class *super;       /* Object for interfaces and arrays */
    u32 interface_count, all_interface_count;
    Class **interfaces;     /* direct */
    Class **all_interfaces; /* direct and inherited, each once and after its own */
    struct Loader *loader;  /* the defining loader; never NULL */
    struct Package *package;
    Class *next_in_realm;

    /* Written once, with release ordering. */
    Class *array_class;
    Class *nest_host;
    const char *nest_error;

    /* Guarded by the hierarchy lock. Interfaces and arrays are in no list. */
    Class *first_subclass, *next_sibling;

    u32 serial; /* 0 until Flight Recorder gives it one */
    u32 vtable_length;
    LowPointer vtable[]; /* Method; arrays and interfaces have Object's */
};

static inline bool class_is_interface(const Class *cls)
{
    return cls->access & ACC_INTERFACE;
}

static inline bool class_is_array(const Class *cls)
{
    return cls->component != 0;
}

static inline bool class_is_primitive(const Class *cls)
{
    return cls->type != TYPE_OBJECT;
}

static inline Class *class_component(const Class *cls)
{
    return low_address(cls->component);
}

static inline bool class_is_initialized(const Class *cls)
{
    return load_acquire(&cls->state) == CLASS_INITIALIZED;
}

/* See Note [Lookup cache]. Any thread may call these; they take only leaf locks. */
bool class_lookup_find(const Class *cls, const void *key, u32 *answer);
void class_lookup_add(Class *cls, const void *key, u32 answer);
bool class_is_subtype_slow(Class *cls, const Class *super);
/* What Class.lookup starts as, with a mask of 0: an empty table that all classes share. */
LowPointer class_empty_lookup(void);
/* With the world stopped, before the realms that are neither marked nor permanent are freed: drops their
 * classes from the caches of the others, since their addresses will be used again. */
void class_lookup_purge(void);

/* Whether a value of type `cls` may be assigned to `super`. */
static inline bool class_is_subtype(Class *cls, const Class *super)
{
    if (cls == super)
        return true;
    if (LIKELY(super->depth != NOT_IN_DISPLAY))
        return cls->display[super->depth] == low_pointer(super);
    return class_is_subtype_slow(cls, super);
}

/* Declared by the class itself; NULL if it has none. Injected fields are not found. */
Method *class_declared_method(const Class *cls, const Symbol *name, const Symbol *descriptor);
Field *class_declared_field(const Class *cls, const Symbol *name, const Symbol *descriptor);

/* Text for messages, in one of 8 buffers of this thread that are used in turn. */
const char *class_external_name(const Class *cls);      /* as Class.getName: java.lang.String, [I */
const char *class_source_name(const Class *cls);        /* as Class.getTypeName: int[] */
const char *method_external_name(const Method *method); /* void java.lang.Object.wait(long, int) */
const char *descriptor_source_name(const char *type);   /* of the field descriptor, or V, that starts there */
const char *symbol_external_name(const Symbol *name);   /* with dots for slashes */
/* As method_external_name, for a method that may not exist. */
const char *signature_external_name(const Class *holder, const Symbol *name, const Symbol *descriptor);
/* Bracket code that may run while its caller holds such a text, and that asks for any number itself. */
void *name_buffers_set_aside(void);
void name_buffers_restore(void *buffers);
#endif
