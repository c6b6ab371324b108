/* method_handles.c: the native methods of java.lang.invoke.MethodHandleNatives.
 *
 * copyOutBootstrapArguments is absent: the library calls it only for a VM that passes bootstrap arguments
 * lazily. */
#include "link/boxing.h"
#include "link/engine.h"
#include "link/member_name.h"
#include "link/native.h"
#include "link/reflection.h"
#include "link/strings.h"
#include "thread/upcall.h"

static Slot member_init(Thread *self, Slot *arguments)
{
    Object *member_name = slot_object(arguments[0]), *member = slot_object(arguments[1]);
    if (class_of(member) == known_classes[KNOWN_ReflectField])
        member_name_set_field(member_name, reflected_field(member), false);
    else if (!reflected_method(member)->polymorphic) /* the library has its own stand-ins for these */
        member_name_set_method(self, member_name, reflected_method(member));
    return 0;
}

/* The library gives a field its name and type as it makes the MemberName; only a method can lack them. */
static Slot member_expand(Thread *self, Slot *arguments)
{
    Object *member_name = slot_object(arguments[0]);
    if (!get_object(member_name, offsets.MemberName_method)) {
        throw_new(self, KNOWN_InternalError, "nothing to expand");
        return 0;
    }
    const Method *method = member_name_method(member_name);
    if (!get_object(member_name, offsets.MemberName_clazz))
        set_object(member_name, offsets.MemberName_clazz, class_mirror(method->holder));
    if (!get_object(member_name, offsets.MemberName_name))
        set_object(member_name, offsets.MemberName_name, string_of_symbol(self, method->name));
    if (!get_object(member_name, offsets.MemberName_type) && !has_exception(self))
        set_object(member_name, offsets.MemberName_type, string_new(self, method->descriptor->text));
    return 0;
}

static Slot member_resolve(Thread *self, Slot *arguments)
{
    enum { LOOKUP_UNCONDITIONAL = 0x20 }; /* a public lookup, which belongs to no loader */
    Object *member_name = slot_object(arguments[0]), *caller = slot_object(arguments[1]);
    bool resolved = member_name_resolve(self, member_name, caller ? mirror_class(caller) : NULL,
                                        !(arguments[2] & LOOKUP_UNCONDITIONAL), arguments[3]);
    return resolved ? encode(member_name) : 0;
}

static Slot member_index(Thread *self, Slot *arguments)
{
    return (Slot)(i64)FIELD_AT(i32, slot_object(arguments[0]), offsets.MemberName_vm_index);
}

static Slot member_class(Thread *self, Slot *arguments)
{
    return encode(get_object(slot_object(arguments[0]), offsets.MemberName_clazz));
}

/* For the library's assertions: the index, and a field's class or a method's own MemberName. */
static Slot member_vm_info(Thread *self, Slot *arguments)
{
    Object *index = box_value(self, TYPE_LONG, (Value){.j = (i64)member_index(self, arguments)});
    Object *info = index ? new_array(self, array_classes[TYPE_OBJECT], 2) : NULL;
    if (!info)
        return 0;
    bool field = FIELD_AT(u32, slot_object(arguments[0]), offsets.MemberName_flags) & MEMBER_FIELD;
    array_set(info, 0, index);
    array_set(info, 1, slot_object(field ? member_class(self, arguments) : arguments[0]));
    return encode(info);
}

/* The target changes only while no compiled code relies on it, so no thread can see the new one and then run
 * the old. */
static Slot set_call_site_target(Thread *self, Slot *arguments)
{
    Object *site = slot_object(arguments[0]);
    const void *subject = call_site_subject(self, site);
    mutex_lock(&hierarchy_lock);
    while (engine_revoke(subject)) {
        mutex_unlock(&hierarchy_lock);
        engine_discard_revoked(self);
        mutex_lock(&hierarchy_lock);
    }
    set_object(site, offsets.CallSite_target, slot_object(arguments[1]));
    mutex_unlock(&hierarchy_lock);
    fence_full();
    return 0;
}

BUILTINS(method_handles, "java/lang/invoke/MethodHandleNatives",
         LEAF("registerNatives", NULL, builtin_do_nothing),
         LEAF("getNamedCon", NULL,
              builtin_do_nothing), /* lists constants for an assertion; the list may be empty */
         FRAMED("init", NULL, member_init), FRAMED("expand", NULL, member_expand),
         FRAMED("resolve", NULL, member_resolve), LEAF("objectFieldOffset", NULL, member_index),
         LEAF("staticFieldOffset", NULL, member_index), LEAF("staticFieldBase", NULL, member_class),
         FRAMED("getMemberVMInfo", NULL, member_vm_info),
         FRAMED("setCallSiteTargetNormal", NULL, set_call_site_target),
         FRAMED("setCallSiteTargetVolatile", NULL, set_call_site_target));
