/* members.h: resolving a field or method that is named by a class, a name and a descriptor. Constant pools
 * and MemberNames both come down to this.
 *
 * Resolving and peeking are one piece of code. With a NULL `self`, the functions here are leaves that fail,
 * silently, wherever they would have loaded a class or thrown. */
#ifndef WEFT_MEMBERS_H
#define WEFT_MEMBERS_H
#include "link/resolve.h"

typedef struct MemberRef {
    Class *user; /* the class that holds the reference; may be NULL if neither check is asked for */
    Class *named;
    Symbol *name, *descriptor;
    bool interface_ref; /* it claims that `named` is an interface */
    bool check_access, check_constraints;
} MemberRef;

/* What a field or method entry of the pool says, with its class resolved. */
bool member_ref_at(Thread *self, ClassFile *file, u32 index, MemberRef *ref);

/* JVMS 5.4.3.2. */
Field *link_field(Thread *self, const MemberRef *ref);
/* JVMS 5.4.3.3 and 5.4.3.4. `opcode` only chooses among messages. For a signature-polymorphic method, the
 * result is its declaration. */
Method *link_method(Thread *self, const MemberRef *ref, Opcode opcode);
/* Leaf. The lookup step of link_method alone. */
Method *lookup_method(const MemberRef *ref);

/* Makes the checks of one invoke instruction on what link_method gave, and says how the call finds its
 * target. A POLYMORPHIC_GENERIC method is CALL_LINKED, and its linkage is left to the caller. */
bool link_call(Thread *self, const MemberRef *ref, Method *method, Opcode opcode, Call *call);

/* Leaf. Whether a virtual call of this instance method runs it, whatever the receiver. */
static inline bool method_is_final(const Method *method)
{
    return method->access & (ACC_FINAL | ACC_PRIVATE) || method->holder->access & ACC_FINAL;
}

static inline bool method_is_constructor(const Method *method)
{
    return method->name == SYMBOL("<init>");
}

/* Whether `user` may refer to `target`; throws IllegalAccessError if not. */
bool check_class_access(Thread *self, const Class *user, const Class *target);
#endif
