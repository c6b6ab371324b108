/* heap.c: objects, and walks of the heap. A walk stops the world, and its callbacks run meanwhile. */
#include "agent/tags.h"

#include "heap/host.h"
#include "heap/root_set.h"
#include "heap/thread_roots.h"
#include "link/loader.h"
#include "link/strings.h"

typedef struct Walk {
    RootVisitor roots;
    Env *env;
    jint filter;
    Class *only; /* or NULL */
    bool with_subclasses;
    const jvmtiHeapCallbacks *callbacks;
    void *user_data;
    bool aborted;

    /* Following references. */
    bool follows;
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
        tag_set(walk->env, sighting->object, sighting->tag);
}

static bool passes_filter(const Walk *walk, const Sighting *sighting)
{
    jint traits = (sighting->tag ? JVMTI_HEAP_FILTER_TAGGED : JVMTI_HEAP_FILTER_UNTAGGED) |
                  (sighting->class_tag ? JVMTI_HEAP_FILTER_CLASS_TAGGED : JVMTI_HEAP_FILTER_CLASS_UNTAGGED);
    return !(walk->filter & traits) && (!walk->only || class_of(sighting->object) == walk->only ||
                                        (walk->with_subclasses && is_instance(sighting->object, walk->only)));
}

static jint length_of(const Object *object)
{
    return class_is_array(class_of(object)) ? array_length(object) : -1;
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

/* Makes a callback about one object, whose arguments may name its Sighting, `seen`. */
#define SHOW_OBJECT(walk, object, callback, ...)                                                 \
    do {                                                                                         \
        Sighting seen = sight(walk, object);                                                     \
        if (!(walk)->aborted && passes_filter(walk, &seen)) {                                    \
            (walk)->aborted =                                                                    \
                (walk)->callbacks->callback(__VA_ARGS__, (walk)->user_data) & JVMTI_VISIT_ABORT; \
            store_tag(walk, &seen);                                                              \
        }                                                                                        \
    } while (0)

static void show_field(Walk *walk, Object *object, const Field *field, jint index)
{
    jvmtiHeapReferenceKind kind =
        field->access & ACC_STATIC ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD;
    if (field->type == TYPE_OBJECT && walk->follows)
        show_reference(walk, kind, index, object, get_object(object, field->offset));
    else if (field->type != TYPE_OBJECT && walk->callbacks->primitive_field_callback)
        SHOW_OBJECT(walk, object, primitive_field_callback, kind, &(jvmtiHeapReferenceInfo){.field = {index}},
                    seen.class_tag, &seen.tag,
                    (jvalue){.j = (jlong)load_slot(field->type, (u8 *)object + field->offset)},
                    (jvmtiPrimitiveType)type_facts[field->type].letter);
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
            if (statics == !!(field->access & ACC_STATIC))
                show_field(walk, object, field, index + i);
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
}

static void show_string(Walk *walk, Object *string)
{
    i32 length = string_length(string);
    AUTO_FREE jchar *chars = allocate(((size_t)length + 1) * sizeof(jchar));
    for (i32 i = 0; i < length; i++)
        chars[i] = string_char_at(string, i);
    SHOW_OBJECT(walk, string, string_primitive_value_callback, seen.class_tag, (jlong)object_size(string),
                &seen.tag, chars, length);
}

/* A mirror's fields are the static ones of its class. */
static void show_contents(Walk *walk, Object *object)
{
    const Class *cls = class_of(object);
    if (cls->shape == SHAPE_MIRROR && mirror_class(object))
        show_fields(walk, object, mirror_class(object), true);
    else if (cls->shape != SHAPE_MIRROR && (walk->follows || walk->callbacks->primitive_field_callback))
        show_fields(walk, object, cls, false);
    if (cls == known_classes[KNOWN_String] && walk->callbacks->string_primitive_value_callback &&
        get_object(object, offsets.String_value))
        show_string(walk, object);
    if (cls->shape == SHAPE_PRIMITIVE_ARRAY && walk->callbacks->array_primitive_value_callback)
        SHOW_OBJECT(walk, object, array_primitive_value_callback, seen.class_tag, (jlong)object_size(object),
                    &seen.tag, array_length(object),
                    (jvmtiPrimitiveType)type_facts[class_component(cls)->type].letter, array_data(object));
}

static void show_object(Object *object, void *context)
{
    Walk *walk = context;
    if (walk->callbacks->heap_iteration_callback)
        SHOW_OBJECT(walk, object, heap_iteration_callback, seen.class_tag, (jlong)object_size(object),
                    &seen.tag, length_of(object));
    show_contents(walk, object);
}

static void show_all_objects(void *walk)
{
    heap_for_each_object(show_object, walk);
}

static void show_references_of(Walk *walk, Object *object)
{
    const Class *cls = class_of(object);
    if (cls->shape != SHAPE_MIRROR)
        show_reference(walk, JVMTI_HEAP_REFERENCE_CLASS, -1, object, class_mirror(cls));
    else if (mirror_class(object))
        show_class(walk, object, mirror_class(object));
    show_contents(walk, object);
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
    thread_roots_visit_all(&walk->roots);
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

static jvmtiError walk_heap(jvmtiEnv *env, Walk walk, jclass only, jobject start)
{
    REQUIRE_CAPABILITY(can_tag_objects);
    REQUIRE_POINTERS(walk.callbacks);
    AGENT_ENTER();
    walk.env = env_of(env);
    walk.only = checked_class(only);
    walk.start = jni_object(start);
    REQUIRE(!only || walk.only, INVALID_CLASS);
    safepoint_run(self, "HeapWalk", walk.follows ? follow : show_all_objects, &walk);
    tags_start_sweeping();
    return JVMTI_ERROR_NONE;
}

static jvmtiError iterate_heap(jvmtiEnv *env, jint filter, jclass only, const jvmtiHeapCallbacks *callbacks,
                               const void *user_data)
{
    return walk_heap(env, (Walk){.filter = filter, .callbacks = callbacks, .user_data = (void *)user_data},
                     only, NULL);
}

static jvmtiError follow_references(jvmtiEnv *env, jint filter, jclass only, jobject start,
                                    const jvmtiHeapCallbacks *callbacks, const void *user_data)
{
    return walk_heap(
        env,
        (Walk){.filter = filter, .callbacks = callbacks, .user_data = (void *)user_data, .follows = true},
        only, start);
}

/* The walks of JVMTI 1.0, in terms of those */

typedef struct OldCallbacks {
    jvmtiHeapObjectCallback object;
    jvmtiHeapRootCallback root;
    jvmtiObjectReferenceCallback reference;
    const void *user_data;
} OldCallbacks;

static jint visit_control(jvmtiIterationControl control)
{
    return control == JVMTI_ITERATION_ABORT    ? JVMTI_VISIT_ABORT
           : control == JVMTI_ITERATION_IGNORE ? 0
                                               : JVMTI_VISIT_OBJECTS;
}

static jint relay_object(jlong class_tag, jlong size, jlong *tag, jint length, void *argument)
{
    const OldCallbacks *old = argument;
    return visit_control(old->object(class_tag, size, tag, (void *)old->user_data));
}

/* The kinds of reference have the same numbers in both versions, and those of root are in the same order. */
static jint relay_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info, jlong class_tag,
                            jlong referrer_class_tag, jlong size, jlong *tag, jlong *referrer_tag,
                            jint length, void *argument)
{
    const OldCallbacks *old = argument;
    if (!referrer_tag && old->root)
        return visit_control(old->root(kind - JVMTI_HEAP_REFERENCE_JNI_GLOBAL + JVMTI_HEAP_ROOT_JNI_GLOBAL,
                                       class_tag, size, tag, (void *)old->user_data));
    if (referrer_tag && old->reference)
        return visit_control(old->reference((jvmtiObjectReferenceKind)kind, class_tag, size, tag,
                                            *referrer_tag, info ? info->field.index : -1,
                                            (void *)old->user_data));
    return JVMTI_VISIT_OBJECTS;
}

static const jvmtiHeapCallbacks relays = {.heap_iteration_callback = relay_object,
                                          .heap_reference_callback = relay_reference};

static jvmtiError iterate_the_old_way(jvmtiEnv *env, jclass only, jvmtiHeapObjectFilter which,
                                      OldCallbacks old)
{
    REQUIRE(which >= JVMTI_HEAP_OBJECT_TAGGED && which <= JVMTI_HEAP_OBJECT_EITHER, ILLEGAL_ARGUMENT);
    REQUIRE_POINTERS(old.object);
    jint filter = which == JVMTI_HEAP_OBJECT_TAGGED     ? JVMTI_HEAP_FILTER_UNTAGGED
                  : which == JVMTI_HEAP_OBJECT_UNTAGGED ? JVMTI_HEAP_FILTER_TAGGED
                                                        : 0;
    return walk_heap(
        env, (Walk){.filter = filter, .with_subclasses = true, .callbacks = &relays, .user_data = &old}, only,
        NULL);
}

static jvmtiError iterate_over_heap(jvmtiEnv *env, jvmtiHeapObjectFilter which,
                                    jvmtiHeapObjectCallback callback, const void *user_data)
{
    return iterate_the_old_way(env, NULL, which, (OldCallbacks){callback, .user_data = user_data});
}

static jvmtiError iterate_over_instances(jvmtiEnv *env, jclass cls, jvmtiHeapObjectFilter which,
                                         jvmtiHeapObjectCallback callback, const void *user_data)
{
    REQUIRE(cls, INVALID_CLASS);
    return iterate_the_old_way(env, cls, which, (OldCallbacks){callback, .user_data = user_data});
}

static jvmtiError iterate_over_reachable(jvmtiEnv *env, jvmtiHeapRootCallback root,
                                         jvmtiStackReferenceCallback stack,
                                         jvmtiObjectReferenceCallback reference, const void *user_data)
{
    return follow_references(env, 0, NULL, NULL, &relays, &(OldCallbacks){NULL, root, reference, user_data});
}

static jvmtiError iterate_from_object(jvmtiEnv *env, jobject start, jvmtiObjectReferenceCallback reference,
                                      const void *user_data)
{
    REQUIRE(start, INVALID_OBJECT);
    REQUIRE_POINTERS(reference);
    return follow_references(env, 0, NULL, start, &relays, &(OldCallbacks){NULL, NULL, reference, user_data});
}

/* The rest */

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
    table->IterateOverHeap = iterate_over_heap;
    table->IterateOverInstancesOfClass = iterate_over_instances;
    table->IterateOverReachableObjects = iterate_over_reachable;
    table->IterateOverObjectsReachableFromObject = iterate_from_object;
    table->ForceGarbageCollection = force_collection;
    table->GetObjectSize = get_object_size;
    table->GetObjectHashCode = get_object_hash;
}
