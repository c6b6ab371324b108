/* event_class.h: the members that the VM adds to the classes of Flight Recorder's events.
 *
 * The library instruments an event class by redefining it when a recording enables it, and a redefinition can
 * add no member. So each concrete one is defined with three more fields, and with an empty override of each
 * method that the library will fill in. Any other class pays one test of its superclass. */
#ifndef WEFT_EVENT_CLASS_H
#define WEFT_EVENT_CLASS_H
#include "link/module.h"

/* The bits of Class.event_state. */
enum {
    EVENT_CLASS = 1,              /* jdk.internal.event.Event or a subclass */
    EVENT_CLASS_UNREGISTERED = 2, /* it was initialised before Flight Recorder was */
    EVENT_CLASS_INSTRUMENTED = 4,
};

/* For a subclass of an event class: the parsed definition with those members, which may be `file` itself. */
ClassFile *event_class_complete(Thread *self, const Definition *definition, Realm *realm, ClassFile *file,
                                const Class *super);

/* Leaf. The static field for the library's use. NULL if the class is abstract, or has itself declared one of
 * the members. */
Field *event_class_configuration(const Class *cls);

/* Leaf. The library registers those of java.base itself. */
static inline bool event_class_may_register(const Class *cls)
{
    return UNLIKELY(load_relaxed(&cls->event_state)) && class_module(cls) != java_base;
}

/* Defined by src/jfr. Such a class is about to run its initialiser. */
void jfr_on_event_class_initialization(Thread *self, Class *cls);
#endif
