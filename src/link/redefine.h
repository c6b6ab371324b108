/* redefine.h: giving a loaded class new code.
 *
 * The Class, its Fields and its Methods stay where they are, so vtables, quickened instructions, MemberNames
 * and JNI's ids need no repair; that is why the members and supertypes may not change. Each Method is pointed
 * at the new ClassFile. If its bytecode means the same as before it keeps its Code, and all that was compiled
 * from it. Otherwise the old Code goes to an obsolete copy of the Method, where running frames finish.
 *
 * Old versions stay in the realm until it is unloaded. */
#ifndef WEFT_REDEFINE_H
#define WEFT_REDEFINE_H
#include "thread/thread.h"

/* What a new version has changed, and may not. */
typedef enum Refusal {
    REFUSAL_NONE,
    REFUSAL_NAME,
    REFUSAL_SUPERTYPES,
    REFUSAL_MODIFIERS,
    REFUSAL_ATTRIBUTES, /* its nest, record components or permitted subclasses */
    REFUSAL_FIELDS,
    REFUSAL_METHOD_ADDED,
    REFUSAL_METHOD_REMOVED,
    REFUSAL_METHOD_MODIFIERS,
} Refusal;

/* Parses, compares and verifies a new version of a linked class. NULL after an exception or a refusal.
 * `untransformed` is as in a Definition. */
ClassFile *redefinition_prepare(Thread *self, Class *cls, Bytes bytes, Bytes untransformed, Refusal *refusal);

/* Installs them at one moment. Any `before` is shown each method first, with the world stopped. Never throws.
 */
void redefinition_install(Thread *self, ClassFile *const *versions, u32 count,
                          void (*before)(Method *method));

/* Leaves. */
static inline bool method_is_obsolete(const Method *method)
{
    return method->file != method->holder->file;
}

/* What a retransformation starts from. */
static inline Bytes class_file_untransformed(const ClassFile *file)
{
    return file->untransformed ? *file->untransformed : (Bytes){file->bytes, file->length};
}
#endif
