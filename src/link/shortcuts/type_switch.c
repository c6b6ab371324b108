/* type_switch.c: SwitchBootstraps.typeSwitch on a reference, with classes and strings for labels. The adapter
 * takes the value and a label to restart from, and returns the first label from there on that matches: -1 for
 * null, and the number of labels for none. */
#include "link/shortcuts/shortcuts.h"

enum { VALUE = 0, RESTART = 1, MAX_LABELS = 1000 };

static void emit_return_int(ClassWriter *writer, i16 value)
{
    emit_int(writer, value);
    emit_typed_return(writer, TYPE_INT);
}

static void emit_argument_checks(ClassWriter *writer, i16 labels)
{
    emit_typed_load(writer, TYPE_INT, RESTART);
    u32 from_start = emit_branch(writer, BC_IFEQ);
    emit_typed_load(writer, TYPE_INT, RESTART);
    emit_int(writer, (i16)(labels + 1));
    emit_known_call(writer, KNOWN_Objects, "checkIndex", "(II)I");
    emit(writer, BC_POP);
    emit_target(writer, from_start);

    emit_typed_load(writer, TYPE_OBJECT, VALUE);
    u32 present = emit_branch(writer, BC_IFNONNULL);
    emit_return_int(writer, -1);
    emit_target(writer, present);
}

/* Leaves whether the value matches the next label on the stack. */
static bool emit_match(Site *site, ClassWriter *writer)
{
    Symbol *text = site_take_text(site, POOL_STRING);
    if (text) {
        emit_string(writer, text);
        emit_typed_load(writer, TYPE_OBJECT, VALUE);
        emit_known_call(writer, KNOWN_String, "equals", "(Ljava/lang/Object;)Z");
        return true;
    }
    Class *cls = has_exception(site->self) ? NULL : site_take_class(site);
    if (cls) {
        emit_typed_load(writer, TYPE_OBJECT, VALUE);
        emit_class(writer, BC_INSTANCEOF, cls);
    }
    return cls;
}

bool link_type_switch(Site *site)
{
    const Signature *type = &site->type;
    if (type->count != 2 || class_is_primitive(type->parameters[VALUE]) ||
        type->parameters[RESTART]->type != TYPE_INT || type->result->type != TYPE_INT ||
        site->argument_count > MAX_LABELS)
        return false;
    i16 labels = (i16)site->argument_count;
    ClassWriter writer;
    site_begin_adapter(site, &writer, "TypeSwitch", NULL);
    emit_argument_checks(&writer, labels);
    for (i16 label = 0; label < labels; label++) {
        if (!emit_match(site, &writer)) {
            writer_abandon(&writer);
            return false;
        }
        u32 mismatch = emit_branch(&writer, BC_IFEQ);
        emit_typed_load(&writer, TYPE_INT, RESTART);
        emit_int(&writer, label);
        u32 passed = emit_branch(&writer, BC_IF_ICMPGT);
        emit_return_int(&writer, label);
        emit_target(&writer, mismatch);
        emit_target(&writer, passed);
    }
    emit_return_int(&writer, labels);
    return site_end_adapter(site, &writer, 2, 2);
}
