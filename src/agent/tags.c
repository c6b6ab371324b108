/* tags.c: tags are found by identity hash, which follows an object when it moves; so the collector knows
 * nothing of them but their weak handles. A service thread removes those of dead objects after each
 * collection. */
#include "agent/tags.h"

#include "agent/events.h"
#include "base/map.h"
#include "heap/host.h"

typedef struct Tag {
    struct Tag *next; /* with the same hash */
    Handle *object;
    jlong value;
} Tag;

/* Guarded by agent_lock. */
typedef struct TagTable {
    Map chains; /* each begins with a Tag that is only a head */
} TagTable;

/* An object that has no hash yet has no tag, and finds no chain. */
static const void *key_of(const Object *object)
{
    return (const void *)((uintptr_t)(load_relaxed(&object->mark) >> MARK_HASH_SHIFT) << 3 | 4);
}

static Tag *find_tag(const Env *env, const Object *object)
{
    const Tag *head = env->tags ? map_get(&env->tags->chains, key_of(object)) : NULL;
    Tag *tag = head ? head->next : NULL;
    while (tag && handle_get(tag->object) != object)
        tag = tag->next;
    return tag;
}

jlong tag_get(const Env *env, const Object *object)
{
    mutex_lock(&agent_lock);
    const Tag *tag = find_tag(env, object);
    jlong value = tag ? tag->value : 0;
    mutex_unlock(&agent_lock);
    return value;
}

void tag_set(Thread *self, Env *env, Object *object, jlong value)
{
    if (value)
        identity_hash(self, object);
    mutex_lock(&agent_lock);
    Tag *tag = find_tag(env, object);
    if (!tag && value) {
        env->tags = env->tags ?: allocate(sizeof(TagTable));
        Tag *head = map_get(&env->tags->chains, key_of(object));
        if (!head)
            map_put(&env->tags->chains, key_of(object), head = allocate(sizeof(Tag)));
        tag = allocate(sizeof(Tag));
        *tag = (Tag){.next = head->next, .object = handle_new_weak(object)};
        head->next = tag;
    }
    if (tag)
        tag->value = value;
    mutex_unlock(&agent_lock);
}

typedef VECTOR(jlong) Values;

/* Removes the tags that are zero, or dead; and returns the values of the latter. */
static Values sweep(Env *env)
{
    Values freed = {0};
    VECTOR(const void *) emptied = {0};
    mutex_lock(&agent_lock);
    for (MapEntry *entry = NULL; env->tags && (entry = map_next(&env->tags->chains, entry));) {
        Tag *head = entry->value;
        for (Tag **link = &head->next, *tag; (tag = *link);) {
            if (tag->value && handle_get(tag->object) && !env->disposed) {
                link = &tag->next;
                continue;
            }
            if (tag->value)
                vector_push(&freed, tag->value);
            *link = tag->next;
            handle_free(tag->object);
            free(tag);
        }
        if (!head->next)
            vector_push(&emptied, entry->key);
    }
    VECTOR_FOR_EACH (key, &emptied)
        free(map_remove(&env->tags->chains, *key));
    mutex_unlock(&agent_lock);
    vector_free(&emptied);
    return freed;
}

static void sweep_after_collections(Thread *self, void *unused)
{
    for (u32 seen = 0;; heap_await_collection(self, &seen)) {
        FOR_EACH_ENV(env)
        {
            Values freed = sweep(env);
            for (u32 i = 0; i < freed.count && event_is_enabled(self, env, JVMTI_EVENT_OBJECT_FREE); i++)
                event_deliver(self, env, JVMTI_EVENT_OBJECT_FREE,
                              (Word[MAX_EVENT_WORDS]){(Word)freed.items[i]});
            vector_free(&freed);
        }
    }
}

void tags_start_sweeping(void)
{
    static bool started;
    if (!exchange(&started, true) && !host_start_service_thread("JVMTI tags", sweep_after_collections, NULL))
        store_relaxed(&started, false);
}

static jvmtiError get_tag(jvmtiEnv *env, jobject reference, jlong *value)
{
    REQUIRE_CAPABILITY(can_tag_objects);
    REQUIRE_POINTERS(value);
    AGENT_ENTER();
    REQUIRE(jni_object(reference), INVALID_OBJECT);
    *value = tag_get(env_of(env), jni_object(reference));
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_tag(jvmtiEnv *env, jobject reference, jlong value)
{
    REQUIRE_CAPABILITY(can_tag_objects);
    AGENT_ENTER();
    REQUIRE(jni_object(reference), INVALID_OBJECT);
    tag_set(self, env_of(env), jni_object(reference), value);
    tags_start_sweeping();
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_tagged(jvmtiEnv *env, jint wanted_count, const jlong *wanted, jint *count,
                             jobject **objects, jlong **values)
{
    REQUIRE_CAPABILITY(can_tag_objects);
    REQUIRE(wanted_count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE_POINTERS(wanted && count);
    for (jint i = 0; i < wanted_count; i++)
        REQUIRE(wanted[i], ILLEGAL_ARGUMENT);
    AGENT_ENTER();
    Map is_wanted = {0};
    for (jint i = 0; i < wanted_count; i++)
        map_put(&is_wanted, (const void *)wanted[i], &is_wanted);
    References found = {0};
    Values found_values = {0};
    *count = 0;
    mutex_lock(&agent_lock);
    const TagTable *table = env_of(env)->tags;
    for (MapEntry *entry = NULL; table && (entry = map_next(&table->chains, entry));) {
        for (const Tag *tag = ((Tag *)entry->value)->next; tag; tag = tag->next) {
            if (!tag->value || !handle_get(tag->object) || !map_get(&is_wanted, (const void *)tag->value))
                continue;
            ++*count;
            if (objects)
                vector_push(&found, jni_local(self, handle_get(tag->object)));
            if (values)
                vector_push(&found_values, tag->value);
        }
    }
    mutex_unlock(&agent_lock);
    map_free(&is_wanted);
    if (objects)
        *objects = found.items;
    if (values)
        *values = found_values.items;
    return JVMTI_ERROR_NONE;
}

void add_tag_functions(FunctionTable *table)
{
    table->GetTag = get_tag;
    table->SetTag = set_tag;
    table->GetObjectsWithTags = get_tagged;
}
