#include "link/members.h"

#include "link/constraints.h"
#include "link/link_errors.h"
#include "link/module.h"
#include "link/nest.h"
#include "link/vtable.h"

/* Lookup */

Field *find_field(Class *cls, const Symbol *name, const Symbol *descriptor)
{
    for (; cls; cls = cls->super) {
        Field *field = cls->file ? class_declared_field(cls, name, descriptor) : NULL;
        for (u32 i = 0; !field && i < cls->interface_count; i++) {
            /* Asking the flat list first keeps a lattice of interfaces from being walked path by path. */
            Class *interface = cls->interfaces[i];
            bool present = class_declared_field(interface, name, descriptor);
            for (u32 j = 0; !present && j < interface->all_interface_count; j++)
                present = class_declared_field(interface->all_interfaces[j], name, descriptor);
            if (present)
                field = find_field(interface, name, descriptor);
        }
        if (field)
            return field;
    }
    return NULL;
}

static Method *find_in_superclasses(Class *cls, const Symbol *name, const Symbol *descriptor)
{
    Method *method = NULL;
    for (; cls && !method; cls = cls->super)
        method = cls->file ? class_declared_method(cls, name, descriptor) : NULL;
    return method;
}

static Method *inheritable_method(const Class *interface, const Symbol *name, const Symbol *descriptor)
{
    Method *method = class_declared_method(interface, name, descriptor);
    return method && !(method->access & (ACC_PRIVATE | ACC_STATIC)) ? method : NULL;
}

static bool is_maximally_specific(const Class *cls, const Method *method)
{
    for (u32 i = 0; i < cls->all_interface_count; i++) {
        Class *other = cls->all_interfaces[i];
        if (other != method->holder && class_is_subtype(other, method->holder) &&
            inheritable_method(other, method->name, method->descriptor))
            return false;
    }
    return true;
}

/* A maximally specific superinterface method: a default one if there is any. Those in the first `*next`
 * interfaces are passed over, and `*next` moves past a default, so that a second call finds its rival. */
static Method *find_in_interfaces(const Class *cls, const Symbol *name, const Symbol *descriptor, u32 *next)
{
    Method *abstract = NULL;
    while (*next < cls->all_interface_count) {
        Method *method = inheritable_method(cls->all_interfaces[(*next)++], name, descriptor);
        if (!method || (abstract && method->access & ACC_ABSTRACT) || !is_maximally_specific(cls, method))
            continue;
        if (!(method->access & ACC_ABSTRACT))
            return method;
        abstract = method;
    }
    return abstract;
}

Method *find_method(Class *cls, const Symbol *name, const Symbol *descriptor)
{
    Method *method = find_in_superclasses(cls, name, descriptor);
    /* An interface inherits only the public instance methods of Object. */
    if (method && class_is_interface(cls) && method->holder != cls &&
        (method->access & (ACC_PUBLIC | ACC_STATIC)) != ACC_PUBLIC)
        method = NULL;
    return method ? method : find_in_interfaces(cls, name, descriptor, &(u32){0});
}

static Method *find_polymorphic(const Class *cls, const Symbol *name)
{
    while (cls && cls != known_classes[KNOWN_MethodHandle] && cls != known_classes[KNOWN_VarHandle])
        cls = cls->super;
    for (u32 i = 0; cls && i < cls->file->method_count; i++) {
        Method *method = &cls->file->methods[i];
        if (method->name == name && method->polymorphic)
            return method;
    }
    return NULL;
}

Method *lookup_method(const MemberRef *ref)
{
    Method *method = find_method(ref->named, ref->name, ref->descriptor);
    return method ? method : find_polymorphic(ref->named, ref->name);
}

/* Access control, JVMS 5.4.4 */

bool check_class_access(Thread *self, const Class *user, const Class *target)
{
    ClassAccess access = class_access(user, target);
    if (LIKELY(access == CLASS_ACCESS_ALLOWED))
        return true;
    if (self) {
        char *message = class_access_message(user, target, access);
        throw_new(self, KNOWN_IllegalAccessError, "%s", message);
        free(message);
    }
    return false;
}

static bool are_nestmates(Thread *self, Class *a, Class *b)
{
    if (self)
        return class_are_nestmates(self, a, b);
    Class *host = peek_nest_host(a);
    return host && host == peek_nest_host(b);
}

/* Finding a nest host may leave a VirtualMachineError pending. */
static bool may_access(Thread *self, const MemberRef *ref, Class *holder, u32 access)
{
    Class *user = ref->user, *named = ref->named;
    if (access & ACC_PUBLIC || user == holder || !ref->check_access)
        return true;
    if (access & ACC_PRIVATE)
        return are_nestmates(self, user, holder);
    if (class_same_package(user, holder))
        return true;
    return access & ACC_PROTECTED && class_is_subtype(user, holder) &&
           (access & ACC_STATIC || class_is_subtype(user, named) || class_is_subtype(named, user));
}

static bool has_thrown(const Thread *self)
{
    return self && has_exception(self);
}

/* NULL, or the class on which the loaders of the user and the holder disagree. */
static Symbol *constraint_violation(const MemberRef *ref, const Class *holder)
{
    if (!ref->check_constraints)
        return NULL;
    return constraints_impose(ref->descriptor, ref->user->loader, holder->loader);
}

/* Resolution */

Field *link_field(Thread *self, const MemberRef *ref)
{
    Field *field = find_field(ref->named, ref->name, ref->descriptor);
    if (!field) {
        (void)LINK_FAIL(self, NoSuchFieldError, "Class %s does not have member field '%s %s'",
                        class_external_name(ref->named), descriptor_source_name(ref->descriptor->text),
                        ref->name->text);
        return NULL;
    }
    if (!may_access(self, ref, field->holder, field->access)) {
        if (!has_thrown(self))
            throw_field_access(self, ref->user, field);
        return NULL;
    }
    Symbol *disputed = constraint_violation(ref, field->holder);
    if (disputed) {
        throw_field_constraint(self, ref, field, disputed);
        return NULL;
    }
    return field;
}

static bool check_named_kind(Thread *self, const MemberRef *ref, Opcode opcode)
{
    bool interface = class_is_interface(ref->named);
    if (LIKELY(interface == ref->interface_ref))
        return true;
    if (opcode == (interface ? BC_INVOKEVIRTUAL : BC_INVOKEINTERFACE))
        return LINK_FAIL(self, IncompatibleClassChangeError, "Found %s %s, but %s was expected",
                         interface ? "interface" : "class", class_external_name(ref->named),
                         interface ? "class" : "interface");
    return LINK_FAIL(self, IncompatibleClassChangeError, "Method '%s' must be %sMethodref constant",
                     method_ref_name(ref), interface ? "Interface" : "");
}

static bool check_method_constraints(Thread *self, const MemberRef *ref, const Method *method)
{
    Symbol *disputed = method->polymorphic ? NULL : constraint_violation(ref, method->holder);
    if (disputed)
        throw_method_constraint(self, ref, method, disputed);
    return !disputed;
}

Method *link_method(Thread *self, const MemberRef *ref, Opcode opcode)
{
    if (!check_named_kind(self, ref, opcode))
        return NULL;
    Method *method = lookup_method(ref);
    if (!method) {
        (void)LINK_FAIL(self, NoSuchMethodError, "'%s'", method_ref_name(ref));
        return NULL;
    }
    bool array_clone = class_is_array(ref->named) && ref->name == SYMBOL("clone");
    if (!array_clone && !may_access(self, ref, method->holder, method->access)) {
        if (!has_thrown(self))
            throw_method_access(self, ref->user, method);
        return NULL;
    }
    return check_method_constraints(self, ref, method) ? method : NULL;
}

/* The invoke instructions */

static bool check_static(Thread *self, const MemberRef *ref, const Method *method, Opcode opcode)
{
    if (LIKELY(!(method->access & ACC_STATIC) == (opcode != BC_INVOKESTATIC)))
        return true;
    if (ref->interface_ref && opcode != BC_INVOKESTATIC)
        return LINK_FAIL(self, IncompatibleClassChangeError, "Expected instance not static method '%s'",
                         method_ref_name(ref));
    return LINK_FAIL(self, IncompatibleClassChangeError, "%s method '%s'",
                     opcode == BC_INVOKESTATIC ? "Expected static" : "Expecting non-static",
                     method_external_name(method));
}

static bool is_same_or_direct_interface(const Class *cls, const Class *interface)
{
    for (u32 i = 0; i < cls->interface_count; i++) {
        if (cls->interfaces[i] == interface)
            return true;
    }
    return cls == interface;
}

/* The instance method that invokespecial runs when its search starts at `start`. */
static Method *select_special(Thread *self, const MemberRef *ref, Class *start)
{
    Method *method = find_in_superclasses(start, ref->name, ref->descriptor);
    while (method && method->access & ACC_STATIC)
        method = find_in_superclasses(method->holder->super, ref->name, ref->descriptor);
    if (method && (!class_is_interface(start) || method->holder == start || method->access & ACC_PUBLIC))
        return method;

    u32 next = 0;
    method = find_in_interfaces(start, ref->name, ref->descriptor, &next);
    Method *rival = find_in_interfaces(start, ref->name, ref->descriptor, &next);
    if (!rival || rival->access & ACC_ABSTRACT)
        return method;
    (void)LINK_FAIL(self, IncompatibleClassChangeError, "Conflicting default methods: %s.%s %s.%s",
                    method->holder->name->text, ref->name->text, rival->holder->name->text, ref->name->text);
    return NULL;
}

static bool link_special(Thread *self, const MemberRef *ref, Method *resolved, Call *call)
{
    Class *user = ref->user, *named = ref->named;
    call->kind = CALL_DIRECT;
    if (method_is_constructor(resolved)) {
        if (resolved->holder != named)
            throw_no_such_constructor(self, ref);
        return resolved->holder == named;
    }
    if (user && class_is_interface(named) && !is_same_or_direct_interface(user, named))
        return LINK_FAIL(self, IncompatibleClassChangeError,
                         "Interface method reference: '%s', is not in a direct superinterface of %s",
                         method_ref_name(ref), class_external_name(user));

    bool super_call = user && user != named && !class_is_interface(named) && class_is_subtype(user, named);
    Method *selected = select_special(self, ref, super_call ? user->super : named);
    if (!selected)
        return false;
    if (selected->access & ACC_ABSTRACT)
        return LINK_FAIL(self, AbstractMethodError, "'%s'", method_ref_name(ref));
    call->method = selected;
    call->receiver_check = user && class_is_interface(user) ? user : NULL;
    return selected == resolved || check_method_constraints(self, ref, selected);
}

bool link_call(Thread *self, const MemberRef *ref, Method *method, Opcode opcode, Call *call)
{
    if (!check_named_kind(self, ref, opcode) || !check_static(self, ref, method, opcode))
        return false;
    *call = (Call){.method = method};
    if (method->polymorphic == POLYMORPHIC_GENERIC) {
        call->kind = CALL_LINKED;
    } else if (method->polymorphic) {
        call->kind = CALL_POLYMORPHIC;
        call->method = polymorphic_method(method->polymorphic, ref->descriptor);
    } else if (opcode == BC_INVOKESTATIC) {
        call->kind = CALL_STATIC;
    } else if (opcode == BC_INVOKESPECIAL) {
        return link_special(self, ref, method, call);
    } else {
        call->kind = method_is_final(method)              ? CALL_DIRECT
                     : class_is_interface(method->holder) ? CALL_INTERFACE
                                                          : CALL_VIRTUAL;
        if (opcode == BC_INVOKEINTERFACE && (call->kind != CALL_INTERFACE || method->holder != ref->named))
            call->receiver_check = ref->named;
    }
    return true;
}
