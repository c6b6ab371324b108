/* verify_types.c: the verifier's types: reading them from the pool, and which may be assigned to which. */
#include "link/module.h"
#include "link/resolve.h"
#include "link/verifier.h"

static Type named_type(const char *start, const char *end)
{
    return low_pointer(symbol_intern(start, (size_t)(end - start)));
}

Type type_of_descriptor(const char *descriptor)
{
    switch (*descriptor) {
    case 'L': return named_type(descriptor + 1, strchr(descriptor, ';'));
    case '[': return named_type(descriptor, descriptor_next(descriptor));
    case 'F': return T_FLOAT;
    case 'J': return T_LONG;
    case 'D': return T_DOUBLE;
    case 'V': return T_VOID;
    default: return T_INT;
    }
}

/* A hidden class is reached only through its own entry. Elsewhere its file's name means another class. */
Type class_type_at(const Verifier *verifier, u32 index)
{
    return index == verifier->file->this_index ? verifier->this_type
                                               : low_pointer(pool_name(verifier->file, index));
}

/* Read in place: a descriptor shows its own end, and only those of the instructions that run get interned. */
static const char *descriptor_at(const Verifier *verifier, u32 index)
{
    return (const char *)pool_bytes(verifier->file, index).start;
}

Type field_type_at(Verifier *verifier, u32 descriptor_index)
{
    uintptr_t *known = &verifier->descriptors[descriptor_index];
    if (!*known)
        *known = type_of_descriptor(descriptor_at(verifier, descriptor_index));
    return (Type)*known;
}

const Signature *signature_new(Arena *arena, const char *descriptor)
{
    size_t parameters = 0;
    const char *text;
    for (text = descriptor + 1; *text != ')'; text = descriptor_next(text))
        parameters++;
    Signature *signature = arena_allocate(arena, sizeof(Signature) + 2 * parameters * sizeof(Type));
    for (text = descriptor + 1; *text != ')'; text = descriptor_next(text)) {
        Type type = signature->slots[signature->slot_count++] = type_of_descriptor(text);
        if (is_wide_type(type))
            signature->slots[signature->slot_count++] = type + 1;
    }
    signature->result = type_of_descriptor(text + 1);
    return signature;
}

const Signature *signature_at(Verifier *verifier, u32 descriptor_index)
{
    uintptr_t *known = &verifier->descriptors[descriptor_index];
    if (!*known)
        *known = (uintptr_t)signature_new(&verifier->class_arena, descriptor_at(verifier, descriptor_index));
    return (const Signature *)*known;
}

Type array_type_of(Type component)
{
    char *name = format_string(is_array_type(component) ? "[%s" : "[L%s;", type_name(component)->text);
    Type type = low_pointer(symbol_of(name));
    free(name);
    return type;
}

static Class *load(Verifier *verifier, Type type)
{
    if (type == verifier->this_type)
        return verifier->cls;
    Symbol *name = low_address(type);
    Class **cached = &verifier->loaded[name->hash % LOADED_CACHE_SIZE];
    if (!*cached || (*cached)->name != name)
        *cached = class_load(verifier->self, verifier->cls->loader, name);
    if (!*cached)
        _longjmp(verifier->failure, 1);
    return *cached;
}

bool is_interface_type(Verifier *verifier, Type type)
{
    return type != verifier->object_type && class_is_interface(load(verifier, type));
}

static bool is_subclass(const Class *cls, const Class *super)
{
    while (cls && cls != super)
        cls = cls->super;
    return cls != NULL;
}

/* Any class passes for an interface, which is why calls through one are checked when they run. But in the
 * check of a protected member, Object does not. */
static bool is_name_assignable(Verifier *verifier, Type from, Type to, bool for_protected)
{
    if (from == to || to == verifier->object_type)
        return true;
    if (is_array_type(to)) {
        if (!is_array_type(from))
            return false;
        const char *from_component = type_name(from)->text + 1, *to_component = type_name(to)->text + 1;
        return type_of_letter(*from_component) == TYPE_OBJECT &&
               type_of_letter(*to_component) == TYPE_OBJECT &&
               is_name_assignable(verifier, type_of_descriptor(from_component),
                                  type_of_descriptor(to_component), for_protected);
    }
    const Class *target = load(verifier, to);
    if (is_array_type(from))
        return target == known_classes[KNOWN_Cloneable] || target == known_classes[KNOWN_Serializable];
    if (class_is_interface(target) && !(for_protected && from == verifier->object_type))
        return true;
    return is_subclass(load(verifier, from), target);
}

bool is_assignable_slow(Verifier *verifier, Type from, Type to)
{
    if (is_named(to))
        return from == T_NULL || (is_named(from) && is_name_assignable(verifier, from, to, false));
    return to == T_TOP || (to == T_ANY_REFERENCE && from >= T_UNINITIALIZED_THIS);
}

static bool names_a_superclass(const Verifier *verifier, Type type)
{
    for (const Class *super = verifier->cls->super; super; super = super->super)
        if (super->name == type_name(type))
            return true;
    return false;
}

static bool is_protected_elsewhere(const Verifier *verifier, Class *holder, u32 member_index)
{
    const Symbol *name = pool_member_name(verifier->file, member_index);
    const Symbol *descriptor = pool_member_descriptor(verifier->file, member_index);
    if (!is_subclass(verifier->cls, holder))
        return false;
    if (pool_tag(verifier->file, member_index) == POOL_FIELD) {
        const Field *field = find_field(holder, name, descriptor);
        return field && field->access & ACC_PROTECTED && !class_same_package(field->holder, verifier->cls);
    }
    for (; holder; holder = holder->super) {
        const Method *method = class_declared_method(holder, name, descriptor);
        if (method)
            return method->access & ACC_PROTECTED && !class_same_package(holder, verifier->cls);
    }
    return false;
}

bool passes_protected_check(Verifier *verifier, Type holder, u32 member_index, Type receiver)
{
    if (receiver == verifier->this_type || receiver == T_NULL || !names_a_superclass(verifier, holder) ||
        !is_protected_elsewhere(verifier, load(verifier, holder), member_index))
        return true;
    /* Arrays make Object's clone public. */
    if (is_array_type(receiver) && holder == verifier->object_type &&
        pool_member_name(verifier->file, member_index) == SYMBOL("clone"))
        return true;
    return is_name_assignable(verifier, receiver, verifier->this_type, true);
}
