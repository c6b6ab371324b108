#include "check/policy.h"

#include "base/map.h"

#include <fnmatch.h>

static const struct {
    const char *pattern;
    Role role;
} class_roles[] = {
#define CLASS(pattern, role) {pattern, ROLE_##role},
#include "jdk/race_policy.def"
};

static const struct {
    const char *holder, *method;
    Role role;
} method_roles[] = {
#define METHOD(holder, method, role) {holder, method, ROLE_##role},
#include "jdk/race_policy.def"
};

static const struct {
    const char *holder, *method, *callee;
} mutes[] = {
#define MUTE(holder, method, callee) {holder, method, callee},
#include "jdk/race_policy.def"
};

static const struct {
    const char *holder, *field;
} caches[] = {
#define CACHE(holder, field) {holder, field},
#include "jdk/race_policy.def"
};

static const Hook hooks[] = {
#define HOOK(holder, method, when, event, local) {holder, method, AT_##when, EVENT_##event, local, 0, 0},
#define SLICE(holder, method, access, array, start, count) \
    {holder, method, (count) == RESULT ? AT_RETURN : AT_ENTRY, EVENT_##access##_SLICE, array, start, count},
#include "jdk/race_policy.def"
};

/* What is known of a class's name. */
typedef struct Verdict {
    Role role;
    bool has_method_roles, has_hooks;
} Verdict;

static Mutex lock = {.rank = RANK_LEAF};
static Map verdicts;

/* Most patterns fail before their first wildcard. */
static bool matches(const char *pattern, const char *text)
{
    while (*text && *pattern == *text && *text != '[')
        pattern++, text++;
    return *pattern == '*' || *pattern == '?' || *pattern == '[' ? fnmatch(pattern, text, 0) == 0
                                                                 : *pattern == *text;
}

static bool matches_method(const char *holder, const char *pattern, const Method *method)
{
    if (!matches(holder, method->holder->name->text))
        return false;
    if (!strchr(pattern, '('))
        return matches(pattern, method->name->text);
    return !strncmp(pattern, method->name->text, method->name->length) &&
           matches(pattern + method->name->length, method->descriptor->text);
}

static Verdict judge(const char *name)
{
    Verdict verdict = {.role = ROLE_LIBRARY};
    for (size_t index = COUNT_OF(class_roles); index--;)
        if (matches(class_roles[index].pattern, name))
            verdict.role = class_roles[index].role;
    for (size_t index = 0; index < COUNT_OF(method_roles); index++)
        verdict.has_method_roles |= matches(method_roles[index].holder, name);
    for (size_t index = 0; index < COUNT_OF(hooks); index++)
        verdict.has_hooks |= matches(hooks[index].holder, name);
    return verdict;
}

static Verdict verdict_of(const Class *cls)
{
    /* The launcher of source files is the one part of the JDK that is plumbing, but not trusted. */
    if (!cls->trusted && cls->name != SYMBOL("com/sun/tools/javac/launcher/MemoryClassLoader"))
        return (Verdict){.role = ROLE_APPLICATION};
    mutex_lock(&lock);
    Verdict *verdict = map_get(&verdicts, cls->name);
    if (!verdict) {
        verdict = allocate(sizeof(Verdict));
        *verdict = judge(cls->name->text);
        map_put(&verdicts, cls->name, verdict);
    }
    mutex_unlock(&lock);
    return *verdict;
}

Role class_role(const Class *cls)
{
    return verdict_of(cls).role;
}

Role method_role(const Method *method)
{
    Verdict verdict = verdict_of(method->holder);
    for (size_t index = 0; verdict.has_method_roles && index < COUNT_OF(method_roles); index++)
        if (matches_method(method_roles[index].holder, method_roles[index].method, method))
            return method_roles[index].role;
    return verdict.role;
}

const char *muted_callee(const Method *method)
{
    for (size_t index = 0; index < COUNT_OF(mutes); index++)
        if (matches_method(mutes[index].holder, mutes[index].method, method))
            return mutes[index].callee;
    return NULL;
}

/* A pattern may match namesakes whose locals are not what the hook passes. A slice's has a descriptor, so
 * only a static method of some other class can be one. */
static bool has_operands(const Hook *hook, const Method *method)
{
    if (is_slice_event(hook->event))
        return !(method->access & ACC_STATIC) || !strpbrk(hook->holder, "*?[");
    int objects = !(method->access & ACC_STATIC);
    for (const char *type = method->descriptor->text + 1; *type == 'L'; type = descriptor_next(type))
        objects++;
    return hook->local < objects;
}

const Hook *next_hook(const Method *method, const Hook *previous)
{
    if (!verdict_of(method->holder).has_hooks)
        return NULL;
    for (const Hook *hook = previous ? previous + 1 : hooks; hook < hooks + COUNT_OF(hooks); hook++)
        if (matches_method(hook->holder, hook->method, method) && has_operands(hook, method))
            return hook;
    return NULL;
}

bool field_is_checked(const Field *field)
{
    if (field->access & (ACC_FINAL | ACC_VOLATILE) || field->injected)
        return false;
    if (!field->holder->trusted)
        return true;
    if (field->access & ACC_STATIC || field->stable || class_role(field->holder) != ROLE_OBJECT)
        return false;
    for (size_t index = 0; index < COUNT_OF(caches); index++)
        if (matches(caches[index].field, field->name->text) &&
            matches(caches[index].holder, field->holder->name->text))
            return false;
    return true;
}

static const Field *static_field_at(const Class *cls, size_t offset)
{
    for (u32 index = 0; cls && cls->file && index < cls->file->field_count; index++) {
        const Field *field = &cls->file->fields[index];
        if (field->offset == offset && field->access & ACC_STATIC)
            return field;
    }
    return NULL;
}

const Field *field_at(const Object *object, size_t offset)
{
    const Class *cls = class_of(object);
    if (cls->shape == SHAPE_MIRROR && offset >= cls->instance_size)
        return static_field_at(mirror_class(object), offset);
    FOR_EACH_INSTANCE_FIELD (field, cls)
        if (field->offset == offset)
            return field;
    return NULL;
}
