/* class_file.h: a parsed class file: its constant pool, fields and methods.
 *
 * The file's bytes stay in memory, and whatever running a program seldom needs (annotations, line numbers,
 * inner classes, signatures) is looked up in them on demand. The parser has checked their format. */
#ifndef WEFT_CLASS_FILE_H
#define WEFT_CLASS_FILE_H
#include "base/low_space.h"
#include "classfile/descriptor.h"
#include "classfile/realm.h"

typedef struct Class Class;

enum AccessFlags {
    ACC_PUBLIC = 0x1,
    ACC_PRIVATE = 0x2,
    ACC_PROTECTED = 0x4,
    ACC_STATIC = 0x8,
    ACC_FINAL = 0x10,
    ACC_SUPER = 0x20,
    ACC_SYNCHRONIZED = 0x20,
    ACC_VOLATILE = 0x40,
    ACC_BRIDGE = 0x40,
    ACC_TRANSIENT = 0x80,
    ACC_VARARGS = 0x80,
    ACC_NATIVE = 0x100,
    ACC_INTERFACE = 0x200,
    ACC_ABSTRACT = 0x400,
    ACC_STRICT = 0x800,
    ACC_SYNTHETIC = 0x1000,
    ACC_ANNOTATION = 0x2000,
    ACC_ENUM = 0x4000,
    ACC_MODULE = 0x8000,
};

typedef enum PoolTag {
    POOL_INVALID = 0, /* entry 0, and the second half of a long or double */
    POOL_UTF8 = 1,
    POOL_INTEGER = 3,
    POOL_FLOAT,
    POOL_LONG,
    POOL_DOUBLE,
    POOL_CLASS,
    POOL_STRING,
    POOL_FIELD,
    POOL_METHOD,
    POOL_INTERFACE_METHOD,
    POOL_NAME_AND_TYPE,
    POOL_METHOD_HANDLE = 15,
    POOL_METHOD_TYPE,
    POOL_DYNAMIC,
    POOL_INVOKE_DYNAMIC,
    POOL_MODULE,
    POOL_PACKAGE,
} PoolTag;

/* The kinds of method handle, JVMS 5.4.3.5. */
typedef enum ReferenceKind {
    REF_GET_FIELD = 1,
    REF_GET_STATIC,
    REF_PUT_FIELD,
    REF_PUT_STATIC,
    REF_INVOKE_VIRTUAL,
    REF_INVOKE_STATIC,
    REF_INVOKE_SPECIAL,
    REF_NEW_INVOKE_SPECIAL,
    REF_INVOKE_INTERFACE,
} ReferenceKind;

typedef struct Bytes {
    const u8 *start;
    u32 length;
} Bytes;

static inline u16 read_u16(const u8 *bytes)
{
    return (u16)(bytes[0] << 8 | bytes[1]);
}

static inline u32 read_u32(const u8 *bytes)
{
    return (u32)read_u16(bytes) << 16 | read_u16(bytes + 2);
}

typedef struct Field {
    Class *holder;
    Symbol *name, *descriptor;
    u32 offset;     /* in the instance, or in the mirror if static */
    u32 attributes; /* offset of their count in the file; 0 for none */
    u16 access;
    u8 type; /* BasicType */
    /* Annotations count only in privileged classes. */
    bool stable : 1;
    bool injected : 1;   /* added by the VM, and invisible to Java */
    u32 contended_group; /* nonzero if @Contended, and the same for fields that may share a cache line */
} Field;

/* What a signature-polymorphic method does. */
typedef enum Polymorphic {
    POLYMORPHIC_NONE,
    POLYMORPHIC_GENERIC, /* invoke, invokeExact and VarHandle's access modes: the library links them */
    POLYMORPHIC_INVOKE_BASIC,
    POLYMORPHIC_LINK_TO_STATIC,
    POLYMORPHIC_LINK_TO_SPECIAL,
    POLYMORPHIC_LINK_TO_VIRTUAL,
    POLYMORPHIC_LINK_TO_INTERFACE,
    POLYMORPHIC_LINK_TO_NATIVE,
} Polymorphic;

enum { NO_VTABLE_INDEX = -1 };

/* A method's identity: what vtables, jmethodIDs and member names point at. Its current version is
 * `file`, `code_attribute` and `code`; a running frame keeps its own through its Code. */
typedef struct Method {
    LowPointer entry; /* machine code that calls it; see interp/frame.h */
    i32 vtable_index;
    struct Code *code; /* NULL until the first call */
    Class *holder;
    Symbol *name, *descriptor;
    struct ClassFile *file;
    struct NativeBinding *native; /* see link/native.h */
    u32 attributes;               /* offset of their count in the file; 0 for none */
    u32 code_attribute;           /* offset of max_stack in the file; 0 if native or abstract */
    Ref resolved_name;            /* see link/member_name.h */
    u16 access;
    u8 argument_slots; /* with the receiver */
    u8 result;         /* BasicType */
    u8 polymorphic;    /* Polymorphic */
    bool overridden;   /* a call that resolves to it may select another; guarded by the hierarchy lock */
    /* From annotations, which count only in privileged classes. `hidden` is set throughout a hidden class. */
    bool caller_sensitive : 1, hidden : 1, lambda_form : 1, force_inline : 1, dont_inline : 1;
    bool intrinsic_candidate : 1, scoped : 1, changes_current_thread : 1, reserved_stack : 1;
} Method;

/* One version of a class. */
typedef struct ClassFile {
    Class *holder;
    const u8 *bytes;
    u32 length;
    u16 major_version, minor_version;
    u16 access;
    u16 this_index, super_index; /* in the pool; super_index is 0 for Object */
    u16 pool_count, interface_count, field_count, method_count;
    bool privileged; /* the VM's annotations count */
    u8 final_writes; /* see link/finals.h */
    bool contended, has_contended_field;
    u32 void_attributes; /* a bit for each AttributeKind of the class that counts as absent */
    u32 interfaces;      /* offset of their pool indices in the file */
    u32 attributes;      /* offset of their count in the file */

    const Bytes *untransformed; /* NULL unless an agent that can retransform has changed it */
    u32 *pool_offsets;          /* of each entry's tag in the file */
    /* What each entry has resolved to, or 0: a LowPointer to its Symbol, or what link/outcome.h says.
     * Written with release ordering. */
    u32 *resolved;
    u32 *bootstrap_offsets;                 /* of each entry of the BootstrapMethods attribute in the file */
    Field *fields;                          /* in the file's order, then those injected */
    Method *methods;                        /* in the file's order */
    u16 *field_index, *method_index;        /* see member_index.h */
    struct AnnotationPool *annotation_pool; /* NULL in a class's first version */
} ClassFile;

/* The constant pool. An index must be in range and of the kind that the function's name says. */
static inline const u8 *pool_entry(const ClassFile *file, u32 index) /* what follows the tag */
{
    return file->bytes + file->pool_offsets[index] + 1;
}
static inline PoolTag pool_tag(const ClassFile *file, u32 index) /* any index: POOL_INVALID if out of range */
{
    u32 offset = index < file->pool_count ? file->pool_offsets[index] : 0;
    return offset ? file->bytes[offset] : POOL_INVALID;
}
Symbol *pool_utf8(const ClassFile *file, u32 index);    /* interned on first use */
Symbol *pool_name(const ClassFile *file, u32 index);    /* the text of a class, string or method type */
u64 pool_number_bits(const ClassFile *file, u32 index); /* zero-extended */
/* For fields, methods, dynamic constants and call sites. The last two have no class. */
u16 pool_member_class_index(const ClassFile *file, u32 index);
Symbol *pool_member_name(const ClassFile *file, u32 index);
Symbol *pool_member_descriptor(const ClassFile *file, u32 index);

/* The indices of those two texts. */
static inline u16 pool_member_name_index(const ClassFile *file, u32 index)
{
    return read_u16(pool_entry(file, read_u16(pool_entry(file, index) + 2)));
}

static inline u16 pool_member_descriptor_index(const ClassFile *file, u32 index)
{
    return read_u16(pool_entry(file, read_u16(pool_entry(file, index) + 2)) + 2);
}

/* The text of a UTF-8 entry, without interning it. It has no terminating zero. */
static inline Bytes pool_bytes(const ClassFile *file, u32 index)
{
    const u8 *entry = pool_entry(file, index);
    return (Bytes){entry + 2, read_u16(entry)};
}

/* The body of the first attribute with that name, among those whose count is at offset `attributes`.
 * Its start is NULL if there is none, or if the file's version is older than the attribute. */
Bytes attribute_find(const ClassFile *file, u32 attributes, const char *name);

/* NULL if the file does not say. */
Symbol *class_file_source_name(const ClassFile *file);

/* A Code attribute. */
typedef struct Bytecode {
    const u8 *start;
    u32 length;
    u16 max_stack, max_locals;
    u16 handler_count;
    const u8 *handlers; /* the exception table, 8 bytes an entry */
    u32 attributes;     /* offset of their count in the file */
} Bytecode;

Bytecode bytecode_at(const ClassFile *file, u32 code_attribute);
/* -1 if the file does not say. */
int bytecode_line(const ClassFile *file, u32 code_attribute, u32 bci);
#endif
