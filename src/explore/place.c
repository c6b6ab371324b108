#include "explore/place.h"

#include "base/map.h"
#include "interp/stack.h"
#include "thread/platform_thread.h"

static bool name_matches(const char *name, const char *pattern)
{
    while (*pattern && *pattern == *name)
        pattern++, name++;
    return *pattern == '*' || *pattern == *name;
}

bool method_matches(const Method *method, const char *holder, const char *name)
{
    return name_matches(method->name->text, name) && name_matches(method->holder->name->text, holder);
}

bool method_is_quiet(const Method *method)
{
    static const char *const patterns[][2] = {
#define QUIET(holder, name) {holder, name},
#include "jdk/switch_points.def"
    };
    for (size_t i = 0; !is_application(method->holder) && i < COUNT_OF(patterns); i++) {
        if (method_matches(method, patterns[i][0], patterns[i][1]))
            return true;
    }
    return false;
}

/* Only for the JDK's named classes, which are never unloaded. */
static bool is_quiet_cached(const Method *method)
{
    static Map answers;
    static bool no = false, yes = true;
    bool *answer = map_get(&answers, method);
    if (!answer)
        map_put(&answers, method, answer = method_is_quiet(method) ? &yes : &no);
    return *answer;
}

Whereabouts place_of(Thread *self)
{
    const PlatformThread *platform = self->life.platform;
    Whereabouts place = {.is_quiet = !platform || !platform->is_live ||
                                     (platform->is_carrier && !self->continuation)};
    for (StackWalk walk = stack_walk(self); !place.is_quiet && stack_walk_next(&walk);) {
        const Method *method = walk.method;
        Position position = {.method = low_pointer(method), .bci = walk.bci};
        if (!place.top.method && walk.bci != BCI_NATIVE)
            place.top = position;
        if (method->holder->hidden)
            continue;
        if (is_application(method->holder)) {
            place.site = position;
            return place;
        }
        if (method == known_methods[KNOWN_Continuation_enter])
            break;
        place.is_quiet = is_quiet_cached(method);
        if (!method->hidden && method->name != SYMBOL("run"))
            place.callee = method;
    }
    return place;
}

bool is_housekeeper(const Object *thread)
{
    const char *name = class_of(thread)->name->text;
    return !strcmp(name, "jdk/internal/misc/InnocuousThread") || !strncmp(name, "java/lang/ref/", 14);
}
