/* attributes.h: the attributes that the VM recognises, and walking a checked list of them. */
#ifndef WEFT_ATTRIBUTES_H
#define WEFT_ATTRIBUTES_H
#include "classfile/class_file.h"

/* The class file versions that changed a rule. */
enum {
    VERSION_OLDEST = 45,
    VERSION_1_4 = 48,
    VERSION_5 = 49,
    VERSION_6 = 50,
    VERSION_7 = 51,
    VERSION_8 = 52,
    VERSION_9 = 53,
    VERSION_11 = 55,
    VERSION_12 = 56,
    VERSION_16 = 60,
    VERSION_17 = 61,
    VERSION_NEWEST = 69,
};

/* An entry of a LocalVariableTable: start, length, name, descriptor and slot. */
enum { LOCAL_VARIABLE_SIZE = 10 };

/* What a list of attributes belongs to. */
typedef enum Place {
    ON_CLASS = 1,
    ON_FIELD = 2,
    ON_METHOD = 4,
    ON_CODE = 8,
    ON_COMPONENT = 16,
    ON_CLASS_OR_MEMBER = ON_CLASS | ON_FIELD | ON_METHOD,
    ON_DECLARATION = ON_CLASS_OR_MEMBER | ON_COMPONENT,
} Place;

/* ATTRIBUTE(name, first version, places, whether a place may have several), the commonest first. In an older
 * file or another place, an attribute means nothing and is not checked. */
#define ATTRIBUTES(ATTRIBUTE)                                                    \
    ATTRIBUTE(Code, VERSION_OLDEST, ON_METHOD, false)                            \
    ATTRIBUTE(LineNumberTable, VERSION_OLDEST, ON_CODE, true)                    \
    ATTRIBUTE(LocalVariableTable, VERSION_OLDEST, ON_CODE, true)                 \
    ATTRIBUTE(StackMapTable, VERSION_6, ON_CODE, false)                          \
    ATTRIBUTE(Signature, VERSION_5, ON_DECLARATION, false)                       \
    ATTRIBUTE(LocalVariableTypeTable, VERSION_5, ON_CODE, true)                  \
    ATTRIBUTE(Exceptions, VERSION_OLDEST, ON_METHOD, false)                      \
    ATTRIBUTE(RuntimeVisibleAnnotations, VERSION_5, ON_DECLARATION, false)       \
    ATTRIBUTE(ConstantValue, VERSION_OLDEST, ON_FIELD, false)                    \
    ATTRIBUTE(SourceFile, VERSION_OLDEST, ON_CLASS, false)                       \
    ATTRIBUTE(InnerClasses, VERSION_OLDEST, ON_CLASS, false)                     \
    ATTRIBUTE(MethodParameters, VERSION_OLDEST, ON_METHOD, false)                \
    ATTRIBUTE(NestHost, VERSION_11, ON_CLASS, false)                             \
    ATTRIBUTE(NestMembers, VERSION_11, ON_CLASS, false)                          \
    ATTRIBUTE(BootstrapMethods, VERSION_7, ON_CLASS, false)                      \
    ATTRIBUTE(EnclosingMethod, VERSION_5, ON_CLASS, false)                       \
    ATTRIBUTE(Deprecated, VERSION_OLDEST, ON_CLASS_OR_MEMBER, true)              \
    ATTRIBUTE(Synthetic, VERSION_OLDEST, ON_CLASS_OR_MEMBER, true)               \
    ATTRIBUTE(Record, VERSION_16, ON_CLASS, false)                               \
    ATTRIBUTE(PermittedSubclasses, VERSION_17, ON_CLASS, false)                  \
    ATTRIBUTE(SourceDebugExtension, VERSION_OLDEST, ON_CLASS, false)             \
    ATTRIBUTE(AnnotationDefault, VERSION_5, ON_METHOD, false)                    \
    ATTRIBUTE(RuntimeInvisibleAnnotations, VERSION_5, ON_DECLARATION, false)     \
    ATTRIBUTE(RuntimeVisibleParameterAnnotations, VERSION_5, ON_METHOD, false)   \
    ATTRIBUTE(RuntimeInvisibleParameterAnnotations, VERSION_5, ON_METHOD, false) \
    ATTRIBUTE(RuntimeVisibleTypeAnnotations, VERSION_5, ON_DECLARATION, false)   \
    ATTRIBUTE(RuntimeInvisibleTypeAnnotations, VERSION_5, ON_DECLARATION, false)

typedef enum AttributeKind {
#define ATTRIBUTE(name, since, places, repeatable) ATTRIBUTE_##name,
    ATTRIBUTES(ATTRIBUTE)
#undef ATTRIBUTE
        ATTRIBUTE_UNKNOWN
} AttributeKind;

typedef struct AttributeFacts {
    char name[37];
    u8 name_length, since, places;
    bool repeatable;
} AttributeFacts;

/* The unknown attribute has no place. */
extern const AttributeFacts attribute_facts[ATTRIBUTE_UNKNOWN + 1];

AttributeKind attribute_kind(Bytes name);

/* For the attributes that may be repeated:
 *     for (AttributeWalk walk = attribute_walk(file, offset); attribute_next(&walk, "Name");) */
typedef struct AttributeWalk {
    const ClassFile *file;
    u32 remaining;
    Bytes body; /* of the one just found */
} AttributeWalk;

static inline AttributeWalk attribute_walk(const ClassFile *file, u32 attributes)
{
    const u8 *count = file->bytes + attributes;
    return (AttributeWalk){file, attributes ? read_u16(count) : 0, {count, 2}};
}

bool attribute_next(AttributeWalk *walk, const char *name);
#endif
