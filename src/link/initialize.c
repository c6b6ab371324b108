/* initialize.c: a class's state moves only forward, and a thread becomes its initialiser by moving it from
 * LINKED to INITIALIZING. Meanwhile the mirror's vm_initialization holds that java.lang.Thread, which is null
 * while the first one is being made; if the class becomes ERRONEOUS, it holds the cause. Nothing here waits.
 */
#include "link/initialize.h"

#include "base/log.h"
#include "base/options.h"
#include "link/event_class.h"
#include "link/verify.h"
#include "link/vtable.h"
#include "thread/agent_hooks.h"
#include "thread/upcall.h"

static bool needs_verifying(const Class *cls)
{
    return !cls->generated &&
           (cls->trusted ? options.BytecodeVerificationLocal : options.BytecodeVerificationRemote);
}

/* Threads may do this at once, as all of it can be repeated. A failure is found afresh by each attempt. */
bool class_link(Thread *self, Class *cls)
{
    if (load_acquire(&cls->state) != CLASS_LOADED)
        return true;
    if (cls->super && !class_link(self, cls->super))
        return false;
    for (u32 index = 0; index < cls->interface_count; index++)
        if (!class_link(self, cls->interfaces[index]))
            return false;
    if ((needs_verifying(cls) && !class_verify(self, cls)) || !vtable_check_constraints(self, cls))
        return false;
    if (compare_and_set(&cls->state, CLASS_LOADED, CLASS_LINKED))
        TELL_AGENTS(agent_on_class_prepare(self, cls));
    return true;
}

Method *class_initializer(Class *cls)
{
    Method *method = class_declared_method(cls, SYMBOL("<clinit>"), SYMBOL("()V"));
    return method && method->access & ACC_STATIC ? method : NULL;
}

static bool is_usable(const Thread *self, const Class *cls)
{
    return class_is_initialized(cls) || class_is_being_initialized_by(self, cls);
}

static bool declares_instance_code(const Class *interface)
{
    for (u32 number = 0; number < interface->file->method_count; number++)
        if (!(interface->file->methods[number].access & (ACC_STATIC | ACC_ABSTRACT)))
            return true;
    return false;
}

/* Makes a linked class usable if that runs no code and waits for nobody. */
static bool make_usable(Thread *self, Class *cls)
{
    if (load_acquire(&cls->state) == CLASS_LINKED && !class_initializer(cls) &&
        !event_class_may_register(cls) && !class_next_prerequisite(self, cls) &&
        compare_and_set(&cls->state, CLASS_LINKED, CLASS_INITIALIZED))
        log_info(LOG_CLASS_INIT, "Initializing '%s'(no method)", cls->name->text);
    return is_usable(self, cls);
}

static bool holds_up_implementors(Thread *self, Class *interface)
{
    return !class_is_initialized(interface) && declares_instance_code(interface) &&
           !make_usable(self, interface);
}

/* Step 7 of JVMS 5.5. */
Class *class_next_prerequisite(Thread *self, Class *cls)
{
    if (class_is_interface(cls))
        return NULL;
    if (cls->super && !make_usable(self, cls->super))
        return cls->super;
    for (u32 index = 0; index < cls->interface_count; index++) {
        Class *direct = cls->interfaces[index];
        for (u32 indirect = 0; indirect < direct->all_interface_count; indirect++)
            if (holds_up_implementors(self, direct->all_interfaces[indirect]))
                return direct->all_interfaces[indirect];
        if (holds_up_implementors(self, direct))
            return direct;
    }
    return NULL;
}

bool class_try_initialize(Thread *self, Class *cls)
{
    return class_is_initialized(cls) || (class_link(self, cls) && make_usable(self, cls));
}

bool class_initialize(Thread *self, Class *cls)
{
    if (class_try_initialize(self, cls))
        return true;
    if (!has_exception(self))
        call_known(self, KNOWN_WeftRuntime_initialize, &(Value){.l = class_mirror(cls)});
    return !has_exception(self);
}

Claim class_claim(Thread *self, Class *cls)
{
    if (class_try_initialize(self, cls) || has_exception(self))
        return CLAIM_NEEDLESS;
    Object *mirror = class_mirror(cls);
    switch (compare_and_exchange(&cls->state, CLASS_LINKED, CLASS_INITIALIZING)) {
    case CLASS_LINKED:
        set_object(mirror, offsets.Class_vm_initialization, decode(self->current));
        log_info(LOG_CLASS_INIT, "Initializing '%s'%s", cls->name->text,
                 class_initializer(cls) ? "" : "(no method)");
        return CLAIM_GRANTED;
    case CLASS_INITIALIZING: return CLAIM_BUSY;
    case CLASS_ERRONEOUS:
        throw_new_with_cause(self, KNOWN_NoClassDefFoundError,
                             get_object(mirror, offsets.Class_vm_initialization),
                             "Could not initialize class %s", class_external_name(cls));
        return CLAIM_NEEDLESS;
    default: return CLAIM_NEEDLESS;
    }
}

void class_settle(Class *cls, bool succeeded, Object *cause)
{
    set_object(class_mirror(cls), offsets.Class_vm_initialization, cause);
    store_seq_cst(&cls->state, succeeded ? CLASS_INITIALIZED : CLASS_ERRONEOUS);
    fence_full(); /* before the caller looks for waiters */
}
