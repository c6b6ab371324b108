/* constants.h: the classes, methods, stacks, threads and texts that events refer to by key.
 *
 * K1  A key means the same for the life of the VM, since readers carry constants from chunk to chunk. Classes
 * and loaders get serial numbers, other metadata goes by its realm's and its address, and a text by its hash.
 * K2  A constant is encoded in full the first time that an *epoch* uses it, after all that it refers to and
 *     before its key is returned. So nothing here points at metadata, and unloading needs no notice.
 * K3  Epochs change with the world stopped: with each chunk, and whenever one has grown too large.
 *
 * All functions are leaves, for threads that are ACTIVE. The key of NULL is 0. */
#ifndef WEFT_JFR_CONSTANTS_H
#define WEFT_JFR_CONSTANTS_H
#include "base/byte_vector.h"
#include "jfr/schema.h"
#include "record/recorder.h"

/* From 1; 0 before the first. */
extern u32 constants_epoch;

/* The key of a class, without making it a constant. */
u64 class_id(const Class *cls);

u64 class_key(const Class *cls);
u64 loader_key(const struct Loader *loader);
/* For one that is being unloaded, whose objects are gone. Its loader has a key afterwards. */
u64 unloaded_class_key(const Class *cls);
u64 method_key(const Method *method);
/* 0 if it is empty, or there is no room. */
u64 stack_key(const Stack *stack);
/* For a type whose one field is a string. */
u64 text_key(const JfrType *type, const char *text);
/* A Java thread's is its id. That alone serves for a platform thread: see constants_add_live_threads. */
u64 thread_key(const EventThread *thread);
/* The library chooses these keys. */
void constants_add_string(u64 key, const Object *string);

/* The caller holds threads_lock or has stopped the world. Threads that end are added by vm_events.c. */
void constants_add_live_threads(void);

/* Appends those that are new since the last call, as the pools of a checkpoint. False if there are none. */
bool constants_take(ByteVector *out);
/* About how many bytes this epoch has needed. */
size_t constants_size(void);
/* With the world stopped. Those that have not been taken are dropped. */
void constants_begin_epoch(void);
#endif
