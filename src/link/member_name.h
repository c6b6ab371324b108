/* member_name.h: java.lang.invoke.MemberName, the library's reference to a field or method. */
#ifndef WEFT_MEMBER_NAME_H
#define WEFT_MEMBER_NAME_H
#include "link/resolve.h"

/* The instruction that a handle for a method behaves like. */
Opcode reference_kind_opcode(ReferenceKind kind);

/* MemberName.flags, above the access flags. ClassFrameInfo.flags shares some. */
/* The one ResolvedMethodName of a method. It keeps the method's class alive. */
Object *resolved_method_name(Thread *self, Method *method);

/* Leaf. */
static inline Method *resolved_method_name_target(const Object *resolved)
{
    return low_address(FIELD_AT(LowPointer, resolved, offsets.ResolvedMethodName_vm_method));
}

/* Resolves a MemberName in place to a member that reflection has found. */
bool member_name_set_method(Thread *self, Object *member_name, Method *method);
void member_name_set_field(Object *member_name, const Field *field, bool setter);

/* Resolves a MemberName in place from its class, name, type and kind, as an instruction in `caller` would.
 * With a NULL caller it checks no access. If `speculative`, a missing member gives false and no exception. */
bool member_name_resolve(Thread *self, Object *member_name, Class *caller, bool check_constraints,
                         bool speculative);
#endif
