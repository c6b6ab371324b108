/* heap.c: objects, and walks of the heap. A walk stops the world, and its callbacks run meanwhile. It reports
 * objects and references, but no primitive values. */
#include "agent/tags.h"

#include "heap/host.h"
#include "heap/root_set.h"
#include "link/loader.h"

typedef struct Walk {
    RootVisitor roots;
    Thread *self;
    Env *env;
    jint filter;
    const Class *only; /* or NULL */
    const jvmtiHeapCallbacks *callbacks;
    void *user_data;
    bool aborted;

    /* Following references. */
    Object *start;
    Map reached;
    VECTOR(Object *) pending;
} Walk;

/* An object as a callback sees it. */
typedef struct Sighting {
    Object *object;
    jlong class_tag, tag, old_tag;
} Sighting;

static Sighting sight(const Walk *walk, Object *object)
{
    if (!object)
        return (Sighting){0};
    jlong tag = tag_get(walk->env, object);
    return (Sighting){object, tag_get(walk->env, class_mirror(class_of(object))), tag, tag};
}

static void store_tag(const Walk *walk, const Sighting *sighting)
{
    if (sighting->tag != sighting->old_tag)
        tag_set(walk->self, walk->env, sighting->object, sighting->tag);
}

static bool passes_filter(const Walk *walk, const Sighting *sighting)
{
    jint traits = (sighting->tag ? JVMTI_HEAP_FILTER_TAGGED : JVMTI_HEAP_FILTER_UNTAGGED) |
                  (sighting->class_tag ? JVMTI_HEAP_FILTER_CLASS_TAGGED : JVMTI_HEAP_FILTER_CLASS_UNTAGGED);
    return !(walk->filter & traits) && (!walk->only || class_of(sighting->object) == walk->only);
}

static jint length_of(const Object *object)
{
    return class_is_array(class_of(object)) ? array_length(object) : -1;
}

static void show_object(Object *object, void *context)
{
    Walk *walk = context;
    Sighting seen = sight(walk, object);
    if (walk->aborted || !passes_filter(walk, &seen))
        return;
    walk->aborted = walk->callbacks->heap_iteration_callback(seen.class_tag, (jlong)object_size(object),
                                                             &seen.tag, length_of(object), walk->user_data) &
                    JVMTI_VISIT_ABORT;
    store_tag(walk, &seen);
}

static void show_all_objects(void *argument)
{
    Walk *walk = argument;
    if (walk->callbacks->heap_iteration_callback)
        heap_for_each_object(show_object, walk);
}

static void reach(Walk *walk, Object *object)
{
    if (!map_get(&walk->reached, object)) {
        map_put(&walk->reached, object, object);
        vector_push(&walk->pending, object);
    }
}

/* `from` is NULL for a root, and `index` is -1 for a kind that has none. */
static void show_reference(Walk *walk, jvmtiHeapReferenceKind kind, jint index, Object *from, Object *to)
{
    if (!to || walk->aborted)
        return;
    Sighting target = sight(walk, to);
    jint control = JVMTI_VISIT_OBJECTS;
    if (walk->callbacks->heap_reference_callback && passes_filter(walk, &target)) {
        Sighting source = sight(walk, from);
        jvmtiHeapReferenceInfo info = {.field = {index}}; /* an array's index is in the same place */
        control =
            walk->callbacks->heap_reference_callback(kind, index < 0 ? NULL : &info, target.class_tag,
                                                     source.class_tag, (jlong)object_size(to), &target.tag,
                                                     !from        ? NULL
                                                     : from == to ? &target.tag
                                                                  : &source.tag,
                                                     length_of(to), walk->user_data);
        store_tag(walk, &source);
        store_tag(walk, &target);
    }
    walk->aborted = control & JVMTI_VISIT_ABORT;
    if (control & JVMTI_VISIT_OBJECTS)
        reach(walk, to);
}

static void show_root(RootVisitor *visitor, Ref *root)
{
    Walk *walk = (Walk *)visitor;
    Ref ref;
    memcpy(&ref, root, sizeof ref);
    show_reference(walk, JVMTI_HEAP_REFERENCE_OTHER, -1, NULL, decode(ref));
}

static jint declared_fields(const Class *cls)
{
    jint count = cls->file ? cls->file->field_count : 0;
    while (count && cls->file->fields[count - 1].injected)
        count--;
    return count;
}

/* JVMTI numbers the fields of all of a class's interfaces first, and then its own from Object down. */
static void show_fields(Walk *walk, Object *object, const Class *cls, bool statics)
{
    jint index = 0;
    for (u32 i = 0; i < cls->all_interface_count; i++)
        index += declared_fields(cls->all_interfaces[i]);
    for (const Class *holder = cls; holder; holder = holder->super)
        index += declared_fields(holder);
    for (const Class *holder = cls; holder; holder = statics ? NULL : holder->super) {
        index -= declared_fields(holder);
        for (jint i = 0; i < declared_fields(holder); i++) {
            const Field *field = &holder->file->fields[i];
            if (field->type == TYPE_OBJECT && statics == !!(field->access & ACC_STATIC))
                show_reference(walk, statics ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD,
                               index + i, object, get_object(object, field->offset));
        }
    }
}

static void show_class(Walk *walk, Object *mirror, const Class *cls)
{
    if (cls->super && cls->super->super)
        show_reference(walk, JVMTI_HEAP_REFERENCE_SUPERCLASS, -1, mirror, class_mirror(cls->super));
    for (u32 i = 0; i < cls->interface_count; i++)
        show_reference(walk, JVMTI_HEAP_REFERENCE_INTERFACE, -1, mirror, class_mirror(cls->interfaces[i]));
    show_reference(walk, JVMTI_HEAP_REFERENCE_CLASS_LOADER, -1, mirror, decode(cls->loader->object));
    show_reference(walk, JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN, -1, mirror,
                   get_object(mirror, offsets.Class_protectionDomain));
    show_fields(walk, mirror, cls, true);
}

static void show_references_of(Walk *walk, Object *object)
{
    const Class *cls = class_of(object);
    if (cls->shape == SHAPE_MIRROR) {
        if (mirror_class(object))
            show_class(walk, object, mirror_class(object));
        return;
    }
    show_reference(walk, JVMTI_HEAP_REFERENCE_CLASS, -1, object, class_mirror(cls));
    show_fields(walk, object, cls, false);
    for (i32 i = 0; cls->shape == SHAPE_OBJECT_ARRAY && i < array_length(object); i++)
        show_reference(walk, JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT, i, object, array_get(object, i));
    if (cls->shape == SHAPE_STACK_CHUNK)
        host_visit_stack_chunk(object, &walk->roots);
}

/* Which frame or handle a root is in is not told apart. */
static void show_roots(Walk *walk)
{
    VECTOR_FOR_EACH (thread, &threads)
        show_reference(walk, JVMTI_HEAP_REFERENCE_THREAD, -1, NULL, decode((*thread)->carrier));
    roots_visit_threads(&walk->roots);
    roots_visit_handles(&walk->roots, false);
    roots_visit_realms(&walk->roots, false);
}

static void follow(void *argument)
{
    Walk *walk = argument;
    walk->roots.visit = show_root;
    if (walk->start)
        reach(walk, walk->start);
    else
        show_roots(walk);
    while (walk->pending.count && !walk->aborted)
        show_references_of(walk, vector_pop(&walk->pending));
    map_free(&walk->reached);
    vector_free(&walk->pending);
}

static jvmtiError walk_heap(jvmtiEnv *env, void (*operation)(void *), jint filter, jclass only, jobject start,
                            const jvmtiHeapCallbacks *callbacks, const void *user_data)
{
    REQUIRE_CAPABILITY(can_tag_objects);
    REQUIRE_POINTERS(callbacks);
    REQUIRE(!callbacks->primitive_field_callback && !callbacks->array_primitive_value_callback &&
                !callbacks->string_primitive_value_callback,
            NOT_AVAILABLE);
    AGENT_ENTER();
    Walk walk = {.self = self,
                 .env = env_of(env),
                 .filter = filter,
                 .only = checked_class(only),
                 .callbacks = callbacks,
                 .user_data = (void *)user_data,
                 .start = jni_object(start)};
    REQUIRE(!only || walk.only, INVALID_CLASS);
    safepoint_run(self, "HeapWalk", operation, &walk);
    tags_start_sweeping();
    return JVMTI_ERROR_NONE;
}

static jvmtiError iterate_heap(jvmtiEnv *env, jint filter, jclass only, const jvmtiHeapCallbacks *callbacks,
                               const void *user_data)
{
    return walk_heap(env, show_all_objects, filter, only, NULL, callbacks, user_data);
}

static jvmtiError follow_references(jvmtiEnv *env, jint filter, jclass only, jobject start,
                                    const jvmtiHeapCallbacks *callbacks, const void *user_data)
{
    return walk_heap(env, follow, filter, only, start, callbacks, user_data);
}

static jvmtiError force_collection(jvmtiEnv *env)
{
    AGENT_ENTER();
    heap_collect(self, "JvmtiEnv ForceGarbageCollection");
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_object_size(jvmtiEnv *env, jobject reference, jlong *size)
{
    REQUIRE_POINTERS(size);
    AGENT_ENTER();
    REQUIRE(jni_object(reference), INVALID_OBJECT);
    *size = (jlong)object_size(jni_object(reference));
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_object_hash(jvmtiEnv *env, jobject reference, jint *hash)
{
    REQUIRE_POINTERS(hash);
    AGENT_ENTER();
    REQUIRE(jni_object(reference), INVALID_OBJECT);
    *hash = identity_hash(self, jni_object(reference));
    return JVMTI_ERROR_NONE;
}

void add_heap_functions(FunctionTable *table)
{
    table->IterateThroughHeap = iterate_heap;
    table->FollowReferences = follow_references;
    table->ForceGarbageCollection = force_collection;
    table->GetObjectSize = get_object_size;
    table->GetObjectHashCode = get_object_hash;
}
