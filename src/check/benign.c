/* benign.c: recognising the one race that is an idiom: a value that any thread may compute and cache.
 *
 *     T value = this.cached;  if (value == null) this.cached = value = compute();  return value;
 *
 * It is harmless if the value is a number, or an object whose fields are all final. The same code that
 * publishes a flag or a mutable object is a race like any other.
 *
 * The idiom is told by its bytecode: follow the method as it runs when the field is already set. That path
 * must use the value and store nothing. */
#include "check/policy.h"
#include "check/report.h"
#include "classfile/bytecodes.h"

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

/* Error Prone's annotation, or any other of that name. Having no elements, its type is followed by zero. */
static bool is_marked_lazy(const Field *field)
{
    static const char *const attributes[] = {"RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations"};
    const ClassFile *file = field->holder->file;
    for (size_t kind = 0; kind < COUNT_OF(attributes); kind++) {
        Bytes body = attribute_find(file, field->attributes, attributes[kind]);
        for (u32 at = 2; body.start && at + 4 <= body.length; at++) {
            u32 type = read_u16(body.start + at);
            if (!read_u16(body.start + at + 2) && pool_tag(file, type) == POOL_UTF8 &&
                ends_with(pool_utf8(file, type)->text, "LazyInit;"))
                return true;
        }
    }
    return false;
}

/* Values */

/* An immutable object may have lazy caches of its own. In the JDK, those are what is left unchecked. */
static bool is_final_or_cache(const Field *field)
{
    if (field->access & ACC_FINAL)
        return true;
    if (field->holder->trusted)
        return !field_is_checked(field) && !(field->access & ACC_VOLATILE);
    return (field->type == TYPE_INT && strcasestr(field->name->text, "hash")) || is_marked_lazy(field);
}

static bool is_immutable(const Object *value)
{
    if (class_of(value)->shape == SHAPE_MIRROR)
        return true;
    FOR_EACH_INSTANCE_FIELD (field, class_of(value))
        if (!is_final_or_cache(field))
            return false;
    return !class_is_array(class_of(value));
}

/* Nothing that is checked lies behind a String. */
static bool may_be_checked(const Object *object)
{
    return object && class_of(object) != known_classes[KNOWN_String];
}

/* NULL for a number. */
static const Object *raced_value(const Race *race, const Field *field)
{
    bool is_reference =
        field ? field->type == TYPE_OBJECT : class_of(race->object)->shape == SHAPE_OBJECT_ARRAY;
    return is_reference ? get_object(race->object, race->offset) : NULL;
}

bool publishes_final_fields(const Race *race)
{
    const Object *value = raced_value(race, field_at(race->object, race->offset));
    if (!may_be_checked(value) || !is_immutable(value))
        return false;
    FOR_EACH_INSTANCE_FIELD (field, class_of(value))
        if (field->access & ACC_FINAL && field->type == TYPE_OBJECT &&
            may_be_checked(get_object(value, field->offset)))
            return true;
    return false;
}

/* Methods */

/* The instructions that a method can reach when it finds the field set. */
typedef struct SetPath {
    const Method *method;
    const Field *field;
    Bytecode code;
    bool *reached;   /* by bci */
    bool uses_value; /* it tests the field, and goes on to do more than answer yes or no */
} SetPath;

static Opcode opcode_at(const SetPath *path, u32 bci)
{
    return bci < path->code.length ? path->code.start[bci] : BC_NOP;
}

static u32 after(const SetPath *path, u32 bci)
{
    return bci + bytecode_length(&path->code, bci);
}

static u32 target_of(const SetPath *path, u32 bci)
{
    return bci + (u32)(i16)read_u16(path->code.start + bci + 1);
}

/* Of the field or method that the instruction names; NULL if it names none. */
static const Symbol *member_name(const SetPath *path, u32 bci)
{
    Opcode opcode = opcode_at(path, bci);
    return opcode >= BC_GETSTATIC && opcode <= BC_INVOKEINTERFACE
               ? pool_member_name(path->method->file, read_u16(path->code.start + bci + 1))
               : NULL;
}

static bool is_unset_constant(Opcode opcode)
{
    return opcode == BC_ACONST_NULL || opcode == BC_ICONST_M1 || opcode == BC_ICONST_0 ||
           opcode == BC_LCONST_0 || opcode == BC_FCONST_0 || opcode == BC_DCONST_0;
}

static bool only_moves_value(Opcode opcode)
{
    return (opcode >= BC_ILOAD && opcode <= BC_ALOAD_3) || (opcode >= BC_ISTORE && opcode <= BC_ASTORE_3) ||
           opcode == BC_DUP || opcode == BC_DUP2 || (opcode >= BC_LCMP && opcode <= BC_DCMPG);
}

/* If the instruction reads the field to compare it with null, 0 or -1: where a set value leads. Else 0. */
static u32 when_set(const SetPath *path, u32 bci)
{
    Opcode opcode = opcode_at(path, bci);
    if ((opcode != BC_GETFIELD && opcode != BC_GETSTATIC) || member_name(path, bci) != path->field->name)
        return 0;
    bool has_constant = false;
    do {
        bci = after(path, bci);
        opcode = opcode_at(path, bci);
        has_constant |= is_unset_constant(opcode);
    } while (only_moves_value(opcode) || is_unset_constant(opcode));
    switch (opcode) {
    case BC_IFNULL:
    case BC_IFEQ:
    case BC_IFLT: return after(path, bci);
    case BC_IFNONNULL:
    case BC_IFNE:
    case BC_IFGE: return target_of(path, bci);
    case BC_IF_ICMPEQ:
    case BC_IF_ACMPEQ: return has_constant ? after(path, bci) : 0;
    case BC_IF_ICMPNE:
    case BC_IF_ACMPNE: return has_constant ? target_of(path, bci) : 0;
    default: return 0;
    }
}

static bool is_branch(Opcode opcode)
{
    return (opcode >= BC_IFEQ && opcode <= BC_GOTO) || opcode == BC_IFNULL || opcode == BC_IFNONNULL;
}

static bool falls_through(Opcode opcode)
{
    return (opcode < BC_GOTO || opcode > BC_RETURN) && opcode != BC_ATHROW && opcode != BC_GOTO_W;
}

static void follow(SetPath *path)
{
    VECTOR(u32) pending = {0};
    vector_push(&pending, 0);
    while (pending.count) {
        u32 bci = pending.items[--pending.count];
        if (bci >= path->code.length || path->reached[bci])
            continue;
        path->reached[bci] = true;
        Opcode opcode = opcode_at(path, bci);
        u32 set = when_set(path, bci);
        path->uses_value |= set && opcode_at(path, set) > BC_LDC2_W;
        if (falls_through(opcode))
            vector_push(&pending, set ?: after(path, bci));
        if (is_branch(opcode))
            vector_push(&pending, target_of(path, bci));
        if (opcode == BC_TABLESWITCH || opcode == BC_LOOKUPSWITCH) {
            SwitchBytes cases = switch_bytes(&path->code, bci);
            for (u32 index = 0; index <= cases.count; index++)
                vector_push(&pending, bci + (u32)switch_bytes_offset(&cases, index));
        }
    }
    vector_free(&pending);
}

static bool loads_parameter(const SetPath *path, u32 bci)
{
    Opcode opcode = opcode_at(path, bci);
    u32 local = opcode >= BC_ILOAD && opcode <= BC_ALOAD       ? path->code.start[bci + 1]
                : opcode >= BC_ILOAD_0 && opcode <= BC_ALOAD_3 ? (opcode - BC_ILOAD_0) % 4
                                                               : UINT32_MAX;
    return local < path->method->argument_slots && (local || path->method->access & ACC_STATIC);
}

static bool differs_between_threads(const Symbol *called)
{
    return called == SYMBOL("nanoTime") || called == SYMBOL("currentTimeMillis") ||
           called == SYMBOL("currentThread");
}

/* `filler` is the field's name, or that of a method that stores it. */
static bool fills_only_when_unset(const SetPath *path, const Symbol *filler)
{
    for (u32 bci = 0, previous = 0; bci < path->code.length; previous = bci, bci = after(path, bci)) {
        Opcode opcode = opcode_at(path, bci);
        bool stores = opcode == BC_PUTFIELD || opcode == BC_PUTSTATIC;
        bool fills = (stores || opcode >= BC_INVOKEVIRTUAL) && member_name(path, bci) == filler;
        if (path->reached[bci] ? fills
                               : differs_between_threads(member_name(path, bci)) ||
                                     (fills && stores && loads_parameter(path, previous)))
            return false;
    }
    return true;
}

static bool is_lazy_getter(const Method *method, const Field *field, const Symbol *filler)
{
    if (!method || !method->code_attribute || method->result == TYPE_VOID)
        return false;
    Bytecode code = bytecode_at(method->file, method->code_attribute);
    SetPath path = {method, field, code, allocate(code.length), false};
    follow(&path);
    bool is_lazy = path.uses_value && fills_only_when_unset(&path, filler);
    free(path.reached);
    return is_lazy;
}

/* The method of a frame, if it is one of that class's; else NULL. */
static const Method *own_method(const Class *cls, const ReportedStack *stack, u32 depth)
{
    const Source *source = depth < stack->count ? stack->frames[depth]->source : NULL;
    for (; source && cls; cls = cls->super)
        if (cls->name == source->class_name)
            return class_declared_method(cls, source->method_name, source->descriptor);
    return NULL;
}

/* The store may be left to a helper. */
static bool is_lazy_party(const Party *party, const Class *cls, const Field *field)
{
    const Method *method = own_method(cls, &party->stack, 0);
    return method && (!party->writes || is_lazy_getter(method, field, field->name) ||
                      is_lazy_getter(own_method(cls, &party->stack, 1), field, method->name));
}

bool race_is_benign(const Report *report, const Race *race)
{
    const Field *field = report->field;
    if (!field || field->holder->trusted)
        return false;
    if (is_marked_lazy(field))
        return true;
    const Class *cls = field->access & ACC_STATIC ? field->holder : class_of(race->object);
    const Object *value = raced_value(race, field);
    return field->type != TYPE_BOOLEAN && (!value || is_immutable(value)) &&
           is_lazy_party(&report->parties[0], cls, field) && is_lazy_party(&report->parties[1], cls, field);
}
