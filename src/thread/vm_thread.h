/* vm_thread.h: the thread that runs the operations which nobody waits for.
 *
 * A thread that needs an operation's result runs it itself, with safepoint_run: handing it over would add two
 * wake-ups to every pause, and the requester has nothing else to do. What remains is housekeeping, which is
 * queued here. The thread starts with the first such operation and sleeps while there is none, so an idle VM
 * never stops the world. */
#ifndef WEFT_VM_THREAD_H
#define WEFT_VM_THREAD_H
#include "thread/thread.h"

/* A static value. Its function runs with the world stopped, under the rules of safepoint_run. */
typedef struct VmOperation {
    const char *name;
    void (*function)(void *unused);
    struct VmOperation *next;
    bool queued;
} VmOperation;

/* Leaf, for any thread that holds no VM lock. Does nothing if the operation is already queued. */
void vm_operation_post(VmOperation *operation);

/* Starts the periodic stops that -XX:GuaranteedSafepointInterval and -XX:+SafepointALot ask for. */
void vm_thread_init(void);
#endif
