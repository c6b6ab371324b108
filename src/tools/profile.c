#include "tools/profile.h"

#include "base/os.h"
#include "link/strings.h"

#include <ctype.h>
#include <unwind.h>

enum { CUT_DEPTH = 2, LONGEST_THREAD_NAME = 200 };
/* Of the limit on memory. Whole stacks have the rest. */
enum { CUT_FRACTION = 8, LABEL_FRACTION = 4 };

const char *const profile_mode_names[PROFILE_MODE_COUNT] = {"cpu", "wall", "alloc", "lock"};

static uintptr_t hash_of(LabelKind kind, const char *text)
{
    u64 hash = kind;
    for (const u8 *next = (const u8 *)text; *next; next++)
        hash = ((hash << 5 | hash >> 59) ^ *next) * GOLDEN_RATIO;
    return hash | 1;
}

static u32 find_label(Profile *profile, LabelKind kind, const char *text, size_t byte_limit)
{
    uintptr_t key = hash_of(kind, text);
    mutex_lock(&profile->lock);
    Label *label;
    while ((label = map_get(&profile->labels_by_hash, (void *)key)) &&
           (label->kind != kind || strcmp(label->text, text) != 0))
        key += 2;
    if (!label && profile->label_bytes < byte_limit) {
        size_t text_size = strlen(text) + 1;
        label = allocate(sizeof *label + text_size);
        *label = (Label){kind, profile->labels.count};
        memcpy(label->text, text, text_size);
        vector_push(&profile->labels, label);
        map_put(&profile->labels_by_hash, (void *)key, label);
        profile->label_bytes += sizeof *label + text_size + 4 * sizeof(MapEntry);
    }
    mutex_unlock(&profile->lock);
    return label ? label->number : NO_ROOM_LABEL;
}

/* Threads and classes may be without number, and must leave room for the code, which the tables bound. */
u32 profile_label(Profile *profile, LabelKind kind, const char *text)
{
    bool is_code = kind != LABEL_THREAD && kind != LABEL_CLASS;
    return find_label(profile, kind, text, is_code ? SIZE_MAX : profile->byte_limit / LABEL_FRACTION);
}

static u64 label_method(Method *method, void *profile)
{
    AUTO_FREE char *text = format_string("%s.%s", class_external_name(method->holder), method->name->text);
    return profile_label(profile, method->holder->trusted ? LABEL_JDK : LABEL_PROGRAM, text);
}

/* So that the threads of a pool are one. */
static void fold_digits(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (!isdigit((u8)*from))
            *to++ = *from;
        else if (!isdigit((u8)from[1]))
            *to++ = '#';
    }
    *to = '\0';
}

static u32 label_thread(Profile *profile, const EventThread *thread)
{
    AUTO_FREE char *own_name = thread_name_text(thread->object);
    const char *name = own_name ?: thread->name ?: "";
    size_t length = strnlen(name, LONGEST_THREAD_NAME);
    while ((name[length] & 0xC0) == 0x80)
        length--;
    const char *prefix = !thread->is_virtual ? "" : length ? "virtual: " : "virtual";
    AUTO_FREE char *text = format_string("[%s%.*s]", prefix, (int)length, name);
    if (!profile->keeps_digits)
        fold_digits(text);
    return profile_label(profile, LABEL_THREAD, text);
}

void profile_open(Profile *profile)
{
    profile->began = os_nanos();
    profile->lock.rank = RANK_LEAF;
    profile_label(profile, LABEL_NOTE, "[no room]");
    profile_label(profile, LABEL_NOTE, "[truncated]");
    size_t cut = profile->byte_limit / CUT_FRACTION;
    profile->tables[CUT_STACKS] = stack_table_new(cut, label_method, profile);
    profile->tables[WHOLE_STACKS] = stack_table_new(
        profile->byte_limit - cut - profile->byte_limit / LABEL_FRACTION, label_method, profile);
}

void profile_close(Profile *profile)
{
    for (u32 i = 0; i < PROFILE_TABLE_COUNT; i++)
        stack_table_free(profile->tables[i]);
    VECTOR_FOR_EACH (label, &profile->labels)
        free(*label);
    vector_free(&profile->labels);
    map_free(&profile->labels_by_hash);
}

/* Only functions are drawn, so places within them must not make stacks differ. */
void profile_add(Profile *profile, const Event *event, u64 weight, const Class *cls)
{
    Stack stack = event->stack;
    StackFrame frames[stack.count + 1];
    uintptr_t native[MAX_NATIVE_DEPTH];
    for (u32 i = 0; i < stack.count; i++)
        frames[i] = (StackFrame){.method = stack.frames[i].method};
    for (u32 i = 0; i < stack.native_count; i++) /* it takes a return address */
        native[i] =
            (uintptr_t)_Unwind_FindEnclosingFunction((void *)(stack.native[i] + 1)) ?: stack.native[i];
    stack.frames = frames;
    stack.native = native;

    u64 tag = label_thread(profile, &event->thread);
    if (cls)
        tag |= (u64)profile_label(profile, LABEL_CLASS, class_source_name(cls)) << TAG_CLASS_SHIFT;
    KeptStack *kept = stack_table_intern(profile->tables[WHOLE_STACKS], &stack, tag);
    if (!kept) {
        stack.truncated |= stack.count > CUT_DEPTH;
        stack.count = MIN(stack.count, (u32)CUT_DEPTH);
        stack.native_count = MIN(stack.native_count, 1u);
        kept = stack_table_intern(profile->tables[CUT_STACKS], &stack, tag);
    }
    fetch_add(kept ? &kept->weight : &profile->unplaced, weight);
    fetch_add(&profile->samples, 1);
}
