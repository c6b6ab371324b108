/* resolve.h: from symbolic references to classes, members and constants (JVMS 5.4.3), and from a resolved
 * method to the one that a call runs (JVMS 5.4.6).
 *
 * Each `resolve_` function makes every check of the instruction that it serves, caches its result or its
 * LinkageError, and initialises nothing. Each `peek_` function is a leaf that any thread may call: it gives
 * the same answer if that needs no loading, no Java code and no exception, and otherwise says so. */
#ifndef WEFT_RESOLVE_H
#define WEFT_RESOLVE_H
#include "classfile/bytecodes.h"
#include "thread/thread.h"

Class *resolve_class(Thread *self, ClassFile *file, u32 index);
Class *peek_class(ClassFile *file, u32 index);

/* For the four field instructions, in method `user`. */
Field *resolve_field(Thread *self, const Method *user, ClassFile *file, u32 index, Opcode opcode);
Field *peek_field(const Method *user, ClassFile *file, u32 index, Opcode opcode);

/* What the library linked an invokedynamic, or a call of a POLYMORPHIC_GENERIC method, to: a static method
 * that takes the call's arguments and then the appendix, if that is not null. In the low space. */
typedef struct Linkage {
    Method *adapter;
    Ref appendix;
} Linkage;

typedef enum CallKind {
    CALL_STATIC,      /* `method`, once its class is initialised */
    CALL_DIRECT,      /* `method`, on a receiver that is not null */
    CALL_VIRTUAL,     /* the receiver's vtable entry at method->vtable_index */
    CALL_INTERFACE,   /* what select_interface_method gives */
    CALL_LINKED,      /* `linkage`, after a null check of the receiver */
    CALL_POLYMORPHIC, /* `method` is from polymorphic_method: invokeBasic or a linkTo */
} CallKind;

typedef struct Call {
    CallKind kind;
    Method *method;
    Linkage *linkage;
    /* The interface that the receiver must implement, if the verifier has not ensured that and selection
     * will not find out; else NULL. */
    Class *receiver_check;
} Call;

/* For the four ordinary invoke instructions. False on failure. */
bool resolve_call(Thread *self, ClassFile *file, u32 index, Opcode opcode, Call *call);
bool peek_call(ClassFile *file, u32 index, Opcode opcode, Call *call);

/* `site` is the address of the instruction in the class file: each is linked, or fails, once. */
Linkage *resolve_call_site(Thread *self, ClassFile *file, u32 index, const u8 *site);
Linkage *peek_call_site(ClassFile *file, u32 index, const u8 *site);

/* A string, method type, method handle, class mirror or dynamic constant, for ldc. Returns a root of the
 * class's realm that holds it for good. A primitive dynamic constant is boxed, and one may be null. */
const Ref *resolve_constant(Thread *self, ClassFile *file, u32 index);
const Ref *peek_constant(ClassFile *file, u32 index);

/* Throws IncompatibleClassChangeError, AbstractMethodError or IllegalAccessError as invokeinterface does.
 * Adds a success to the receiver's lookup cache. */
Method *select_interface_method(Thread *self, Class *receiver, Method *method);
Method *peek_interface_method(Class *receiver, Method *method);
/* For any resolved instance method, as a virtual call from reflection or JNI selects. */
Method *select_method(Thread *self, Class *receiver, Method *method);
/* A vtable may hold an abstract method, which may stand for conflicting defaults. Calling one ends here. */
COLD void throw_abstract_method(Thread *self, Method *method, Class *receiver);
/* For a receiver that fails Call.receiver_check, in an invokespecial or invokeinterface. */
COLD void throw_receiver_check(Thread *self, const Class *receiver, const Class *interface, Opcode opcode);

/* In the class, its superclasses and then its interfaces, without access checks; NULL if there is none. */
Method *find_method(Class *cls, const Symbol *name, const Symbol *descriptor);
Field *find_field(Class *cls, const Symbol *name, const Symbol *descriptor);

/* Leaf. The hidden native method that stands for invokeBasic or a linkTo with this descriptor. */
Method *polymorphic_method(Polymorphic kind, Symbol *descriptor);

/* Leaf. The method that a MemberName has been resolved to. For linkToVirtual, MemberName.vm_index holds the
 * vtable index, or NO_VTABLE_INDEX if the method itself is the target. */
static inline Method *member_name_method(const Object *member_name)
{
    const Object *resolved = get_object(member_name, offsets.MemberName_method);
    return low_address(FIELD_AT(LowPointer, resolved, offsets.ResolvedMethodName_vm_method));
}

/* Leaf. The method that invokeBasic runs. */
static inline Method *method_handle_entry(const Object *handle)
{
    return member_name_method(
        get_object(get_object(handle, offsets.MethodHandle_form), offsets.LambdaForm_vmentry));
}
#endif
