/* classes.h: what the race detector remembers of classes, until one is unloaded. */
#ifndef WEFT_CHECK_CLASSES_H
#define WEFT_CHECK_CLASSES_H
#include "check/strand.h"

/* A thread's use of a class comes after its initialisation (JLS 12.4.2). The thread has a strand. */
void use_class(Thread *self, const Class *cls);
void use_mirrored(Thread *self, const Object *mirror);

/* Whether the instance or mirror has a checked field at that offset. */
bool has_checked_field_at(const Object *object, size_t offset);
#endif
