/* select.c: the method that a call runs on a given receiver (JVMS 5.4.6). The vtable has settled overriding
 * and defaults; what is left is finding an interface method's entry, and the errors. */
#include "link/link_errors.h"
#include "link/vtable.h"

static void throw_abstract(Thread *self, Class *receiver, Method *resolved, Method *selected)
{
    const char *conflict = selected ? method_conflict(selected) : NULL;
    if (conflict) {
        (void)LINK_FAIL(self, IncompatibleClassChangeError, "%s", conflict);
        return;
    }
    /* The caller's method may be an alias; see Note [Interface alias]. */
    Method *declared = find_method(resolved->holder, resolved->name, resolved->descriptor);
    throw_missing_implementation(self, receiver, declared ? declared : resolved, selected);
}

void throw_abstract_method(Thread *self, Method *method, Class *receiver)
{
    throw_abstract(self, receiver, method, method);
}

static Method *select_uncached(Thread *self, Class *receiver, Method *method)
{
    if (!class_is_subtype(receiver, method->holder)) {
        if (self)
            throw_receiver_check(self, receiver, method->holder, BC_INVOKEINTERFACE);
        return NULL;
    }
    if (method->access & ACC_PRIVATE)
        return method;
    i32 index = vtable_find(receiver, method->name, method->descriptor);
    Method *selected = index == NO_VTABLE_INDEX ? NULL : vtable_entry(receiver, index);
    if (selected && !(selected->access & ACC_PUBLIC)) {
        MemberRef ref = {.named = receiver, .name = method->name, .descriptor = method->descriptor};
        (void)LINK_FAIL(self, IllegalAccessError, "'%s'", method_ref_name(&ref));
        return NULL;
    }
    if (!selected || selected->access & ACC_ABSTRACT) {
        if (self)
            throw_abstract(self, receiver, method, selected);
        return NULL;
    }
    return selected;
}

Method *select_interface_method(Thread *self, Class *receiver, Method *method)
{
    u32 cached;
    if (LIKELY(class_lookup_find(receiver, method, &cached)))
        return low_address(cached);
    Method *selected = select_uncached(self, receiver, method);
    if (selected)
        class_lookup_add(receiver, method, low_pointer(selected));
    return selected;
}

Method *peek_interface_method(Class *receiver, Method *method)
{
    /* An interface selects nothing, and its cache holds aliases. */
    return class_is_interface(receiver) ? NULL : select_interface_method(NULL, receiver, method);
}

Method *select_method(Thread *self, Class *receiver, Method *method)
{
    if (class_is_interface(method->holder))
        return select_interface_method(self, receiver, method);
    if (method->vtable_index == NO_VTABLE_INDEX)
        return method;
    Method *selected = vtable_entry(receiver, method->vtable_index);
    if (LIKELY(!(selected->access & ACC_ABSTRACT)))
        return selected;
    throw_abstract(self, receiver, method, selected);
    return NULL;
}
