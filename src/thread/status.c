#include "thread/status.h"

#include "thread/upcall.h"

bool waits_are_timed;

bool throw_if_interrupted(Thread *self, const char *message)
{
    Object *thread = decode_nonnull(self->current);
    if (LIKELY(!thread_is_interrupted(thread)))
        return false;
    if (self->current == self->carrier)
        store_seq_cst(&FIELD_AT(u8, thread, offsets.Thread_interrupted), false);
    throw_new(self, KNOWN_InterruptedException, message ? "%s" : NULL, message);
    return true;
}
