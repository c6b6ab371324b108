/* lambda.c: LambdaMetafactory. The class has the members that the library would give it, since programs look
 * at them, and a factory whose name reflection does not list. */
#include "link/shortcuts/shortcuts.h"

#include "link/boxing.h"
#include "link/initialize.h"
#include "link/loader.h"
#include "link/module.h"
#include "thread/upcall.h"

#include <stdio.h>

enum { FLAG_SERIALIZABLE = 1, FLAG_MARKERS = 2, FLAG_BRIDGES = 4 };
enum { MAX_INTERFACES = 8, MAX_METHODS = 8 };

typedef struct Lambda {
    Site *site; /* its parameters are the captured values */
    ClassWriter writer;
    Class *interfaces[MAX_INTERFACES];
    Symbol *methods[MAX_METHODS]; /* descriptors: the interface's, then the bridges */
    u32 interface_count, method_count;
    bool serializable;
    Signature enforced; /* the types that callers' values are checked against */

    /* The implementation, and its type as a method handle: with the receiver, or a constructor's result. */
    ReferenceKind kind;
    Class *named;
    Method *target;
    Signature type;

    u16 fields[MAX_ARGUMENT_SLOTS]; /* pool indices */
} Lambda;

/* Reading the site */

static bool take_target(Lambda *lambda)
{
    Site *site = lambda->site;
    ReferenceKind kind;
    MemberRef ref;
    if (!site_take_handle(site, &kind, &ref) || kind <= REF_PUT_STATIC)
        return false;
    Opcode opcode = reference_kind_opcode(kind);
    Method *target = lambda->target = link_method(site->self, &ref, opcode);
    if (!target || !link_call(site->self, &ref, target, opcode, &(Call){0}))
        return false;
    /* These need a method handle that is bound to the user. */
    if (target->polymorphic || target->caller_sensitive ||
        (target->access & ACC_PROTECTED && !class_same_package(site->user, target->holder)) ||
        (kind == REF_INVOKE_SPECIAL && !(target->access & ACC_PRIVATE && ref.named == site->user)))
        return false;

    Signature *type = &lambda->type;
    if (!site_signature(site, ref.descriptor, type))
        return false;
    lambda->kind = kind;
    lambda->named = ref.named;
    if (kind == REF_NEW_INVOKE_SPECIAL) {
        type->result = ref.named;
    } else if (kind != REF_INVOKE_STATIC) {
        memmove(type->parameters + 1, type->parameters, type->count++ * sizeof(Class *));
        type->parameters[0] = ref.named;
    }
    return true;
}

static bool add_interface(Lambda *lambda, Class *interface)
{
    for (u32 i = 0; i < lambda->interface_count; i++) {
        if (lambda->interfaces[i] == interface)
            return true;
    }
    if (!interface || !class_is_interface(interface) || lambda->interface_count == MAX_INTERFACES)
        return false;
    lambda->interfaces[lambda->interface_count++] = interface;
    return true;
}

static bool add_method(Lambda *lambda, Symbol *descriptor)
{
    for (u32 i = 0; i < lambda->method_count; i++) {
        if (lambda->methods[i] == descriptor)
            return false;
    }
    if (!descriptor || lambda->method_count == MAX_METHODS)
        return false;
    lambda->methods[lambda->method_count++] = descriptor;
    return true;
}

static bool take_basics(Lambda *lambda)
{
    Site *site = lambda->site;
    return add_interface(lambda, site->type.result) &&
           add_method(lambda, site_take_text(site, POOL_METHOD_TYPE)) && take_target(lambda) &&
           site_signature(site, site_take_text(site, POOL_METHOD_TYPE), &lambda->enforced);
}

static bool take_number(Site *site, u32 *number)
{
    u16 index = site_take(site, POOL_INTEGER);
    *number = index ? (u32)pool_number_bits(site->user->file, index) : 0;
    return index;
}

static bool take_extensions(Lambda *lambda)
{
    Site *site = lambda->site;
    u32 flags, markers = 0, bridges = 0;
    if (!take_number(site, &flags) || (flags & FLAG_MARKERS && !take_number(site, &markers)))
        return false;
    for (; markers > 0; markers--) {
        if (!add_interface(lambda, site_take_class(site)))
            return false;
    }
    if (flags & FLAG_BRIDGES && !take_number(site, &bridges))
        return false;
    for (; bridges > 0; bridges--) {
        if (!add_method(lambda, site_take_text(site, POOL_METHOD_TYPE)))
            return false;
    }
    lambda->serializable = flags & FLAG_SERIALIZABLE;
    return true;
}

/* A class that inherits Serializable without asking for it needs methods that refuse; the library has them.
 */
static bool settle_serializable(Lambda *lambda)
{
    Class *serializable = known_classes[KNOWN_Serializable];
    for (u32 i = 0; i < lambda->interface_count; i++) {
        if (class_is_subtype(lambda->interfaces[i], serializable))
            return lambda->serializable;
    }
    return !lambda->serializable || add_interface(lambda, serializable);
}

/* The captured values are passed on as they are, but for a receiver, which may be of a subtype. */
static bool captures_match(const Lambda *lambda)
{
    const Signature *captured = &lambda->site->type;
    if (captured->count + lambda->enforced.count != lambda->type.count)
        return false;
    u32 first = !(lambda->target->access & ACC_STATIC) && !method_is_constructor(lambda->target);
    if (first &&
        !class_is_subtype((captured->count ? captured : &lambda->enforced)->parameters[0], lambda->named))
        return false;
    for (u32 i = first; i < captured->count; i++) {
        if (captured->parameters[i] != lambda->type.parameters[i])
            return false;
    }
    return true;
}

/* Conversions. Each is false if the metafactory allows no such conversion. */

static bool emit_widening(ClassWriter *writer, BasicType from, BasicType to)
{
    if (!widen_value(from, to, &(Value){0}))
        return false;
    if (from == to)
        return true;
    if (to == TYPE_DOUBLE)
        emit(writer, from == TYPE_FLOAT ? BC_F2D : from == TYPE_LONG ? BC_L2D : BC_I2D);
    else if (to == TYPE_FLOAT)
        emit(writer, from == TYPE_LONG ? BC_L2F : BC_I2F);
    else if (to == TYPE_LONG)
        emit(writer, BC_I2L);
    return true;
}

static bool emit_boxing(ClassWriter *writer, BasicType from, const Class *to)
{
    emit_box(writer, from);
    return !has_exception(writer->self) && class_is_subtype(known_classes[wrapper_class(from)], to);
}

static bool emit_unboxing(ClassWriter *writer, const Class *from, BasicType to, bool may_cast)
{
    BasicType wrapped = wrapped_type(from);
    if (wrapped != TYPE_NONE) {
        emit_unbox(writer, wrapper_class(wrapped), wrapped);
        return emit_widening(writer, wrapped, to);
    }
    KnownClass holder = to == TYPE_CHAR || to == TYPE_BOOLEAN ? wrapper_class(to) : KNOWN_Number;
    Class *cls = may_cast && !has_exception(writer->self) ? known_class(writer->self, holder) : NULL;
    if (!cls)
        return false;
    emit_class(writer, BC_CHECKCAST, cls);
    emit_unbox(writer, holder, to);
    return true;
}

static bool emit_conversion(ClassWriter *writer, Class *from, Class *to, bool may_cast)
{
    if (class_is_subtype(from, to))
        return true;
    if (class_is_primitive(from))
        return class_is_primitive(to) ? emit_widening(writer, from->type, to->type)
                                      : emit_boxing(writer, from->type, to);
    if (class_is_primitive(to))
        return emit_unboxing(writer, from, to->type, may_cast);
    emit_class(writer, BC_CHECKCAST, to);
    return may_cast;
}

/* A primitive must suit the enforced type; a reference is only cast to what the method declares. */
static bool emit_result(Lambda *lambda, Class *declared)
{
    Class *actual = lambda->type.result, *enforced = lambda->enforced.result;
    if (!class_is_subtype(enforced, declared))
        return false;
    if (declared->type == TYPE_VOID)
        return true;
    return actual->type != TYPE_VOID &&
           emit_conversion(&lambda->writer, actual, class_is_primitive(actual) ? enforced : declared, true);
}

/* Writing the class */

static void emit_captured(Lambda *lambda, u32 index)
{
    emit_typed_load(&lambda->writer, TYPE_OBJECT, 0);
    emit_indexed(&lambda->writer, BC_GETFIELD, lambda->fields[index]);
}

static void write_fields(Lambda *lambda)
{
    const char *type = lambda->site->type.descriptor->text + 1;
    for (u32 i = 0; *type != ')'; i++, type = descriptor_next(type)) {
        char name[16];
        snprintf(name, sizeof name, "arg$%u", i + 1);
        Symbol *descriptor = symbol_intern(type, (size_t)(descriptor_next(type) - type));
        lambda->fields[i] =
            writer_add_field(&lambda->writer, ACC_PRIVATE | ACC_FINAL, symbol_of(name), descriptor);
    }
}

/* Returns its descriptor. */
static Symbol *write_constructor(Lambda *lambda)
{
    ClassWriter *writer = &lambda->writer;
    const Signature *captured = &lambda->site->type;
    const char *parameters = captured->descriptor->text;
    char *text =
        format_string("%.*sV", (int)(descriptor_result(captured->descriptor) - parameters), parameters);
    Symbol *descriptor = symbol_of(text);
    free(text);

    writer_begin_method(writer, ACC_PRIVATE, SYMBOL("<init>"), descriptor);
    emit_typed_load(writer, TYPE_OBJECT, 0);
    emit_known_call(writer, KNOWN_Object, "<init>", "()V");
    u32 slot = 1;
    for (u32 i = 0; i < captured->count; slot += type_facts[captured->parameters[i++]->type].slots) {
        emit_typed_load(writer, TYPE_OBJECT, 0);
        emit_typed_load(writer, captured->parameters[i]->type, slot);
        emit_indexed(writer, BC_PUTFIELD, lambda->fields[i]);
    }
    emit_typed_return(writer, TYPE_VOID);
    writer_end_method(writer, 3, slot);
    return descriptor;
}

static void write_factory(Lambda *lambda, Symbol *constructor)
{
    ClassWriter *writer = &lambda->writer;
    const Signature *captured = &lambda->site->type;
    writer_begin_method(writer, ACC_PRIVATE | ACC_STATIC, SYMBOL("<new>"), captured->descriptor);
    emit_indexed(writer, BC_NEW, writer->this_index);
    emit(writer, BC_DUP);
    u32 slot = 0;
    for (u32 i = 0; i < captured->count; slot += type_facts[captured->parameters[i++]->type].slots)
        emit_typed_load(writer, captured->parameters[i]->type, slot);
    emit_own_constructor_call(writer, constructor);
    emit_typed_return(writer, TYPE_OBJECT);
    writer_end_method(writer, 2 + slot, slot);
}

static bool write_forwarder(Lambda *lambda, Symbol *descriptor, u16 access)
{
    ClassWriter *writer = &lambda->writer;
    Signature declared;
    if (has_exception(writer->self) || !site_signature(lambda->site, descriptor, &declared) ||
        declared.count != lambda->enforced.count)
        return false;
    writer_begin_method(writer, access, lambda->site->name, descriptor);
    if (method_is_constructor(lambda->target)) {
        emit_class(writer, BC_NEW, lambda->named);
        emit(writer, BC_DUP);
    }
    u32 captures = lambda->site->type.count, slot = 1;
    for (u32 i = 0; i < captures; i++)
        emit_captured(lambda, i);
    for (u32 i = 0; i < declared.count; slot += type_facts[declared.parameters[i++]->type].slots) {
        Class *enforced = lambda->enforced.parameters[i];
        emit_typed_load(writer, declared.parameters[i]->type, slot);
        if (!class_is_subtype(enforced, declared.parameters[i]) ||
            !emit_conversion(writer, declared.parameters[i], enforced, true) ||
            !emit_conversion(writer, enforced, lambda->type.parameters[captures + i], false))
            return false;
    }
    emit_call(writer, lambda->named, lambda->target);
    if (!emit_result(lambda, declared.result))
        return false;
    emit_typed_return(writer, declared.result->type);
    writer_end_method(writer, lambda->target->argument_slots + 2u, slot);
    return true;
}

/* The implementation as MethodHandleInfo describes it, which $deserializeLambda$ compares. */
static void emit_target_info(Lambda *lambda)
{
    const Method *target = lambda->target;
    bool inherited_by_class = class_is_interface(target->holder) && !class_is_interface(lambda->named);
    const Class *holder = inherited_by_class ? lambda->named : target->holder;
    ReferenceKind kind = lambda->kind;
    if (kind == REF_INVOKE_INTERFACE && !class_is_interface(holder))
        kind = REF_INVOKE_VIRTUAL;
    emit_int(&lambda->writer, (i16)kind);
    emit_string(&lambda->writer, holder->name);
    emit_string(&lambda->writer, target->name);
    emit_string(&lambda->writer, target->descriptor);
}

static bool write_replacement(Lambda *lambda)
{
    ClassWriter *writer = &lambda->writer;
    const Site *site = lambda->site;
    Class *form = has_exception(site->self) ? NULL : known_class(site->self, KNOWN_SerializedLambda);
    if (!form || site->name == SYMBOL("writeReplace"))
        return false;
    writer_begin_method(writer, ACC_PRIVATE | ACC_FINAL, SYMBOL("writeReplace"),
                        SYMBOL("()Ljava/lang/Object;"));
    emit_class(writer, BC_NEW, form);
    emit(writer, BC_DUP);
    emit_class(writer, BC_LDC_W, site->user);
    emit_string(writer, site->type.result->name);
    emit_string(writer, site->name);
    emit_string(writer, lambda->methods[0]);
    emit_target_info(lambda);
    emit_string(writer, lambda->enforced.descriptor);
    emit_int(writer, (i16)site->type.count);
    emit_class(writer, BC_ANEWARRAY, known_classes[KNOWN_Object]);
    for (u32 i = 0; i < site->type.count; i++) {
        emit(writer, BC_DUP);
        emit_int(writer, (i16)i);
        emit_captured(lambda, i);
        emit_conversion(writer, site->type.parameters[i], known_classes[KNOWN_Object], false);
        emit(writer, BC_AASTORE);
    }
#define STRING "Ljava/lang/String;"
    emit_known_call(writer, KNOWN_SerializedLambda, "<init>",
                    "(Ljava/lang/Class;" STRING STRING STRING "I" STRING STRING STRING STRING
                    "[Ljava/lang/Object;)V");
#undef STRING
    emit_typed_return(writer, TYPE_OBJECT);
    writer_end_method(writer, 16, 1);
    return true;
}

/* The factory is the last method. */
static Class *write_class(Lambda *lambda)
{
    Site *site = lambda->site;
    writer_begin(&lambda->writer, site->self, site->user, "Lambda");
    write_fields(lambda);
    Symbol *constructor = write_constructor(lambda);
    bool written = true;
    for (u32 i = 0; written && i < lambda->method_count; i++)
        written = write_forwarder(lambda, lambda->methods[i], ACC_PUBLIC | (i ? ACC_BRIDGE : 0));
    if (!written || (lambda->serializable && !write_replacement(lambda))) {
        writer_abandon(&lambda->writer);
        return NULL;
    }
    if (site->type.count > 0)
        write_factory(lambda, constructor);
    return writer_define(&lambda->writer, lambda->interfaces, lambda->interface_count);
}

static bool finish(Lambda *lambda)
{
    Site *site = lambda->site;
    Thread *self = site->self;
    if (site->argument_count > 0 || strpbrk(site->name->text, "<>") || !settle_serializable(lambda) ||
        !captures_match(lambda))
        return false;
    Class *cls = write_class(lambda);
    if (!cls || !class_link(self, cls))
        return false;
    if (!class_initialize(self, cls)) {
        /* An interface's initialiser has failed, and will not run again for the library to see. */
        throw_new_with_cause(self, KNOWN_InternalError, take_exception(self), NULL);
        return true;
    }
    if (site->type.count > 0) {
        site->linked.adapter = &cls->file->methods[cls->file->method_count - 1];
        return true;
    }
    /* With nothing captured, the site gives one instance for good: any method that returns it will do. */
    if (!(site->linked.adapter = known_method(self, KNOWN_Objects_requireNonNull)) ||
        !(site->linked.appendix = new_instance(self, cls)))
        return false;
    call_java(self, &cls->file->methods[0], (Value[]){{.l = site->linked.appendix}});
    return !has_exception(self);
}

bool link_lambda(Site *site)
{
    Lambda lambda = {.site = site};
    return take_basics(&lambda) && finish(&lambda);
}

bool link_extended_lambda(Site *site)
{
    Lambda lambda = {.site = site};
    return take_basics(&lambda) && take_extensions(&lambda) && finish(&lambda);
}
