/* link_errors.h: the errors of resolution and selection whose messages take some work. The wording is
 * HotSpot's, which programs and their tests match. With a NULL `self` they do nothing; see members.h. */
#ifndef WEFT_LINK_ERRORS_H
#define WEFT_LINK_ERRORS_H
#include "link/members.h"
#include "thread/upcall.h"

/* Is false, having thrown unless the caller is peeking. */
#define LINK_FAIL(self, error, ...) ((self) ? throw_new(self, KNOWN_##error, __VA_ARGS__) : (void)0, false)

/* As method_external_name, for a method that need not exist. */
const char *method_ref_name(const MemberRef *ref);

COLD void throw_no_such_constructor(Thread *self, const MemberRef *ref);
/* The method handle at `index` takes a class for an interface, or the reverse. */
COLD void throw_handle_kind(Thread *self, const MemberRef *ref, u32 index);
COLD void throw_field_access(Thread *self, const Class *user, const Field *field);
COLD void throw_method_access(Thread *self, const Class *user, const Method *method);
/* `type` is the class on which the two loaders disagree. */
COLD void throw_field_constraint(Thread *self, const MemberRef *ref, const Field *field, const Symbol *type);
COLD void throw_method_constraint(Thread *self, const MemberRef *ref, const Method *method,
                                  const Symbol *type);
/* `selected` is abstract, or NULL if the receiver has no method at all. */
COLD void throw_missing_implementation(Thread *self, const Class *receiver, const Method *resolved,
                                       const Method *selected);
#endif
