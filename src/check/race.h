/* race.h: the race detector, as the rest of the VM starts it and tells it what has no bytecode.
 * docs/races.md says what it finds; interp/probe.h how it sees Java code. */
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

/* Leaves. `perform` is the accessor's builtin as it is without the detector. */
Slot race_unsafe_access(Thread *self, UnsafeAccess access, Slot *arguments,
                        Slot (*perform)(UnsafeAccess, const Slot *));
/* A bulk operation of Unsafe on an object, which may be null. */
void race_unsafe_range(Thread *self, Ref object, size_t offset, size_t size, bool writes);
/* JNI has read a field, or is about to write it. Only its edges count: native code has locks of its own. */
void race_native_field(Thread *self, const Object *object, const Field *field, bool writes);
#endif
