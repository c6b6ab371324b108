#include "jfr/event_classes.h"

#include "base/log.h"
#include "jfr/constants.h"
#include "link/event_class.h"
#include "link/initialize.h"
#include "link/module.h"
#include "link/native.h"
#include "link/redefine.h"
#include "thread/upcall.h"

static bool registers_at_once;

void event_classes_register_from_now(void)
{
    store_seq_cst(&registers_at_once, true);
}

/* Registration */

static bool is_annotated_registered(Thread *self, Class *cls)
{
    Class *annotation = class_load_boot_if_present(self, library_call_class(CALL_registeredValue));
    if (!annotation)
        return false;
    Value arguments[] = {{.l = class_mirror(cls)}, {.l = class_mirror(annotation)}};
    Object *registered = call_library(self, CALL_getAnnotation, arguments).l;
    return registered && call_library(self, CALL_registeredValue, &(Value){.l = registered}).i;
}

static void register_if_marked(Thread *self, Class *cls)
{
    bool is_marked = fetch_and(&cls->event_state, (u8)~EVENT_CLASS_UNREGISTERED) & EVENT_CLASS_UNREGISTERED;
    if (is_marked && is_annotated_registered(self, cls))
        call_library(self, CALL_registerEvent, &(Value){.l = class_mirror(cls)});
}

void jfr_on_event_class_initialization(Thread *self, Class *cls)
{
    if (!event_class_configuration(cls))
        return;
    fetch_or(&cls->event_state, EVENT_CLASS_UNREGISTERED);
    if (load_seq_cst(&registers_at_once))
        register_if_marked(self, cls);
}

/* Whoever asks did not write the class, and is not to fail for it. */
static void register_late(Thread *self, Class *cls)
{
    register_if_marked(self, cls);
    const Object *exception = take_exception(self);
    if (exception)
        log_warning(LOG_JFR, "The event class %s cannot be registered: %s", class_external_name(cls),
                    class_external_name(class_of(exception)));
}

/* Listing */

static bool is_listed(const Class *cls)
{
    return event_class_configuration(cls) && class_is_initialized(cls);
}

/* Leaf. Counts them, and stores as many as fit in the array, which may be NULL. */
static i32 find_event_classes(Object *array)
{
    i32 count = 0;
    FOR_EACH_CLASS (cls) {
        if (!is_listed(cls))
            continue;
        if (array && count < array_length(array))
            array_set(array, count, class_mirror(cls));
        count++;
    }
    return count;
}

static Slot get_all_event_classes(Thread *self, Slot *arguments)
{
    Object *array;
    do
        array = new_array(self, array_classes[TYPE_OBJECT], find_event_classes(NULL));
    while (array && find_event_classes(array) != array_length(array));
    for (i32 i = 0; array && i < array_length(array); i++)
        register_late(self, mirror_class(array_get(array, i)));
    return encode(call_library(self, CALL_arraysAsList, &(Value){.l = array}).l);
}

static Slot get_unloaded_count(Thread *self, Slot *arguments)
{
    return load_relaxed(&class_totals.unloaded_events);
}

/* Natives that take a class */

static Class *class_argument(const Slot *arguments)
{
    return mirror_class(slot_object(arguments[0]));
}

static Slot get_configuration(Thread *self, Slot *arguments)
{
    Class *cls = class_argument(arguments);
    const Field *field = event_class_configuration(cls);
    if (!field || !class_initialize(self, cls))
        return 0;
    if (class_is_initialized(cls))
        register_if_marked(self, cls);
    return encode(get_object(class_mirror(cls), field->offset));
}

static Slot set_configuration(Thread *self, Slot *arguments)
{
    const Field *field = event_class_configuration(class_argument(arguments));
    if (field)
        set_object(slot_object(arguments[0]), field->offset, slot_object(arguments[1]));
    return field != NULL;
}

static Slot is_excluded(Thread *self, Slot *arguments)
{
    const Class *cls = class_argument(arguments);
    return !(cls->access & ACC_ABSTRACT) && !event_class_configuration(cls);
}

static Slot is_instrumented(Thread *self, Slot *arguments)
{
    return (load_relaxed(&class_argument(arguments)->event_state) & EVENT_CLASS_INSTRUMENTED) != 0;
}

static Slot get_type_id(Thread *self, Slot *arguments)
{
    return class_id(class_argument(arguments));
}

/* Instrumentation */

/* NULL if the library leaves it as it is, or after an exception. */
static ClassFile *instrumented_version(Thread *self, Class *cls)
{
    const ClassFile *file = cls->file;
    Object *old = class_link(self, cls) ? new_array(self, array_classes[TYPE_BYTE], (i32)file->length) : NULL;
    if (!old)
        return NULL;
    memcpy(array_data(old), file->bytes, file->length);
    Value arguments[] = {{.j = (i64)class_id(cls)}, {0}, {0}, {.l = class_mirror(cls)}, {.l = old}};
    const Object *fresh = call_library(self, CALL_onRetransform, arguments).l;
    if (!fresh || fresh == old)
        return NULL;
    if (class_module(cls)->name)
        module_add_reads(class_module(cls), class_module(known_classes[KNOWN_JfrJVM]));
    Refusal refusal = REFUSAL_NONE;
    ClassFile *version = redefinition_prepare(self, cls, (Bytes){array_data(fresh), (u32)array_length(fresh)},
                                              (Bytes){0}, &refusal);
    if (refusal)
        throw_new(self, KNOWN_InternalError, "Instrumenting %s has changed more than its code",
                  cls->name->text);
    return version;
}

static Slot retransform_classes(Thread *self, Slot *arguments)
{
    i32 length = array_length(slot_object(arguments[0]));
    AUTO_FREE ClassFile **versions = allocate(((size_t)length + 1) * sizeof(ClassFile *));
    u32 count = 0;
    for (i32 i = 0; i < length && !has_exception(self); i++) {
        versions[count] = instrumented_version(self, mirror_class(array_get(slot_object(arguments[0]), i)));
        count += versions[count] != NULL;
    }
    if (!count || has_exception(self))
        return 0;
    redefinition_install(self, versions, count, NULL);
    for (u32 i = 0; i < count; i++)
        fetch_or(&versions[i]->holder->event_state, EVENT_CLASS_INSTRUMENTED);
    return 0;
}

BUILTINS(jfr_classes, "jdk/jfr/internal/JVM", FRAMED("getAllEventClasses", NULL, get_all_event_classes),
         LEAF("getUnloadedEventClassCount", NULL, get_unloaded_count),
         FRAMED("getConfiguration", NULL, get_configuration),
         LEAF("setConfiguration", NULL, set_configuration),
         LEAF("isExcluded", "(Ljava/lang/Class;)Z", is_excluded),
         LEAF("isInstrumented", NULL, is_instrumented),
         LEAF("getTypeId", "(Ljava/lang/Class;)J", get_type_id),
         FRAMED("retransformClasses", NULL, retransform_classes),
         LEAF("setForceInstrumentation", NULL, builtin_do_nothing));
