/* storage.h: encoded events, on their way to a chunk or kept in its place.
 *
 * Each OS thread fills a small buffer of its own, its *lane*, and copies that to one queue when it is full.
 * The queue is bounded: it drops its oldest blocks. An epoch's constants follow all its events there, so they
 * are never dropped before those.
 *
 * All functions but the last are leaves. */
#ifndef WEFT_JFR_STORAGE_H
#define WEFT_JFR_STORAGE_H
#include "base/byte_vector.h"
#include "base/list.h"
#include "heap/roots.h"

/* Never freed. When its thread ends it passes to another, with all that it holds. */
typedef struct Lane {
    struct Lane *next, *next_free;
    Mutex lock; /* guards `events` */
    ByteVector events;

    /* Owned by the thread. */
    ByteVector draft; /* of one of the VM's events */
    i64 known_thread; /* the id of a thread that is a constant of `known_epoch` */
    u32 known_epoch;
    /* See java_events.c. */
    Handle *writer;
    u8 *room;
    size_t room_size;
    u32 open_epoch;
} Lane;

typedef struct Block {
    Link link;
    bool is_constants; /* as constants_take gives them; otherwise whole events */
    u32 size;
    u8 bytes[];
} Block;

typedef struct StorageLimits {
    size_t memory, lane;
} StorageLimits;

extern StorageLimits storage_limits;

typedef enum StorageMode { STORAGE_OFF, STORAGE_IN_MEMORY, STORAGE_TO_DISK } StorageMode;

StorageMode storage_mode(void);
void storage_set_mode(StorageMode mode);

Lane *own_lane(void);
/* One whole event. Does nothing while storage is off. */
void storage_add(Lane *lane, const u8 *event, u32 size);
/* Whether the disk has fallen so far behind that events will soon be lost. */
bool storage_is_crowded(void);

/* Whether an epoch with constants of that size should end. */
bool storage_constants_are_large(size_t size);
/* Wakes storage_await_work if so. */
void storage_note_constants(size_t size);

/* Empties the lanes and the queue, and adds the constants that are new. The blocks are for free(). The caller
 * is ACTIVE. */
List storage_take(void);
/* With the world stopped, at the end of an epoch: leaves all that in the queue instead. */
void storage_seal(void);
/* The bytes that were meant for the disk, and have been dropped since the last call. */
u64 storage_take_loss(void);

/* Blocks until there is enough to write, or an epoch should end. */
void storage_await_work(Thread *self);
#endif
