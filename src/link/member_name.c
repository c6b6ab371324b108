#include "link/member_name.h"

#include "link/initialize.h"
#include "link/link_errors.h"
#include "link/reflection.h"
#include "link/strings.h"
#include "link/vtable.h"

Opcode reference_kind_opcode(ReferenceKind kind)
{
    switch (kind) {
    case REF_INVOKE_VIRTUAL: return BC_INVOKEVIRTUAL;
    case REF_INVOKE_STATIC: return BC_INVOKESTATIC;
    case REF_INVOKE_INTERFACE: return BC_INVOKEINTERFACE;
    default: return BC_INVOKESPECIAL;
    }
}

Object *resolved_method_name(Thread *self, Method *method)
{
    Object *resolved = decode(load_acquire(&method->resolved_name));
    if (resolved)
        return resolved;
    if (!(resolved = new_known_instance(self, KNOWN_ResolvedMethodName)))
        return NULL;
    FIELD_AT(LowPointer, resolved, offsets.ResolvedMethodName_vm_method) = low_pointer(method);
    set_object(resolved, offsets.ResolvedMethodName_vmholder, class_mirror(method->holder));
    return heap_keep(method->holder->realm, &method->resolved_name, resolved);
}

static void set_member(Object *member_name, const Class *cls, u32 flags, ReferenceKind kind, i32 index)
{
    FIELD_AT(u32, member_name, offsets.MemberName_flags) = flags | kind << MEMBER_KIND_SHIFT;
    FIELD_AT(i32, member_name, offsets.MemberName_vm_index) = index;
    set_object(member_name, offsets.MemberName_clazz, class_mirror(cls));
}

void member_name_set_field(Object *member_name, const Field *field, bool setter)
{
    ReferenceKind kind = field->access & ACC_STATIC ? (setter ? REF_PUT_STATIC : REF_GET_STATIC)
                                                    : (setter ? REF_PUT_FIELD : REF_GET_FIELD);
    u32 flags = field->access | MEMBER_FIELD | (field_is_trusted_final(field) ? MEMBER_TRUSTED_FINAL : 0);
    set_member(member_name, field->holder, flags, kind, (i32)field->offset);
}

/* The kind says how the call finds its target, so a final method is REF_INVOKE_SPECIAL however it was asked
 * for. An interface's method that a class inherits counts as that class's, at the entry it has there. */
static bool set_method(Thread *self, Object *member_name, Class *named, Method *method, bool dispatch)
{
    Object *resolved = resolved_method_name(self, method);
    if (!resolved)
        return false;
    Class *cls = method->holder;
    ReferenceKind kind = REF_INVOKE_VIRTUAL;
    i32 index = NO_VTABLE_INDEX;
    if (method->access & ACC_STATIC) {
        kind = REF_INVOKE_STATIC;
    } else if (!dispatch || method_is_final(method) || method_is_constructor(method)) {
        kind = REF_INVOKE_SPECIAL;
    } else if (!class_is_interface(cls)) {
        index = method->vtable_index;
    } else if (class_is_interface(named)) {
        kind = REF_INVOKE_INTERFACE;
        index = 0;
    } else {
        cls = named;
        index = vtable_find(named, method->name, method->descriptor);
    }
    u32 flags = method->access | (method_is_constructor(method) ? MEMBER_CONSTRUCTOR : MEMBER_METHOD) |
                (method->caller_sensitive ? MEMBER_CALLER_SENSITIVE : 0);
    set_object(member_name, offsets.MemberName_method, resolved);
    set_member(member_name, cls, flags, kind, index);
    return true;
}

bool member_name_set_method(Thread *self, Object *member_name, Method *method)
{
    return set_method(self, member_name, method->holder, method, true);
}

/* Descriptors of MemberName.type */

/* Returns the length of the class's descriptor, and writes it unless `text` is NULL. */
static size_t write_descriptor(char *text, const Object *mirror)
{
    const Class *cls = mirror_class(mirror);
    if (class_is_primitive(cls)) {
        if (text)
            *text = type_facts[cls->type].letter;
        return 1;
    }
    size_t length = cls->name->length, wrapped = !class_is_array(cls);
    if (text) {
        memcpy(text + wrapped, cls->name->text, length);
        if (wrapped)
            text[0] = 'L', text[length + 1] = ';';
    }
    return length + 2 * wrapped;
}

static size_t write_type(char *text, const Object *type)
{
    if (class_of(type) == known_classes[KNOWN_Class])
        return write_descriptor(text, type);
    const Object *parameters = get_object(type, offsets.MethodType_ptypes);
    size_t length = 1;
    for (i32 i = 0; i < array_length(parameters); i++)
        length += write_descriptor(text ? text + length : NULL, array_get(parameters, i));
    if (text)
        text[0] = '(', text[length] = ')';
    length++;
    return length + write_descriptor(text ? text + length : NULL, get_object(type, offsets.MethodType_rtype));
}

/* `type` is a MethodType, a Class or already a descriptor. */
static Symbol *type_descriptor(const Object *type)
{
    if (class_of(type) == known_classes[KNOWN_String])
        return string_to_symbol(type);
    size_t length = write_type(NULL, type);
    char *text = allocate(length);
    write_type(text, type);
    Symbol *descriptor = symbol_intern(text, length);
    free(text);
    return descriptor;
}

/* Resolution. A failure with no exception is a member that no MemberName can stand for. */

static bool resolve_field_name(Thread *self, Object *member_name, MemberRef *ref, ReferenceKind kind)
{
    ref->check_access = false; /* the library's checks, and its messages, take over */
    Field *field = link_field(self, ref);
    if (field)
        member_name_set_field(member_name, field, kind == REF_PUT_FIELD || kind == REF_PUT_STATIC);
    return field;
}

static bool resolve_method_name(Thread *self, Object *member_name, MemberRef *ref, ReferenceKind kind,
                                bool speculative)
{
    if (ref->name == SYMBOL("<clinit>") || (speculative && !lookup_method(ref)))
        return false;
    Opcode opcode = reference_kind_opcode(kind);
    ref->interface_ref =
        opcode == BC_INVOKEINTERFACE || (opcode != BC_INVOKEVIRTUAL && class_is_interface(ref->named));
    Method *method = link_method(self, ref, opcode);
    Call call;
    if (!method || !link_call(self, ref, method, opcode, &call) || call.kind == CALL_LINKED)
        return false;
    return set_method(self, member_name, ref->named, call.method, opcode != BC_INVOKESPECIAL);
}

bool member_name_resolve(Thread *self, Object *member_name, Class *caller, bool check_constraints,
                         bool speculative)
{
    if (get_object(member_name, offsets.MemberName_method))
        return true;
    const Object *mirror = get_object(member_name, offsets.MemberName_clazz);
    const Object *name = get_object(member_name, offsets.MemberName_name);
    const Object *type = get_object(member_name, offsets.MemberName_type);
    if (!mirror || !name || !type)
        return LINK_FAIL(self, IllegalArgumentException, "nothing to resolve");

    Class *named = mirror_class(mirror);
    MemberRef ref = {
        .user = caller,
        .named = class_is_array(named) ? named->super : named,
        .name = string_to_symbol(name),
        .descriptor = type_descriptor(type),
        .check_access = caller,
        .check_constraints = caller && check_constraints,
    };
    u32 flags = FIELD_AT(u32, member_name, offsets.MemberName_flags);
    ReferenceKind kind = flags >> MEMBER_KIND_SHIFT & 0xF;
    if (!class_is_primitive(named)) {
        if (!class_link(self, ref.named))
            return false;
        if (flags & MEMBER_FIELD ? resolve_field_name(self, member_name, &ref, kind)
                                 : resolve_method_name(self, member_name, &ref, kind, speculative))
            return true;
    }
    if (speculative)
        take_exception(self);
    else if (!has_exception(self) && flags & MEMBER_FIELD)
        throw_new(self, KNOWN_NoSuchFieldError, "field resolution failed");
    else if (!has_exception(self))
        throw_new(self, KNOWN_NoSuchMethodError, "method resolution failed");
    return false;
}
