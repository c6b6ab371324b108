#include "link/outcome.h"

#include "link/reflection.h"
#include "thread/upcall.h"

/* A failure is an Object[] of the class and message of the error, then those of its cause. The error itself
 * is not kept, because its stack trace would keep every class on the stack alive. */
enum { FAILURE_ERROR = 0, FAILURE_CAUSE = 2, FAILURE_LENGTH = 4 };

static void describe_throwable(Object *failure, i32 at, const Object *throwable)
{
    array_set(failure, at, class_mirror(class_of(throwable)));
    array_set(failure, at + 1, get_object(throwable, offsets.Throwable_detailMessage));
}

static Object *describe_failure(Thread *self, Object *error, bool with_cause)
{
    Object *failure = new_array(self, array_classes[TYPE_OBJECT], FAILURE_LENGTH);
    if (!failure)
        return NULL;
    describe_throwable(failure, FAILURE_ERROR, error);
    Object *cause = get_object(error, offsets.Throwable_cause);
    if (with_cause && cause && cause != error)
        describe_throwable(failure, FAILURE_CAUSE, cause);
    return failure;
}

static Object *rebuild_throwable(Thread *self, const Object *failure, i32 at)
{
    Class *cls = mirror_class(array_get(failure, at));
    Object *throwable = new_instance(self, cls);
    if (!throwable)
        return NULL;
    /* Throwable has such a constructor, if no subclass does. */
    Method *constructor = find_method(cls, SYMBOL("<init>"), SYMBOL("(Ljava/lang/String;)V"));
    call_java(self, constructor, (Value[]){{.l = throwable}, {.l = array_get(failure, at + 1)}});
    return has_exception(self) ? NULL : throwable;
}

Outcome *outcome_replay(Thread *self, Outcome *outcome)
{
    if (LIKELY(!outcome->failure))
        return outcome;
    Object *failure = decode(outcome->failure);
    Object *error = rebuild_throwable(self, failure, FAILURE_ERROR);
    if (error && array_get(failure, FAILURE_CAUSE))
        set_object(error, offsets.Throwable_cause, rebuild_throwable(self, failure, FAILURE_CAUSE));
    if (!has_exception(self))
        throw_object(self, error);
    return NULL;
}

static Outcome *search(u32 word, const u8 *site)
{
    while (word & OUTCOME_TAG) {
        Outcome *outcome = low_address(word - OUTCOME_TAG);
        if (outcome->site == site)
            return outcome;
        word = outcome->next;
    }
    return NULL;
}

Outcome *outcome_find(const ClassFile *file, u32 index, const u8 *site)
{
    return search(load_acquire(&file->resolved[index]), site);
}

/* Returns the outcome that stands; NULL if the word holds a class. */
static Outcome *publish(u32 *word, Outcome *outcome)
{
    for (;;) {
        u32 head = load_acquire(word);
        Outcome *rival = search(head, outcome->site);
        if (rival || (head && !(head & OUTCOME_TAG)))
            return rival;
        outcome->next = head;
        if (compare_and_set(word, head, low_pointer(outcome) + OUTCOME_TAG))
            return outcome;
    }
}

static void keep(Realm *realm, Ref *root, Object *object)
{
    if (object)
        heap_keep(realm, root, object);
}

Outcome *outcome_settle(Thread *self, ClassFile *file, u32 index, const u8 *site, Method *adapter,
                        Object *value)
{
    Object *error = take_exception(self), *failure = NULL;
    if (error) {
        Class *linkage_error = known_classes[KNOWN_LinkageError];
        if (!linkage_error || !is_instance(error, linkage_error)) {
            throw_object(self, error);
            return NULL;
        }
        /* As in HotSpot, a call site forgets the cause. */
        if (!(failure = describe_failure(self, error, !site)))
            return NULL;
    }

    Realm *realm = file->holder->realm;
    Outcome *outcome = realm_allocate(realm, sizeof(Outcome));
    outcome->site = site;
    outcome->linkage.adapter = adapter;
    keep(realm, &outcome->failure, failure);
    keep(realm, &outcome->linkage.appendix, value);
    if (adapter && !adapter->holder->realm->permanent && adapter->holder->realm != realm)
        keep(realm, &outcome->adapter_root, class_mirror(adapter->holder));

    Outcome *standing = publish(&file->resolved[index], outcome);
    if (standing == outcome && error) {
        throw_object(self, error);
        return NULL;
    }
    return standing ? outcome_replay(self, standing) : NULL;
}
