/* annotation_pool.h: the constant pool that the library reads annotations with.
 *
 * A Method or Field object keeps the bytes of its annotations, and asks its class for the pool only when it
 * parses them, which may be after a redefinition. So that pool only grows: it is the first version's, and
 * then each constant that a later version's annotations have needed. Their bytes are renumbered to match. */
#ifndef WEFT_ANNOTATION_POOL_H
#define WEFT_ANNOTATION_POOL_H
#include "classfile/class_file.h"

typedef struct PoolEntry {
    ClassFile *file;
    u32 index;
} PoolEntry;

/* All are leaves. */

/* Before `version` replaces `old`. */
void annotation_pool_pass_on(ClassFile *old, ClassFile *version);

u32 annotation_pool_size(const ClassFile *file);
/* An index that is out of range gives one that is too. */
PoolEntry annotation_pool_entry(ClassFile *file, u32 index);

/* Renumbers a copy of the body of the named attribute. What is malformed stays so. */
void annotation_pool_renumber(const ClassFile *file, const char *attribute, u8 *body, u32 length);
#endif
