/* builtin.c: finding a method among the builtins that the linker has gathered. */
#include "link/loader.h"
#include "link/native.h"
#include "link/reviewed.h"

#include <pthread.h>

enum { INDEX_SIZE = 2048 };

/* Hashed by method name, with linear probing. Small, so that building it touches little memory. */
typedef struct IndexEntry {
    u16 list; /* from 1; 0 in a free entry */
    u16 position;
} IndexEntry;

extern const BuiltinClass __start_weft_builtins[] __attribute__((visibility("hidden")));
extern const BuiltinClass __stop_weft_builtins[] __attribute__((visibility("hidden")));

static IndexEntry entries[INDEX_SIZE];

static u32 home_of(const char *name)
{
    u32 hash = 0;
    while (*name)
        hash = hash * 33 + (u8)*name++;
    return (hash * 0x9E3779B1u >> 16) % INDEX_SIZE;
}

static void build_index(void)
{
    size_t count = 0;
    for (const BuiltinClass *list = __start_weft_builtins; list < __stop_weft_builtins; list++) {
        count += list->count;
        VM_CHECK(count < INDEX_SIZE * 3 / 4, "too many builtins for their index");
        for (u16 position = 0; position < list->count; position++) {
            u32 at = home_of(list->builtins[position].name);
            while (entries[at].list)
                at = (at + 1) % INDEX_SIZE;
            entries[at] = (IndexEntry){(u16)(list - __start_weft_builtins + 1), position};
        }
    }
}

Slot builtin_do_nothing(Thread *self, Slot *arguments)
{
    return 0;
}

static const Builtin *lookup(const Method *method, bool available_only)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!class_is_of_the_jdk(method->holder) || !(method->access & ACC_NATIVE || method->intrinsic_candidate))
        return NULL;
    pthread_once(&once, build_index);
    for (u32 at = home_of(method->name->text); entries[at].list; at = (at + 1) % INDEX_SIZE) {
        const BuiltinClass *list = &__start_weft_builtins[entries[at].list - 1];
        const Builtin *builtin = &list->builtins[entries[at].position];
        if (!strcmp(builtin->name, method->name->text) && !strcmp(list->name, method->holder->name->text) &&
            (!builtin->descriptor || !strcmp(builtin->descriptor, method->descriptor->text)) &&
            (!available_only || !builtin->is_available || builtin->is_available()))
            return builtin;
    }
    return NULL;
}

const Builtin *builtin_find(const Method *method)
{
    const Builtin *builtin = lookup(method, true);
    return builtin && method_is_reviewed(method) ? builtin : NULL;
}

bool builtin_depends_on_machine(const Method *method)
{
    const Builtin *builtin = lookup(method, false);
    return builtin && builtin->is_available;
}

void builtins_for_each(void (*visit)(const char *holder, const Builtin *builtin))
{
    for (const BuiltinClass *list = __start_weft_builtins; list < __stop_weft_builtins; list++)
        for (size_t position = 0; position < list->count; position++)
            visit(list->name, &list->builtins[position]);
}
