/* tags.c: tags are found by address, and their table is rebuilt from its weak handles at the first use after
 * a collection; so the collector knows nothing of them. A service thread reports those of dead objects.
 *
 * Rejected: finding them by identity hash. A debugger tags all that it sees, and the program would then get
 * other hashes than without one, which breaks the replay of a schedule. */
#include "agent/tags.h"

#include "agent/events.h"
#include "base/map.h"
#include "heap/collect.h"
#include "heap/host.h"

typedef struct Tag {
    Handle *object;
    jlong value;
} Tag;

typedef VECTOR(jlong) Values;

/* Guarded by agent_lock. */
typedef struct TagTable {
    Map by_address;
    u64 collections; /* when the addresses were right */
    Values freed;    /* yet to be reported */
} TagTable;

static void free_tag(Tag *tag)
{
    handle_free(tag->object);
    free(tag);
}

static TagTable *current_table(Env *env)
{
    ASSERT_LOCKED(&agent_lock);
    TagTable *table = env->tags = env->tags ?: allocate(sizeof(TagTable));
    if (table->collections == collect_count())
        return table;
    Map stale = table->by_address;
    table->by_address = (Map){0};
    table->collections = collect_count();
    for (MapEntry *entry = NULL; (entry = map_next(&stale, entry));) {
        Tag *tag = entry->value;
        if (handle_get(tag->object) && !env->disposed) {
            map_put(&table->by_address, handle_get(tag->object), tag);
        } else {
            vector_push(&table->freed, tag->value);
            free_tag(tag);
        }
    }
    map_free(&stale);
    return table;
}

jlong tag_get(Env *env, const Object *object)
{
    mutex_lock(&agent_lock);
    const Tag *tag = map_get(&current_table(env)->by_address, object);
    jlong value = tag ? tag->value : 0;
    mutex_unlock(&agent_lock);
    return value;
}

void tag_set(Env *env, Object *object, jlong value)
{
    mutex_lock(&agent_lock);
    Map *tags = &current_table(env)->by_address;
    Tag *tag = map_get(tags, object);
    if (tag && value)
        tag->value = value;
    else if (tag)
        free_tag(map_remove(tags, object));
    else if (value)
        map_put(tags, object, return_bytes(&(Tag){handle_new_weak(object), value}, sizeof(Tag)));
    mutex_unlock(&agent_lock);
}

static Values take_freed(Env *env)
{
    mutex_lock(&agent_lock);
    TagTable *table = current_table(env);
    Values freed = table->freed;
    table->freed = (Values){0};
    mutex_unlock(&agent_lock);
    return freed;
}

static void sweep_after_collections(Thread *self, void *unused)
{
    for (u32 seen = 0;; heap_await_collection(self, &seen)) {
        FOR_EACH_ENV (env) {
            Values freed = take_freed(env);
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
    tag_set(env_of(env), jni_object(reference), value);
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
    const Map *tags = &current_table(env_of(env))->by_address;
    for (MapEntry *entry = NULL; (entry = map_next(tags, entry));) {
        const Tag *tag = entry->value;
        if (!map_get(&is_wanted, (const void *)tag->value))
            continue;
        ++*count;
        if (objects)
            vector_push(&found, jni_local(self, handle_get(tag->object)));
        if (values)
            vector_push(&found_values, tag->value);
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
