/* native.h: methods that are written in C.
 *
 * A builtin is the VM's own: it runs ACTIVE on the arguments in its frame, with none of JNI's cost. It
 * takes precedence over a JNI function for the same method, registered or not, and may also replace the
 * bytecode of a method that is marked @IntrinsicCandidate or is in known.def. Only the boot loader's classes
 * have them. */
#ifndef WEFT_NATIVE_H
#define WEFT_NATIVE_H
#include "thread/thread.h"

/* `arguments` are the receiver, if there is one, and the parameters; a long or double takes two slots.
 * The collector updates them, so after a long wait read them again rather than pin their objects. */
typedef Slot BuiltinFunction(Thread *self, Slot *arguments);

typedef enum BuiltinKind {
    BUILTIN_FRAMED, /* may collect, throw and walk the stack */
    BUILTIN_LEAF,   /* does none of these, so compiled code calls it without a frame */
    /* Needs a frame only for long or wrong input, so optimised code first calls it without one. It then
     * either acts as a leaf, or does nothing and gives BUILTIN_DECLINED. Its result is an int, an object but
     * never null, or void. */
    BUILTIN_BULK,
    /* Has no function: the method runs the static method of WeftRuntime named `java`, which takes the same
     * arguments. For what must not put a C frame under Java code. */
    BUILTIN_IN_JAVA,
    /* The same, for a method that gives an int; but after a negative result its own bytecode runs. */
    BUILTIN_PRELUDE,
} BuiltinKind;

#define BUILTIN_DECLINED ((Slot)1 << 32) /* null, as a Ref */

/* For BUILTIN_BULK. */
static inline bool builtin_has_frame(const Thread *self, const Slot *arguments)
{
    return arguments != self->arguments;
}

typedef struct Builtin {
    const char *name;
    const char *descriptor; /* NULL matches any */
    BuiltinFunction *function;
    BuiltinKind kind;
    const char *java;
    bool (*is_available)(void); /* NULL for always; else the method is left alone unless this says so */
} Builtin;

typedef struct BuiltinClass {
    const char *name;
    const Builtin *builtins;
    size_t count;
} BuiltinClass;

/* Declares builtins beside their code; the linker gathers them. A class may have several such lists.
 *     BUILTINS(object, "java/lang/Object", FRAMED("clone", NULL, object_clone), LEAF(...)); */
#define BUILTINS(id, class_name, ...)                     \
    static const Builtin id##_builtins[] = {__VA_ARGS__}; \
    BUILTIN_TABLE(id##_builtins, class_name)
/* The same for an array of Builtin that a .def file has filled. */
#define BUILTIN_TABLE(table, class_name)    \
    static const BuiltinClass table##_class \
        __attribute__((used, section("weft_builtins"), aligned(8))) = {class_name, table, COUNT_OF(table)}
/* clang-format off */
#define FRAMED(name, descriptor, function) FRAMED_IF(NULL, name, descriptor, function)
#define LEAF(name, descriptor, function) LEAF_IF(NULL, name, descriptor, function)
#define BULK(name, descriptor, function) BULK_IF(NULL, name, descriptor, function)
#define FRAMED_IF(test, name, descriptor, function) {name, descriptor, function, BUILTIN_FRAMED, NULL, test}
#define LEAF_IF(test, name, descriptor, function) {name, descriptor, function, BUILTIN_LEAF, NULL, test}
#define BULK_IF(test, name, descriptor, function) {name, descriptor, function, BUILTIN_BULK, NULL, test}
#define IN_JAVA(name, descriptor, java) IN_JAVA_IF(NULL, name, descriptor, java)
#define IN_JAVA_IF(test, name, descriptor, java) {name, descriptor, NULL, BUILTIN_IN_JAVA, java, test}
#define PRELUDE_IF(test, name, descriptor, java) {name, descriptor, NULL, BUILTIN_PRELUDE, java, test}
/* clang-format on */

/* For registerNatives, and whatever else this VM has no use for. The optimiser drops its calls. */
Slot builtin_do_nothing(Thread *self, Slot *arguments);

void builtins_for_each(void (*visit)(const char *holder, const Builtin *builtin));
/* Leaf. NULL if the method has none, or has changed: see reviewed.h. */
const Builtin *builtin_find(const Method *method);
/* Leaf. Whether the answer may differ in another process. */
bool builtin_depends_on_machine(const Method *method);

/* Calls a JNI method whose frame holds `arguments`, finding its function on first use. The caller takes
 * the monitor of a synchronized one. */
Slot native_call(Thread *self, Method *method, Slot *arguments);

/* Leaf. Gives a JNI method its function. After NULL, its next call looks for one by name. */
void native_register(Method *method, void *function);
#endif
