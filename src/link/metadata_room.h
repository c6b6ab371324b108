/* metadata_room.h: what happens as metadata runs short.
 *
 * Metadata is allocated where nothing can collect or throw. So the steps that lead to much of it ask first,
 * and each stops while there is still room for those after it:
 *
 *     profiles, but of very hot methods    at half the limit
 *     new classes and versions             at the limit
 *     all profiles and compilations        when room is short
 *     a method's first call                when it is nearly gone
 *
 * What is left serves methods that have begun, and the boot loader, so that the error can be handled. */
#ifndef WEFT_METADATA_ROOM_H
#define WEFT_METADATA_ROOM_H
#include "link/loader.h"

/* Leaves. */
size_t metadata_limit(void);
bool metadata_is_tight(void);
bool metadata_is_short(void);

/* May collect. False after throwing OutOfMemoryError. */
bool metadata_admit_class(Thread *self, const Loader *loader);
/* The same for a method that is about to be decoded for a call. The arguments stay valid. */
bool metadata_admit_method(Thread *self, const Method *method, const Slot *arguments);
#endif
