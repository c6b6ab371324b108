#include "jit/opt/stamp.h"

#include "link/loader.h"

#include <string.h>

Kind kind_of_type(BasicType type)
{
    switch (type) {
    case TYPE_LONG: return KIND_LONG;
    case TYPE_FLOAT: return KIND_FLOAT;
    case TYPE_DOUBLE: return KIND_DOUBLE;
    case TYPE_OBJECT: return KIND_REF;
    case TYPE_VOID: return KIND_VOID;
    default: return KIND_INT;
    }
}

BasicType type_of_kind(Kind kind)
{
    static const u8 types[] = {
        [KIND_VOID] = TYPE_VOID,  [KIND_INT] = TYPE_INT,     [KIND_LONG] = TYPE_LONG,
        [KIND_REF] = TYPE_OBJECT, [KIND_FLOAT] = TYPE_FLOAT, [KIND_DOUBLE] = TYPE_DOUBLE,
    };
    return types[kind];
}

static const Class *innermost_element(const Class *cls)
{
    while (class_is_array(cls))
        cls = class_component(cls);
    return cls;
}

bool class_is_final(const Class *cls)
{
    const Class *element = innermost_element(cls);
    return class_is_primitive(element) || element->access & ACC_FINAL;
}

Stamp stamp_of_type(BasicType type)
{
    switch (type) {
    case TYPE_BOOLEAN: return stamp_range(0, 1);
    case TYPE_BYTE: return stamp_range(INT8_MIN, INT8_MAX);
    case TYPE_CHAR: return stamp_range(0, UINT16_MAX);
    case TYPE_SHORT: return stamp_range(INT16_MIN, INT16_MAX);
    default: return stamp_any(kind_of_type(type));
    }
}

Stamp stamp_of_class(Class *cls)
{
    return (Stamp){.cls = cls, .exact = cls && class_is_final(cls)};
}

/* NULL if the class has not been loaded, or is one that the verifier takes on trust. */
static Class *declared_class(const Class *holder, const char *type)
{
    if (*type == '[') {
        BasicType element_type = type_of_letter(type[1]);
        Class *element = element_type == TYPE_OBJECT ? declared_class(holder, type + 1) : NULL;
        Class *array = element ? load_acquire(&element->array_class) : NULL;
        return array ? array : array_classes[element_type];
    }
    Symbol *name = symbol_find(type + 1, (size_t)(strchr(type, ';') - type - 1));
    Class *cls = name ? class_find_loaded(holder->loader, name) : NULL;
    return cls && !class_is_interface(cls) && cls->super ? cls : NULL;
}

Stamp stamp_declared(const Class *holder, const char *type)
{
    BasicType basic = type_of_letter(*type);
    return basic == TYPE_OBJECT ? stamp_of_class(declared_class(holder, type)) : stamp_of_type(basic);
}

static Class *common_supertype(Class *first, Class *second)
{
    if (!first || !second)
        return NULL;
    if (class_is_subtype(first, second))
        return second;
    while (first && !class_is_subtype(second, first))
        first = first->super;
    return first;
}

Stamp stamp_union(Kind kind, Stamp first, Stamp second)
{
    if (kind != KIND_REF)
        return stamp_range(MIN(first.low, second.low), MAX(first.high, second.high));
    if (first.null || second.null) {
        Stamp other = first.null ? second : first;
        other.nonnull = false;
        return other;
    }
    return (Stamp){.cls = common_supertype(first.cls, second.cls),
                   .exact = first.exact && second.exact && first.cls == second.cls,
                   .nonnull = first.nonnull && second.nonnull};
}

/* Only one of two types can be kept. A class says more than an interface. */
static bool says_more(Stamp stamp, Stamp than)
{
    if (!stamp.cls || than.exact)
        return false;
    if (!than.cls || stamp.exact || class_is_subtype(stamp.cls, than.cls))
        return true;
    return class_is_interface(than.cls) && !class_is_subtype(than.cls, stamp.cls);
}

Stamp stamp_intersection(Kind kind, Stamp first, Stamp second)
{
    if (kind != KIND_REF) {
        Stamp both = stamp_range(MAX(first.low, second.low), MIN(first.high, second.high));
        return both.low <= both.high ? both : first;
    }
    Stamp both = says_more(second, first) ? second : first;
    both.nonnull = first.nonnull || second.nonnull;
    both.null = (first.null || second.null) && !both.nonnull;
    return both;
}

bool stamp_excludes(Stamp stamp, Class *cls)
{
    if (stamp.null)
        return true;
    if (!stamp.cls || class_is_subtype(stamp.cls, cls))
        return false;
    if (stamp.exact)
        return true;
    if (class_is_subtype(cls, stamp.cls))
        return false;
    return class_is_final(cls) ||
           !(class_is_interface(innermost_element(stamp.cls)) || class_is_interface(innermost_element(cls)));
}
