/* transform.c: agents' changes to class files, as they are loaded and afterwards. */
#include "agent/classes.h"
#include "agent/events.h"
#include "agent/watch.h"
#include "link/initialize.h"
#include "link/module.h"
#include "link/redefine.h"

/* One class file on its way through the hooks. */
typedef struct Passage {
    Loader *loader;
    const Symbol *name; /* may be NULL */
    Object *protection_domain;
    Class *redefined;
    Bytes bytes;
    Bytes untransformed; /* what the first retransforming agent to make a change was given */
    VECTOR(void *) buffers;
} Passage;

static void run_hooks(Thread *self, Passage *passage, bool retransforming)
{
    FOR_EACH_ENV (env) {
        if (env->retransforms != retransforming ||
            !event_is_enabled(self, env, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK))
            continue;
        EVENT_SCOPE(self);
        jint length = 0;
        u8 *bytes = NULL;
        Word words[MAX_EVENT_WORDS] = {(Word)thread_env(self),
                                       (Word)jni_local_class(self, passage->redefined),
                                       (Word)jni_local(self, decode(passage->loader->object)),
                                       (Word)(passage->name ? passage->name->text : NULL),
                                       (Word)jni_local(self, passage->protection_domain),
                                       passage->bytes.length,
                                       (Word)passage->bytes.start,
                                       (Word)&length,
                                       (Word)&bytes};
        event_deliver(self, env, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, words);
        if (!bytes)
            continue;
        if (retransforming && !passage->untransformed.start)
            passage->untransformed = passage->bytes;
        vector_push(&passage->buffers, bytes);
        passage->bytes = (Bytes){bytes, (u32)MAX(length, 0)};
    }
}

static void end_passage(Passage *passage)
{
    while (passage->buffers.count)
        free(vector_pop(&passage->buffers));
    vector_free(&passage->buffers);
}

/* Code that an agent has added may call the agent, which is in an unnamed module. */
static void let_module_read_agents(Thread *self, const Class *cls)
{
    Object *module = class_module(cls)->name ? module_object(class_module(cls)) : NULL;
    if (!module || exchange(&class_module(cls)->transformed, true))
        return;
    SHELTER_EXCEPTION(self);
    call_library(self, CALL_transformedByAgent, &(Value){.l = module});
}

static bool is_own_class(const Symbol *name)
{
    return name && (!strncmp(name->text, "java/lang/Weft", 14) ||
                    !strncmp(name->text, "jdk/internal/reflect/Weft", 25));
}

Class *agent_define_class(Thread *self, const Definition *definition,
                          Class *(*define)(Thread *self, const Definition *definition))
{
    if (definition->hidden || !self->current || is_own_class(definition->name))
        return define(self, definition);
    Passage passage = {definition->loader, definition->name, definition->protection_domain,
                       .bytes = definition->bytes};
    run_hooks(self, &passage, false);
    run_hooks(self, &passage, true);
    if (!passage.buffers.count)
        return define(self, definition);

    Definition changed = *definition;
    changed.bytes = passage.bytes;
    changed.untransformed = passage.untransformed;
    changed.in_place = false;
    changed.transformed = true;
    Class *cls = define(self, &changed);
    end_passage(&passage);
    if (cls)
        let_module_read_agents(self, cls);
    return cls;
}

/* Redefinition */

/* The VM counts on the code of its own classes, and of Continuation. */
static bool is_modifiable(const Class *cls)
{
    return cls->file && !cls->hidden && !is_own_class(cls->name) && cls != known_classes[KNOWN_Continuation];
}

static jvmtiError is_modifiable_class(jvmtiEnv *env, jclass reference, jboolean *result)
{
    REQUIRE_POINTERS(result);
    ENTER_WITH_CLASS(reference);
    *result = is_modifiable(cls);
    return JVMTI_ERROR_NONE;
}

static jvmtiError error_of_exception(Thread *self)
{
    static const struct {
        KnownClass thrown;
        jvmtiError error;
    } errors[] = {
        {KNOWN_UnsupportedClassVersionError, JVMTI_ERROR_UNSUPPORTED_VERSION},
        {KNOWN_ClassFormatError, JVMTI_ERROR_INVALID_CLASS_FORMAT},
        {KNOWN_ClassCircularityError, JVMTI_ERROR_CIRCULAR_CLASS_DEFINITION},
        {KNOWN_OutOfMemoryError, JVMTI_ERROR_OUT_OF_MEMORY},
    };
    const Class *thrown = class_of(take_exception(self));
    for (size_t i = 0; i < COUNT_OF(errors); i++) {
        if (thrown == known_classes[errors[i].thrown])
            return errors[i].error;
    }
    return JVMTI_ERROR_FAILS_VERIFICATION;
}

static const jvmtiError refusals[] = {
    [REFUSAL_NONE] = JVMTI_ERROR_NONE,
    [REFUSAL_NAME] = JVMTI_ERROR_NAMES_DONT_MATCH,
    [REFUSAL_SUPERTYPES] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED,
    [REFUSAL_MODIFIERS] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED,
    [REFUSAL_ATTRIBUTES] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED,
    [REFUSAL_FIELDS] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED,
    [REFUSAL_METHOD_ADDED] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED,
    [REFUSAL_METHOD_REMOVED] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED,
    [REFUSAL_METHOD_MODIFIERS] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED,
};

/* With no bytes, the class is retransformed. */
static jvmtiError prepare_version(Thread *self, jclass reference, Bytes bytes, ClassFile **version)
{
    Class *cls = checked_class(reference);
    REQUIRE(cls, INVALID_CLASS);
    REQUIRE(is_modifiable(cls), UNMODIFIABLE_CLASS);
    if (!class_link(self, cls))
        return error_of_exception(self);
    Passage passage = {cls->loader, cls->name, get_object(class_mirror(cls), offsets.Class_protectionDomain),
                       cls, .bytes = bytes.start ? bytes : class_file_untransformed(cls->file)};
    if (bytes.start)
        run_hooks(self, &passage, false);
    run_hooks(self, &passage, true);
    Refusal refusal = REFUSAL_NONE;
    *version = redefinition_prepare(self, cls, passage.bytes, passage.untransformed, &refusal);
    end_passage(&passage);
    if (has_exception(self))
        return error_of_exception(self);
    if (*version)
        let_module_read_agents(self, cls);
    return refusals[refusal];
}

/* All or none. One of the two lists is NULL. */
static jvmtiError redefine(jvmtiEnv *env, jint count, const jvmtiClassDefinition *definitions,
                           const jclass *classes)
{
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE_POINTERS(definitions || classes);
    for (jint i = 0; definitions && i < count; i++) {
        REQUIRE_POINTERS(definitions[i].class_bytes);
        REQUIRE(definitions[i].class_byte_count > 0, INVALID_CLASS_FORMAT);
    }
    AGENT_ENTER();
    AUTO_FREE ClassFile **versions = allocate(((size_t)count + 1) * sizeof(ClassFile *));
    for (jint i = 0; i < count; i++) {
        Bytes bytes = definitions ? (Bytes){definitions[i].class_bytes, (u32)definitions[i].class_byte_count}
                                  : (Bytes){0};
        TRY(prepare_version(self, definitions ? definitions[i].klass : classes[i], bytes, &versions[i]));
    }
    redefinition_install(self, versions, (u32)count, clear_breakpoints);
    return JVMTI_ERROR_NONE;
}

static jvmtiError redefine_classes(jvmtiEnv *env, jint count, const jvmtiClassDefinition *definitions)
{
    REQUIRE_CAPABILITY(can_redefine_classes);
    return redefine(env, count, definitions, NULL);
}

static jvmtiError retransform_classes(jvmtiEnv *env, jint count, const jclass *classes)
{
    REQUIRE_CAPABILITY(can_retransform_classes);
    return redefine(env, count, NULL, classes);
}

void add_transform_functions(FunctionTable *table)
{
    table->IsModifiableClass = is_modifiable_class;
    table->RedefineClasses = redefine_classes;
    table->RetransformClasses = retransform_classes;
}
