/* breakpoints.c: breakpoints and watched fields. They are few, and change only with the world stopped. Each
 * keeps its class loaded. */
#include "agent/watch.h"

#include "link/initialize.h"

typedef struct Point {
    const void *member;
    u32 detail; /* a bci; for a field, whether it is writes that are watched */
    Handle *keeper;
} Point;

typedef VECTOR(Point) Points;

static Points breakpoints, watchpoints;

static Point *find_point(Points *points, const void *member, u32 detail)
{
    VECTOR_FOR_EACH (point, points) {
        if (point->member == member && point->detail == detail)
            return point;
    }
    return NULL;
}

static void remove_point(Points *points, Point *point)
{
    handle_free(point->keeper);
    vector_remove_unordered(points, point - points->items);
}

/* See W1. */
bool has_breakpoints(const Method *method)
{
    const Code *code = load_acquire(&method->code);
    return code && is_watched(code);
}

bool has_breakpoint(const Method *method, u32 bci)
{
    return has_breakpoints(method) && find_point(&breakpoints, method, bci);
}

bool is_field_watched(const Field *field, bool writing)
{
    return find_point(&watchpoints, field, writing);
}

bool any_field_is_watched(void)
{
    return watchpoints.count;
}

static void choose_code(Method *method)
{
    bool any = false;
    VECTOR_FOR_EACH (point, &breakpoints)
        any |= point->member == method;
    Code *code = method_code(method);
    store_release(&method->code, any ? watched_twin(code) : unwatched(code));
    store_release(&method->entry, gates.interpret);
}

void clear_breakpoints(Method *method)
{
    if (!has_breakpoints(method))
        return;
    for (u32 i = breakpoints.count; i-- > 0;) {
        if (breakpoints.items[i].member == method)
            remove_point(&breakpoints, &breakpoints.items[i]);
    }
    choose_code(method);
}

typedef struct Edit {
    Points *points;
    void *member;
    const Class *holder;
    u32 detail;
    bool add;
    jvmtiError error;
} Edit;

static void apply_edit(void *argument)
{
    Edit *edit = argument;
    Point *point = find_point(edit->points, edit->member, edit->detail);
    if (edit->add == !!point) {
        edit->error = point ? JVMTI_ERROR_DUPLICATE : JVMTI_ERROR_NOT_FOUND;
        return;
    }
    if (point)
        remove_point(edit->points, point);
    else
        vector_push(edit->points,
                    (Point){edit->member, edit->detail, handle_new(class_mirror(edit->holder))});
    if (edit->points == &breakpoints)
        choose_code(edit->member);
}

static bool starts_instruction(const Method *method, jlocation location)
{
    if (!method->code_attribute)
        return false;
    Bytecode bytecode = bytecode_at(method->file, method->code_attribute);
    u32 bci = 0;
    while (bci < location && bci < bytecode.length)
        bci += bytecode_length(&bytecode, bci);
    return bci == location && bci < bytecode.length;
}

static jvmtiError edit_breakpoint(jvmtiEnv *env, jmethodID id, jlocation location, bool add)
{
    REQUIRE_CAPABILITY(can_generate_breakpoint_events);
    REQUIRE(id, INVALID_METHODID);
    AGENT_ENTER();
    Method *method = (Method *)id;
    REQUIRE(class_link(self, method->holder), INVALID_METHODID);
    REQUIRE(starts_instruction(method, location), INVALID_LOCATION);
    Edit edit = {&breakpoints, method, method->holder, (u32)location, add, JVMTI_ERROR_NONE};
    watch_change(self, apply_edit, &edit);
    return edit.error;
}

static jvmtiError set_breakpoint(jvmtiEnv *env, jmethodID method, jlocation location)
{
    return edit_breakpoint(env, method, location, true);
}

static jvmtiError clear_breakpoint(jvmtiEnv *env, jmethodID method, jlocation location)
{
    return edit_breakpoint(env, method, location, false);
}

static jvmtiError edit_watchpoint(jvmtiEnv *env, jfieldID id, bool writing, bool add)
{
    const jvmtiCapabilities *can = &env_of(env)->capabilities;
    REQUIRE(writing ? can->can_generate_field_modification_events : can->can_generate_field_access_events,
            MUST_POSSESS_CAPABILITY);
    REQUIRE(id, INVALID_FIELDID);
    AGENT_ENTER();
    Field *field = (Field *)id;
    Edit edit = {&watchpoints, field, field->holder, writing, add, JVMTI_ERROR_NONE};
    watch_change(self, apply_edit, &edit);
    return edit.error;
}

static jvmtiError watch_reads(jvmtiEnv *env, jclass cls, jfieldID field)
{
    return edit_watchpoint(env, field, false, true);
}

static jvmtiError ignore_reads(jvmtiEnv *env, jclass cls, jfieldID field)
{
    return edit_watchpoint(env, field, false, false);
}

static jvmtiError watch_writes(jvmtiEnv *env, jclass cls, jfieldID field)
{
    return edit_watchpoint(env, field, true, true);
}

static jvmtiError ignore_writes(jvmtiEnv *env, jclass cls, jfieldID field)
{
    return edit_watchpoint(env, field, true, false);
}

void add_breakpoint_functions(FunctionTable *table)
{
    table->SetBreakpoint = set_breakpoint;
    table->ClearBreakpoint = clear_breakpoint;
    table->SetFieldAccessWatch = watch_reads;
    table->ClearFieldAccessWatch = ignore_reads;
    table->SetFieldModificationWatch = watch_writes;
    table->ClearFieldModificationWatch = ignore_writes;
}
