#include "check/console.h"

#include "check/policy.h"
#include "classfile/known.h"

static bool is_stream(const Class *cls)
{
    while (cls->super && cls->super->super)
        cls = cls->super;
    return cls->name == SYMBOL("java/io/OutputStream") || cls->name == SYMBOL("java/io/Writer");
}

static void mark(const Object *object)
{
    if (!object || !is_stream(class_of(object)) || is_console(encode(object)))
        return;
    Cell *cell = cell_at(encode(object), COMPLETION_OFFSET);
    cell_note_use(cell);
    store_relaxed(&cell->read, CONSOLE_MARK);
    FOR_EACH_INSTANCE_FIELD (field, class_of(object))
        if (field->type == TYPE_OBJECT)
            mark(get_object(object, field->offset));
}

void console_silence(void)
{
    const Class *system = known_classes[KNOWN_System];
    const Symbol *type = SYMBOL("Ljava/io/PrintStream;");
    mark(get_object(class_mirror(system), class_declared_field(system, SYMBOL("out"), type)->offset));
    mark(get_object(class_mirror(system), class_declared_field(system, SYMBOL("err"), type)->offset));
}
