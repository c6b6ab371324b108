/* benign.c: recognising the one race that is an idiom: a value that any thread may compute and cache.
 *
 *     T value = this.cached;  if (value == null) this.cached = value = compute();
 *
 * It is harmless if the value is a number, or an object whose fields are all final. The same code that
 * publishes a flag or a mutable object is a race like any other. */
#include "check/policy.h"
#include "check/report.h"
#include "classfile/bytecodes.h"

static bool has_only_final_fields(const Class *cls)
{
    for (; cls && cls->file; cls = cls->super) {
        for (const Field *field = cls->file->fields; field < cls->file->fields + cls->file->field_count;
             field++) {
            /* What the JDK leaves unchecked in a class with final fields are lazy caches, as in String. */
            bool is_cache = cls->trusted && !field_is_checked(field) && !(field->access & ACC_VOLATILE);
            if (!(field->access & (ACC_STATIC | ACC_FINAL)) && !is_cache)
                return false;
        }
    }
    return cls == NULL;
}

static bool has_final_field(const Class *cls)
{
    for (; cls && cls->file; cls = cls->super)
        for (const Field *field = cls->file->fields; field < cls->file->fields + cls->file->field_count;
             field++)
            if ((field->access & (ACC_STATIC | ACC_FINAL)) == ACC_FINAL && field->type == TYPE_OBJECT)
                return true;
    return false;
}

bool publishes_final_fields(const Race *race)
{
    const Class *cls = class_of(race->object);
    const Field *field = class_is_array(cls) ? NULL : field_at(race->object, race->offset);
    bool is_reference = cls->shape == SHAPE_OBJECT_ARRAY || (field && field->type == TYPE_OBJECT);
    const Object *value = is_reference ? get_object(race->object, race->offset) : NULL;
    return value && has_final_field(class_of(value)) && has_only_final_fields(class_of(value));
}

/* Error Prone's annotation, or any other of that name. It has no elements, so its type is followed by zero.
 */
static bool is_marked_lazy(const Field *field)
{
    static const char *const attributes[] = {"RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations"};
    const ClassFile *file = field->holder->file;
    for (size_t kind = 0; kind < COUNT_OF(attributes); kind++) {
        Bytes body = attribute_find(file, field->attributes, attributes[kind]);
        for (u32 at = 2; body.start && at + 4 <= body.length; at++) {
            u32 type = read_u16(body.start + at);
            if (!read_u16(body.start + at + 2) && pool_tag(file, type) == POOL_UTF8 &&
                (strstr(pool_utf8(file, type)->text, "/LazyInit;") ||
                 strstr(pool_utf8(file, type)->text, "$LazyInit;") ||
                 !strcmp(pool_utf8(file, type)->text, "LLazyInit;")))
                return true;
        }
    }
    return false;
}

static bool only_moves_value(Opcode opcode)
{
    return (opcode >= BC_ILOAD && opcode <= BC_ALOAD_3) || (opcode >= BC_ISTORE && opcode <= BC_ASTORE_3) ||
           opcode == BC_DUP || opcode == BC_DUP2 || opcode == BC_ACONST_NULL || opcode == BC_LCONST_0 ||
           opcode == BC_FCONST_0 || opcode == BC_DCONST_0 || (opcode >= BC_LCMP && opcode <= BC_DCMPG);
}

static bool is_tested_for_zero(const Bytecode *bytecode, u32 bci)
{
    do {
        bci += bytecode_length(bytecode, bci);
    } while (bci < bytecode->length && only_moves_value(bytecode->start[bci]));
    Opcode next = bci < bytecode->length ? bytecode->start[bci] : BC_NOP;
    return next == BC_IFEQ || next == BC_IFNE || next == BC_IFNULL || next == BC_IFNONNULL ||
           next == BC_IF_ACMPEQ || next == BC_IF_ACMPNE;
}

/* Whether the method stores the field once, and before that reads it only to see whether it is still unset.
 */
static bool fills_lazily(const Method *method, const Field *field)
{
    if (!method->code_attribute || method->result == TYPE_VOID)
        return false;
    Bytecode bytecode = bytecode_at(method->file, method->code_attribute);
    u32 tests = 0, stores = 0;
    for (u32 bci = 0; bci < bytecode.length; bci += bytecode_length(&bytecode, bci)) {
        Opcode opcode = bytecode.start[bci];
        if (opcode < BC_GETSTATIC || opcode > BC_PUTFIELD ||
            pool_member_name(method->file, read_u16(bytecode.start + bci + 1)) != field->name)
            continue;
        if (opcode == BC_PUTSTATIC || opcode == BC_PUTFIELD)
            stores++;
        else if (!stores && is_tested_for_zero(&bytecode, bci))
            tests++;
        else if (!stores && !tests)
            return false;
        else if (!stores && field->type != TYPE_OBJECT &&
                 !(bytecode.start[bci + 3] >= BC_IRETURN && bytecode.start[bci + 3] <= BC_ARETURN))
            return false; /* the new value may be made from the old */
    }
    return tests && stores == 1;
}

static bool is_lazy_party(const Party *party, const Field *field)
{
    const Source *source = party->stack.count ? probe_source(&party->stack.frames[0]->probe) : NULL;
    return source && source->holder == field->holder && source->class_name == field->holder->name &&
           (!party->writes || fills_lazily(source->method, field));
}

bool race_is_benign(const Report *report, const Race *race)
{
    const Field *field = report->field;
    if (!field || field->holder->trusted)
        return false;
    if (is_marked_lazy(field))
        return true;
    const Object *value = field->type == TYPE_OBJECT ? get_object(race->object, race->offset) : NULL;
    return field->type != TYPE_BOOLEAN && (!value || has_only_final_fields(class_of(value))) &&
           is_lazy_party(&report->parties[0], field) && is_lazy_party(&report->parties[1], field);
}
