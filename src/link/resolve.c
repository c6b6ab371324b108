/* resolve.c: the constant pool's classes, fields and methods. outcome.h says what each entry caches.
 * A `peek_` function is its `resolve_` function with a NULL thread; see members.h. */
#include "link/resolve.h"

#include "classfile/attributes.h"
#include "link/dynamic.h"
#include "link/engine.h"
#include "link/link_errors.h"
#include "link/loader.h"
#include "link/outcome.h"
#include "link/vtable.h"

/* NULL if the entry is unresolved or holds an Outcome. */
static void *cached(const ClassFile *file, u32 index)
{
    u32 word = load_acquire(&file->resolved[index]);
    return word & OUTCOME_TAG ? NULL : low_address(word);
}

static NOINLINE Class *resolve_class_uncached(Thread *self, ClassFile *file, u32 index)
{
    Class *user = file->holder;
    if (!load_acquire(&file->resolved[index])) {
        Symbol *name = pool_name(file, index);
        Class *cls = self ? class_load(self, user->loader, name) : class_find_loaded(user->loader, name);
        if (cls && check_class_access(self, user, cls)) {
            compare_and_set(&file->resolved[index], 0, low_pointer(cls));
        } else if (self) {
            outcome_settle(self, file, index, NULL, NULL, NULL);
            if (has_exception(self))
                return NULL;
        }
    }
    Outcome *failure = self ? outcome_find(file, index, NULL) : NULL;
    if (failure)
        outcome_replay(self, failure);
    return cached(file, index);
}

Class *resolve_class(Thread *self, ClassFile *file, u32 index)
{
    Class *cls = cached(file, index);
    return LIKELY(cls) ? cls : resolve_class_uncached(self, file, index);
}

Class *peek_class(ClassFile *file, u32 index)
{
    return resolve_class(NULL, file, index);
}

bool member_ref_at(Thread *self, ClassFile *file, u32 index, MemberRef *ref)
{
    Class *named = resolve_class(self, file, pool_member_class_index(file, index));
    if (!named)
        return false;
    *ref = (MemberRef){
        .user = file->holder,
        .named = named,
        .name = pool_member_name(file, index),
        .descriptor = pool_member_descriptor(file, index),
        .interface_ref = pool_tag(file, index) == POOL_INTERFACE_METHOD,
        .check_access = true,
        .check_constraints = true,
    };
    return true;
}

/* Fields */

static const char *named_class(ClassFile *file, u32 index)
{
    return class_external_name(peek_class(file, pool_member_class_index(file, index)));
}

static bool check_field_use(Thread *self, const Method *user, ClassFile *file, u32 index, const Field *field,
                            Opcode opcode)
{
    bool is_static = opcode == BC_GETSTATIC || opcode == BC_PUTSTATIC;
    const char *kind = is_static ? "static" : "non-static";
    if (is_static != !!(field->access & ACC_STATIC))
        return LINK_FAIL(self, IncompatibleClassChangeError, "Expected %s field %s.%s", kind,
                         named_class(file, index), field->name->text);
    if (!(field->access & ACC_FINAL) || opcode == BC_GETSTATIC || opcode == BC_GETFIELD)
        return true;
    if (field->holder != file->holder)
        return LINK_FAIL(self, IllegalAccessError,
                         "Update to %s final field %s.%s attempted from a different class (%s) than the "
                         "field's declaring class",
                         kind, named_class(file, index), field->name->text,
                         class_external_name(file->holder));
    Symbol *initializer = is_static ? SYMBOL("<clinit>") : SYMBOL("<init>");
    if (user->name != initializer && file->major_version >= VERSION_9)
        return LINK_FAIL(self, IllegalAccessError,
                         "Update to %s final field %s.%s attempted from a different method (%s) than the "
                         "initializer method %s ",
                         kind, named_class(file, index), field->name->text, user->name->text,
                         initializer->text);
    return true;
}

Field *resolve_field(Thread *self, const Method *user, ClassFile *file, u32 index, Opcode opcode)
{
    Field *field = cached(file, index);
    if (!field) {
        MemberRef ref;
        if (!member_ref_at(self, file, index, &ref) || !(field = link_field(self, &ref)))
            return NULL;
        store_release(&file->resolved[index], low_pointer(field));
    }
    return check_field_use(self, user, file, index, field, opcode) ? field : NULL;
}

Field *peek_field(const Method *user, ClassFile *file, u32 index, Opcode opcode)
{
    return resolve_field(NULL, user, file, index, opcode);
}

/* Methods */

/* Note [Interface alias]. invokeinterface List.stream resolves to Collection.stream, yet its receiver must
 * be a List. Rather than test that on every call, it selects with an abstract copy of the method that claims
 * to be List's, so the one lookup answers both questions. The interface's own lookup cache, which no call
 * consults, maps the method to its alias. */
static Method *interface_alias(Class *interface, Method *method)
{
    u32 known;
    if (class_lookup_find(interface, method, &known))
        return low_address(known);
    Method *alias = realm_allocate(interface->realm, sizeof(Method));
    *alias = (Method){
        .entry = engine_initial_entry(),
        .vtable_index = NO_VTABLE_INDEX,
        .holder = interface,
        .name = method->name,
        .descriptor = method->descriptor,
        .file = interface->file,
        .access = ACC_PUBLIC | ACC_ABSTRACT,
        .argument_slots = method->argument_slots,
        .result = method->result,
        .overridden = true,
    };
    class_lookup_add(interface, method, low_pointer(alias));
    return alias;
}

/* Uses what the named class says about the receiver to make a call cheaper. */
static void sharpen(Class *named, Call *call)
{
    if (call->kind == CALL_INTERFACE && call->receiver_check) {
        call->method = interface_alias(named, call->method);
        call->receiver_check = NULL;
    } else if (named->access & ACC_FINAL && (call->kind == CALL_VIRTUAL || call->kind == CALL_INTERFACE)) {
        Method *target = call->kind == CALL_VIRTUAL ? vtable_entry(named, call->method->vtable_index)
                                                    : peek_interface_method(named, call->method);
        if (target && !(target->access & ACC_ABSTRACT))
            *call = (Call){.kind = CALL_DIRECT, .method = target};
    }
}

bool resolve_call(Thread *self, ClassFile *file, u32 index, Opcode opcode, Call *call)
{
    Method *method = cached(file, index);
    /* What is left to resolve in a start-up image is mostly such, and need not touch the class file. */
    if (method && opcode == BC_INVOKESTATIC && method->access & ACC_STATIC && !method->polymorphic) {
        *call = (Call){.kind = CALL_STATIC, .method = method};
        return true;
    }
    MemberRef ref;
    if (!member_ref_at(self, file, index, &ref))
        return false;
    if (!method) {
        if (!(method = link_method(self, &ref, opcode)))
            return false;
        if (method->polymorphic != POLYMORPHIC_GENERIC)
            store_release(&file->resolved[index], low_pointer(method));
    }
    if (!link_call(self, &ref, method, opcode, call))
        return false;
    if (call->kind == CALL_LINKED)
        return (call->linkage = resolve_invoker(self, file, index, method));
    sharpen(ref.named, call);
    return true;
}

bool peek_call(ClassFile *file, u32 index, Opcode opcode, Call *call)
{
    return resolve_call(NULL, file, index, opcode, call);
}
