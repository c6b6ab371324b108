#include "interp/position.h"

#include "interp/stack.h"
#include "link/strings.h"
#include "thread/stop_report.h"

#include <stdio.h>

void position_format(Position position, char *text, size_t size)
{
    const Method *method = low_address(position.method);
    const ClassFile *file = method->file;
    Bytes source = attribute_find(file, file->attributes, "SourceFile");
    const char *name = method->access & ACC_NATIVE ? "Native Method"
                       : source.start              ? pool_utf8(file, read_u16(source.start))->text
                                                   : "Unknown Source";
    int line = method->code_attribute ? bytecode_line(file, method->code_attribute, (u32)position.bci) : -1;
    if (line < 0)
        snprintf(text, size, "%s.%s(%s)", class_external_name(method->holder), method->name->text, name);
    else
        snprintf(text, size, "%s.%s(%s:%d)", class_external_name(method->holder), method->name->text, name,
                 line);
}

static Position top_position(Thread *thread)
{
    for (StackWalk walk = stack_walk(thread); stack_walk_next(&walk);)
        if (!walk.method->hidden)
            return (Position){.method = low_pointer(walk.method), .bci = walk.bci};
    return (Position){0};
}

void describe_thread(Thread *thread, const Position *position, char description[DESCRIPTION_SIZE])
{
    const Object *current = decode(load_relaxed(&thread->current));
    char *name = current ? string_to_utf8(get_object(current, offsets.Thread_name)) : NULL;
    int length = current ? snprintf(description, DESCRIPTION_SIZE, "\"%.100s\" #%ld ", name ? name : "",
                                    FIELD_AT(i64, current, offsets.Thread_tid))
                         : snprintf(description, DESCRIPTION_SIZE, "thread %d ", thread->os_id);
    free(name);
    Position place = position ? *position : top_position(thread);
    length +=
        snprintf(description + length, DESCRIPTION_SIZE - (size_t)length, place.method ? "at " : "in the VM");
    if (place.method)
        position_format(place, description + length, DESCRIPTION_SIZE - (size_t)length);
}
