/* descriptor.h: Java's basic types, and reading descriptors that are known to be well formed. */
#ifndef WEFT_DESCRIPTOR_H
#define WEFT_DESCRIPTOR_H
#include "classfile/symbol.h"

/* TYPE(name, descriptor letter, Java keyword, log2 of its size in the heap, JVM slots).
 * The primitives are numbered as `newarray` numbers them. */
#define PRIMITIVE_TYPES(TYPE)           \
    TYPE(BOOLEAN, 'Z', "boolean", 0, 1) \
    TYPE(CHAR, 'C', "char", 1, 1)       \
    TYPE(FLOAT, 'F', "float", 2, 1)     \
    TYPE(DOUBLE, 'D', "double", 3, 2)   \
    TYPE(BYTE, 'B', "byte", 0, 1)       \
    TYPE(SHORT, 'S', "short", 1, 1)     \
    TYPE(INT, 'I', "int", 2, 1)         \
    TYPE(LONG, 'J', "long", 3, 2)
#define BASIC_TYPES(TYPE) \
    PRIMITIVE_TYPES(TYPE) TYPE(OBJECT, 'L', "object", 2, 1) TYPE(VOID, 'V', "void", 0, 0)

typedef enum BasicType {
    TYPE_NONE = 3,
#define TYPE(name, letter, keyword, shift, slots) TYPE_##name,
    BASIC_TYPES(TYPE)
#undef TYPE
        TYPE_COUNT
} BasicType;

enum { MAX_ARRAY_DIMENSIONS = 255 };

typedef struct TypeFacts {
    char letter;
    u8 shift, slots;
    const char *keyword;
} TypeFacts;

extern const TypeFacts type_facts[TYPE_COUNT];

static inline bool type_is_floating(BasicType type)
{
    return type == TYPE_FLOAT || type == TYPE_DOUBLE;
}

/* The type whose descriptor starts with `letter`. Arrays are TYPE_OBJECT. */
BasicType type_of_letter(char letter);
/* The end of the field descriptor that starts at `type`. Parameters are read as:
 *     for (const char *type = descriptor->text + 1; *type != ')'; type = descriptor_next(type)) */
const char *descriptor_next(const char *type);
/* Where a method descriptor's result begins. */
const char *descriptor_result(const Symbol *descriptor);
/* JVM slots of a method descriptor's parameters, without the receiver. */
u32 descriptor_parameter_slots(const Symbol *descriptor);
#endif
