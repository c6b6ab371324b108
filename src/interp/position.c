#include "interp/position.h"

#include "interp/stack.h"
#include "link/strings.h"
#include "thread/stop_report.h"

#include <stdio.h>

char *position_text(const Method *method, i32 bci)
{
    const Symbol *source = class_file_source_name(method->file);
    const char *holder = class_external_name(method->holder), *name = method->name->text;
    if (method->access & ACC_NATIVE || !source)
        return format_string("%s.%s(%s)", holder, name,
                             method->access & ACC_NATIVE ? "Native Method" : "Unknown Source");
    int line = bytecode_line(method->file, method->code_attribute, (u32)MAX(bci, 0));
    return format_string(line < 0 ? "%s.%s(%s)" : "%s.%s(%s:%d)", holder, name, source->text, line);
}

void position_format(Position position, char *text, size_t size)
{
    const Method *method = low_address(position.method);
    AUTO_FREE char *whole = position_text(method, position.bci);
    snprintf(text, size, "%s", whole);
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
    char *name = thread_name_text(current);
    int length = current ? snprintf(description, DESCRIPTION_SIZE, "\"%.100s\" #%ld ", name ? name : "",
                                    FIELD_AT(i64, current, offsets.Thread_tid))
                         : snprintf(description, DESCRIPTION_SIZE, "%s %d ",
                                    thread->life.service_name ?: "thread", thread->os_id);
    free(name);
    Position place = position ? *position : top_position(thread);
    length +=
        snprintf(description + length, DESCRIPTION_SIZE - (size_t)length, place.method ? "at " : "in the VM");
    if (place.method)
        position_format(place, description + length, DESCRIPTION_SIZE - (size_t)length);
}
