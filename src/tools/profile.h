/* profile.h: the weights of stacks, as the profiler gathers them and writes them out.
 *
 * Frames are kept as numbered labels and not as methods, so a profile outlives the classes in it. Memory is
 * bounded: once the table of whole stacks is full, a new stack is cut to its newest frames and goes to a
 * small second table, so that the hot methods of a long run are still right. */
#ifndef WEFT_PROFILE_H
#define WEFT_PROFILE_H
#include "base/map.h"
#include "record/stack_table.h"

#include <stdio.h>

typedef enum ProfileMode {
    PROFILE_CPU,
    PROFILE_WALL,
    PROFILE_ALLOC,
    PROFILE_LOCK,
    PROFILE_MODE_COUNT
} ProfileMode;

/* Each is the letter by which the page knows it. */
typedef enum LabelKind {
    LABEL_PROGRAM = 'p',
    LABEL_JDK = 'j',
    LABEL_NATIVE = 'n',
    LABEL_VM = 'v',
    LABEL_THREAD = 't',
    LABEL_CLASS = 'c',
    LABEL_NOTE = 'x',
} LabelKind;

typedef struct Label {
    LabelKind kind;
    u32 number;
    char text[]; /* modified UTF-8 */
} Label;

/* The first labels of every profile. */
enum { NO_ROOM_LABEL, TRUNCATED_LABEL };
/* A stack's tag is the number of its thread's label, and above that the number of its class's or 0. */
enum { TAG_CLASS_SHIFT = 32 };
enum { WHOLE_STACKS, CUT_STACKS, PROFILE_TABLE_COUNT };

typedef struct Profile {
    /* The settings, which come first. */
    ProfileMode mode;
    bool keeps_digits; /* in the names of threads */
    size_t byte_limit;

    i64 began, ended;
    StackTable *tables[PROFILE_TABLE_COUNT];
    u64 samples;
    u64 unplaced; /* the weight that neither table had room for */

    /* Guarded by the lock. */
    Mutex lock;
    VECTOR(Label *) labels;
    Map labels_by_hash;
    size_t label_bytes;
} Profile;

extern const char *const profile_mode_names[PROFILE_MODE_COUNT];

/* Leaves. `weight` is in nanoseconds or bytes, and `cls` may be NULL. */
void profile_open(Profile *profile);
void profile_add(Profile *profile, const Event *event, u64 weight, const Class *cls);
void profile_close(Profile *profile);
/* For any thread. NO_ROOM_LABEL if it is new, and labels have used their share of memory. */
u32 profile_label(Profile *profile, LabelKind kind, const char *text);

/* For a SAFE thread, once nothing is added any more. As a page, or else as folded stacks. */
void profile_write(Profile *profile, FILE *out, bool as_page);
#endif
