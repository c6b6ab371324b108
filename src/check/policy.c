#include "check/policy.h"

#include "base/map.h"

#include <fnmatch.h>

static const struct {
    const char *pattern;
    Role role;
} roles[] = {
#define ROLE(pattern, role) {pattern, ROLE_##role},
#include "check/policy.def"
};

static const Hook hooks[] = {
#define HOOK(holder, method, when, event, local) {holder, method, AT_##when, EVENT_##event, local},
#include "check/policy.def"
};

/* What maps and dates make on first use: two threads that only read would race on these. */
static const char *const lazy_views[] = {"keySet",        "values",
                                         "entrySet",      "navigableKeySet",
                                         "descendingMap", "descendingMapView",
                                         "entrySetView",  "navigableKeySetView",
                                         "cdate"};

/* What is known of a class's name. */
typedef struct Verdict {
    Role role;
    bool has_own_methods; /* some method has another role, or a hook */
} Verdict;

static Mutex lock = {.rank = RANK_LEAF};
static Map verdicts;

static bool matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, 0) == 0;
}

/* The method's name in a pattern that is for this class's methods; else NULL. */
static const char *method_in(const char *pattern, const Symbol *name)
{
    return strncmp(pattern, name->text, name->length) == 0 && pattern[name->length] == '.'
               ? pattern + name->length + 1
               : NULL;
}

static Verdict judge(const Symbol *name)
{
    Verdict verdict = {ROLE_LIBRARY, false};
    for (size_t index = COUNT_OF(roles); index--;) {
        verdict.has_own_methods |= method_in(roles[index].pattern, name) != NULL;
        if (matches(roles[index].pattern, name->text))
            verdict.role = roles[index].role;
    }
    for (size_t index = 0; index < COUNT_OF(hooks); index++)
        verdict.has_own_methods |= matches(hooks[index].holder, name->text);
    return verdict;
}

static Verdict verdict_of(const Class *cls)
{
    /* The launcher of source files is the one part of the JDK that is plumbing, but not trusted. */
    if (!cls->trusted && cls->name != SYMBOL("com/sun/tools/javac/launcher/MemoryClassLoader"))
        return (Verdict){ROLE_APPLICATION, false};
    mutex_lock(&lock);
    Verdict *verdict = map_get(&verdicts, cls->name);
    if (!verdict) {
        verdict = allocate(sizeof(Verdict));
        *verdict = judge(cls->name);
        map_put(&verdicts, cls->name, verdict);
    }
    mutex_unlock(&lock);
    return *verdict;
}

Role role_of(const Class *cls, const Method *method)
{
    Verdict verdict = verdict_of(cls);
    for (size_t index = 0; method && verdict.has_own_methods && index < COUNT_OF(roles); index++) {
        const char *name = method_in(roles[index].pattern, cls->name);
        if (name && strcmp(name, method->name->text) == 0)
            return roles[index].role;
    }
    return verdict.role;
}

static bool hook_matches(const Hook *hook, const Method *method)
{
    const char *descriptor = strchr(hook->method, '(');
    bool same_method = descriptor ? method->name->length == (size_t)(descriptor - hook->method) &&
                                        !strncmp(hook->method, method->name->text, method->name->length) &&
                                        !strcmp(descriptor, method->descriptor->text)
                                  : matches(hook->method, method->name->text);
    /* The locals that it passes must be objects. */
    u32 objects = !(method->access & ACC_STATIC);
    for (const char *type = method->descriptor->text + 1; *type == 'L'; type = descriptor_next(type))
        objects++;
    return same_method && hook->local < (int)objects && matches(hook->holder, method->holder->name->text);
}

const Hook *next_hook(const Method *method, const Hook *previous)
{
    if (!verdict_of(method->holder).has_own_methods)
        return NULL;
    for (const Hook *hook = previous ? previous + 1 : hooks; hook < hooks + COUNT_OF(hooks); hook++)
        if (hook_matches(hook, method))
            return hook;
    return NULL;
}

bool field_is_checked(const Field *field)
{
    if (field->access & (ACC_FINAL | ACC_VOLATILE) || field->injected)
        return false;
    if (!field->holder->trusted)
        return true;
    if (field->access & ACC_STATIC || field->stable || role_of(field->holder, NULL) != ROLE_OBJECT)
        return false;
    for (size_t index = 0; index < COUNT_OF(lazy_views); index++)
        if (strcmp(field->name->text, lazy_views[index]) == 0)
            return false;
    return true;
}

static const Field *declared_field_at(const Class *cls, size_t offset, bool is_static)
{
    for (u32 index = 0; cls && cls->file && index < cls->file->field_count; index++) {
        const Field *field = &cls->file->fields[index];
        if (field->offset == offset && !(field->access & ACC_STATIC) == !is_static)
            return field;
    }
    return NULL;
}

const Field *field_at(const Object *object, size_t offset)
{
    const Class *cls = class_of(object);
    if (cls->shape == SHAPE_MIRROR && offset >= cls->instance_size)
        return declared_field_at(mirror_class(object), offset, true);
    const Field *field = NULL;
    for (; cls && !field; cls = cls->super)
        field = declared_field_at(cls, offset, false);
    return field;
}
