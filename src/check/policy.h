/* policy.h: which code the race detector checks, and which events it listens for. See jdk/race_policy.def. */
#ifndef WEFT_POLICY_CHECK_H
#define WEFT_POLICY_CHECK_H
#include "check/context.h"

typedef enum Role {
    ROLE_APPLICATION, /* checked */
    ROLE_OBJECT,      /* checked when checked code calls it, and not when the JDK uses it for itself */
    ROLE_CONDUIT,     /* is whatever its caller is */
    ROLE_LIBRARY,     /* not checked, but its synchronisation counts */
    ROLE_CONCURRENT,  /* likewise, and its plain references synchronise too */
    ROLE_AUDIBLE,     /* a library whose synchronisation counts even when plumbing calls it */
    ROLE_PLUMBING,    /* muted, with all that it calls but the application */
    ROLE_LINKAGE,     /* likewise, and the application's bootstrap methods are not checked */
    ROLE_ROOT,        /* where a thread's own work begins */
} Role;

/* Probe.kind, after ProbeKind. The comments give the operands. */
typedef enum Event {
    EVENT_RELEASE_ELEMENT = PROBE_OTHER, /* array, index */
    EVENT_READ_SLICE,                    /* array, index, length or WHOLE_ARRAY */
    EVENT_WRITE_SLICE,
    /* The rest take an object, or nothing. */
    EVENT_RELEASE_FIELD,
    EVENT_LOCK,
    EVENT_UNLOCK,
    EVENT_WAIT,
    EVENT_WAITED,
    EVENT_INTERRUPT,
    EVENT_UNPARK,
    EVENT_PARKED,
    EVENT_SEND,
    EVENT_RECEIVE,
    EVENT_HOLD,
    EVENT_TRIED, /* lock, whether it is now held */
    EVENT_LET_GO,
    /* What plumbing promises counts in muted code too. */
    FIRST_PROMISED_EVENT,
    EVENT_READ_OBJECT = FIRST_PROMISED_EVENT,
    EVENT_INITIALIZED,
    EVENT_PUBLISH, /* an edge through an object that has none of its own */
    EVENT_OBSERVE,
    EVENT_START,
    EVENT_SWITCH,
    EVENT_END,
    EVENT_JOIN,
    EVENT_NOTICE_INTERRUPT,
    EVENT_NOTICE_OWN_INTERRUPT,
    EVENT_LEAVE_CONTAINER, /* container, thread */
    EVENT_USE_MIRRORED,
    EVENT_ENTER_SHARED, /* of a read-write lock */
    EVENT_LEAVE_SHARED,
    EVENT_ENTER_EXCLUSIVE,
    EVENT_LEAVE_EXCLUSIVE,
    EVENT_BEGIN_OPTIMISM,
    EVENT_END_OPTIMISM,
    EVENT_VALIDATED, /* lock, whether the stamp was good */
    EVENT_AFTER_COLLECTION,
    EVENT_AFTER_ALL,
    EVENT_SPIN,
} Event;

enum { NO_LOCAL = -1, RESULT = -2, WHOLE_ARRAY = INT32_MAX };

typedef enum Moment {
    AT_ENTRY,
    AT_EXIT,   /* by an exception too */
    AT_RETURN, /* a result that is a boolean or an object is passed after the locals */
} Moment;

typedef struct Hook {
    const char *holder, *method;
    Moment moment;
    Event event;
    int local;        /* the last that is passed; or a slice's array */
    int start, count; /* a slice's other locals */
} Hook;

static inline bool is_slice_event(u32 event)
{
    return event == EVENT_READ_SLICE || event == EVENT_WRITE_SLICE;
}

/* Those of its superclasses too. Only `return` leaves the loop. */
#define FOR_EACH_INSTANCE_FIELD(field, cls)                                                          \
    for (const Class *holder_ = (cls); holder_ && holder_->file; holder_ = holder_->super)           \
        for (const Field *field = holder_->file->fields, *end_ = field + holder_->file->field_count; \
             field < end_; field++)                                                                  \
            if (!(field->access & ACC_STATIC))

Role class_role(const Class *cls);
Role method_role(const Method *method);
/* The name of the methods that it calls as plumbing; mostly NULL. */
const char *muted_callee(const Method *method);
/* The hook after `previous`, or the first for NULL; NULL after the last. */
const Hook *next_hook(const Method *method, const Hook *previous);
/* Whether plain accesses to it are checked, in checked code. */
bool field_is_checked(const Field *field);
/* The field of an instance or mirror at that offset; NULL if there is none, as in an array. */
const Field *field_at(const Object *object, size_t offset);
#endif
