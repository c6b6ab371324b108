/* recording.h: the one physical recording, which runs while any of the library's recordings does.
 *
 * It goes to a chunk if it has one, and otherwise stays in memory until it is given one. Each function may
 * block, but none throws except the first. */
#ifndef WEFT_JFR_RECORDING_H
#define WEFT_JFR_RECORDING_H
#include "thread/thread.h"

/* The size at which the library is asked for another chunk. */
extern u64 recording_chunk_limit;

/* Comes first, and may be repeated. */
bool recording_prepare(Thread *self);

void recording_begin(Thread *self);
void recording_end(Thread *self);
/* Finishes the present chunk, if any. `path`, which is copied and may be NULL, is that of the next. */
void recording_set_output(Thread *self, const char *path);
void recording_mark_final(Thread *self);
/* From a byte[]. */
void recording_set_metadata(Thread *self, const Object *bytes);
/* Shows readers all events so far. */
void recording_flush(Thread *self);
/* Only makes room in memory. */
void recording_write_out(Thread *self);

/* Leaves. */
bool recording_wants_new_chunk(void);
/* In nanoseconds of the epoch. The end of one chunk is the start of the next. */
i64 recording_chunk_start(void);
#endif
