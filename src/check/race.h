/* race.h: the race detector, as the rest of the VM starts it and tells it what has no bytecode.
 *
 * docs/races.md says what it finds, and ends with an order in which to read this folder. */
#ifndef WEFT_RACE_H
#define WEFT_RACE_H
#include "link/native.h"
#include "link/unsafe_access.h"

/* The text after "-Xrace:", or "". NULL, or a message for the user. */
const char *race_configure(const char *settings);
/* Between heap_init and engine_init. Likewise. */
const char *race_init(void);
/* Once the library has booted. */
void race_begin(void);

/* Leaves, around the accessors of Unsafe. `place` is their base and offset. If there is a cell, the update
 * happens under its lock, and race_after_update must follow. */
struct Cell;
void race_after_load(Thread *self, UnsafeAccess access, const Slot *place);
void race_before_store(Thread *self, UnsafeAccess access, const Slot *place);
struct Cell *race_before_update(Thread *self, UnsafeAccess access, const Slot *place);
void race_after_update(Thread *self, UnsafeAccess access, struct Cell *cell, bool stored);
void race_fence(Thread *self, UnsafeOrder order);
/* A bulk operation of Unsafe on an object, which may be null. */
void race_unsafe_range(Thread *self, Ref object, size_t offset, size_t size, bool writes);
/* JNI has read a field, or is about to write it. Only its edges count: native code has locks of its own. */
void race_native_field(Thread *self, const Object *object, const Field *field, bool writes);
#endif
