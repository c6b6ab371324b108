/* members.c: JNI's field accessors, calls and constructors. Each family is one function, and a macro that
 * gives it a name for each type. */
#include "api/jni_functions.h"
#include "base/options.h"
#include "check/race.h"
#include "link/initialize.h"
#include "link/resolve.h"

/* Fields */

static ALWAYS_INLINE Object *holder_of(const Field *field, jobject object, bool is_static)
{
    return is_static ? class_mirror(field->holder) : jni_object(object);
}

static ALWAYS_INLINE jvalue get_field(JNIEnv *env, jobject object, jfieldID id, BasicType type,
                                      bool is_static)
{
    JNI_ENTER(env);
    const Field *field = (Field *)id;
    Object *holder = holder_of(field, object, is_static);
    Slot slot = load_slot(type, (u8 *)holder + field->offset);
    fence_acquire();
    if (UNLIKELY(options.DetectRaces))
        race_native_field(self, holder, field, false);
    return slot_to_jvalue(self, type, slot);
}

static ALWAYS_INLINE void set_field(JNIEnv *env, jobject object, jfieldID id, BasicType type, bool is_static,
                                    jvalue value)
{
    JNI_ENTER(env);
    const Field *field = (Field *)id;
    Object *holder = holder_of(field, object, is_static);
    void *address = (u8 *)holder + field->offset;
    if (UNLIKELY(options.DetectRaces))
        race_native_field(self, holder, field, true);
    fence_release();
    /* A boolean field keeps only the lowest bit, as with putfield. */
    store_slot(type, address, type == TYPE_BOOLEAN ? value.z : jvalue_to_slot(type, value));
    if (type == TYPE_OBJECT)
        write_barrier(address);
    if (field->access & ACC_VOLATILE)
        fence_full();
}

#define ACCESSORS(Name, Type, member, basic_type, is_static)                             \
    Type jni_Get##Name##Field(JNIEnv *env, jobject object, jfieldID field)               \
    {                                                                                    \
        return get_field(env, object, field, basic_type, is_static).member;              \
    }                                                                                    \
    void jni_Set##Name##Field(JNIEnv *env, jobject object, jfieldID field, Type value)   \
    {                                                                                    \
        set_field(env, object, field, basic_type, is_static, (jvalue){.member = value}); \
    }
#define FIELD_FUNCTIONS(Name, Type, member, basic_type) \
    ACCESSORS(Name, Type, member, basic_type, false) ACCESSORS(Static##Name, Type, member, basic_type, true)
JNI_VALUE_TYPES(FIELD_FUNCTIONS)

/* Calls */

typedef enum Dispatch { DISPATCH_VIRTUAL, DISPATCH_NONVIRTUAL, DISPATCH_STATIC, DISPATCH_NEW } Dispatch;

/* From one or the other. */
typedef struct Arguments {
    const jvalue *array;
    va_list *list;
} Arguments;

static ALWAYS_INLINE jvalue next_argument(Arguments *arguments, BasicType type)
{
    if (!arguments->list)
        return *arguments->array++;
    switch (type) {
    case TYPE_OBJECT: return (jvalue){.l = va_arg(*arguments->list, jobject)};
    case TYPE_LONG: return (jvalue){.j = va_arg(*arguments->list, jlong)};
    case TYPE_FLOAT: return (jvalue){.f = (jfloat)va_arg(*arguments->list, jdouble)};
    case TYPE_DOUBLE: return (jvalue){.d = va_arg(*arguments->list, jdouble)};
    default: return (jvalue){.i = va_arg(*arguments->list, jint)};
    }
}

static Object *instantiate(Thread *self, Class *cls)
{
    if (!cls->file || cls->access & (ACC_ABSTRACT | ACC_INTERFACE)) {
        throw_new(self, KNOWN_InstantiationException, "%s", class_external_name(cls));
        return NULL;
    }
    if (cls == known_classes[KNOWN_Class]) {
        throw_new(self, KNOWN_IllegalAccessException, "%s", class_external_name(cls));
        return NULL;
    }
    return class_initialize(self, cls) ? new_instance(self, cls) : NULL;
}

jobject jni_AllocObject(JNIEnv *env, jclass cls)
{
    JNI_ENTER_AND_SHELTER(env);
    return jni_local(self, instantiate(self, jni_class(cls)));
}

/* A static initialiser may hand a method's id to a thread of native code, and wait for it to call back. */
static void initialize_unless_begun(Thread *self, Class *cls)
{
    if (!class_is_initialized(cls) && load_acquire(&cls->state) != CLASS_INITIALIZING)
        class_initialize(self, cls);
}

static jvalue invoke(JNIEnv *env, Dispatch dispatch, jobject target, jmethodID id, Arguments arguments)
{
    JNI_ENTER_AND_SHELTER(env);
    Method *method = (Method *)id;
    Object *receiver = NULL;
    if (dispatch == DISPATCH_NEW)
        receiver = instantiate(self, jni_class(target));
    else if (method->access & ACC_STATIC)
        initialize_unless_begun(self, method->holder);
    else if (!(receiver = jni_object(target)))
        throw_null_pointer(self);
    else if (dispatch == DISPATCH_VIRTUAL && method->name->text[0] != '<')
        method = select_method(self, class_of(receiver), method);
    if (has_exception(self))
        return (jvalue){.j = 0};

    Slot slots[method->argument_slots + 1], *slot = slots;
    if (receiver)
        *slot++ = encode(receiver);
    for (const char *text = method->descriptor->text + 1; *text != ')'; text = descriptor_next(text)) {
        BasicType type = type_of_letter(*text);
        *slot = jvalue_to_slot(type, next_argument(&arguments, type));
        slot += type_facts[type].slots;
    }
    bool holds_objects = dispatch == DISPATCH_NEW || earlier_.exception;
    Slot result = (holds_objects ? call_java_slots : call_java_unpinned)(self, method, slots);
    if (has_exception(self))
        return (jvalue){.j = 0};
    return dispatch == DISPATCH_NEW ? (jvalue){.l = jni_local(self, receiver)}
                                    : slot_to_jvalue(self, method->result, result);
}

static jvalue invoke_with_list(JNIEnv *env, Dispatch dispatch, jobject target, jmethodID method, va_list list)
{
    va_list copy; /* a va_list parameter has no address of type va_list * */
    va_copy(copy, list);
    jvalue result = invoke(env, dispatch, target, method, (Arguments){.list = &copy});
    va_end(copy);
    return result;
}

/* The arguments after `member` are the parameters between the JNIEnv and the method. */
#define THREE_FORMS(name, dispatch, Type, RETURN, member, ...)                             \
    Type jni_##name(JNIEnv *env, __VA_ARGS__, jmethodID method, ...)                       \
    {                                                                                      \
        va_list list;                                                                      \
        va_start(list, method);                                                            \
        jvalue result = invoke(env, dispatch, target, method, (Arguments){.list = &list}); \
        va_end(list);                                                                      \
        RETURN result.member;                                                              \
    }                                                                                      \
    Type jni_##name##V(JNIEnv *env, __VA_ARGS__, jmethodID method, va_list list)           \
    {                                                                                      \
        RETURN invoke_with_list(env, dispatch, target, method, list).member;               \
    }                                                                                      \
    Type jni_##name##A(JNIEnv *env, __VA_ARGS__, jmethodID method, const jvalue *array)    \
    {                                                                                      \
        RETURN invoke(env, dispatch, target, method, (Arguments){.array = array}).member;  \
    }
#define CALLS(Name, Type, RETURN, member)                                                                \
    THREE_FORMS(Call##Name##Method, DISPATCH_VIRTUAL, Type, RETURN, member, jobject target)              \
    THREE_FORMS(CallNonvirtual##Name##Method, DISPATCH_NONVIRTUAL, Type, RETURN, member, jobject target, \
                jclass cls)                                                                              \
    THREE_FORMS(CallStatic##Name##Method, DISPATCH_STATIC, Type, RETURN, member, jclass target)
#define CALL_FUNCTIONS(Name, Type, member, basic_type) CALLS(Name, Type, return, member)

JNI_VALUE_TYPES(CALL_FUNCTIONS)
CALLS(Void, void, (void), j)
THREE_FORMS(NewObject, DISPATCH_NEW, jobject, return, l, jclass target)
