/* classes.h: what the functions about classes and their members share. */
#ifndef WEFT_AGENT_CLASSES_H
#define WEFT_AGENT_CLASSES_H
#include "agent/env.h"

/* AGENT_ENTER that also declares `cls`. */
#define ENTER_WITH_CLASS(reference)              \
    AGENT_ENTER();                               \
    Class *const cls = checked_class(reference); \
    REQUIRE(cls, INVALID_CLASS)

/* Leaves, for Deallocate. The text of a UTF-8 entry, and of the one that an attribute names; NULL if there is
 * no such attribute. */
char *pool_text(const ClassFile *file, u32 index);
char *attribute_text(const ClassFile *file, u32 attributes, const char *name);

/* members.c. The type of a local variable, or NULL if its method has no table of them. */
struct Code;
jvmtiError find_variable(const struct Code *code, u32 slot, u32 bci, const char **descriptor);
#endif
