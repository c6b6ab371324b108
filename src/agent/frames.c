/* frames.c: stack traces, local variables, and the functions that pop frames. Another thread's frames are
 * visited with the world stopped. */
#include "agent/classes.h"
#include "agent/subject.h"
#include "agent/watch.h"
#include "base/bitset.h"
#include "interp/ref_map.h"
#include "interp/translate.h"
#include "link/loader.h"

typedef jvmtiError Visit(Thread *self, Object *thread, void *argument);

typedef struct Visitation {
    Visit *visit;
    Thread *self;
    Object *thread;
    void *argument;
    jvmtiError error;
} Visitation;

static void run_visit(void *argument)
{
    Visitation *visitation = argument;
    visitation->error = visitation->visit(visitation->self, visitation->thread, visitation->argument);
}

static jvmtiError visit_thread(jvmtiEnv *env, jthread reference, Visit *visit, void *argument)
{
    AGENT_ENTER();
    Visitation visitation = {visit, self, NULL, argument, JVMTI_ERROR_NONE};
    TRY(live_thread(self, reference, &visitation.thread));
    if (encode(visitation.thread) == self->current)
        run_visit(&visitation);
    else
        safepoint_run(self, "Agent", run_visit, &visitation);
    return visitation.error;
}

/* For a visit that gives the thread's frames a reason to be watched. */
static jvmtiError visit_and_watch(jvmtiEnv *env, jthread reference, Visit *visit, void *argument)
{
    AGENT_ENTER();
    Visitation visitation = {visit, self, NULL, argument, JVMTI_ERROR_NONE};
    TRY(live_thread(self, reference, &visitation.thread));
    watch_change(self, run_visit, &visitation);
    return visitation.error;
}

static jvmtiError walk_to(const Object *thread, jint depth, ThreadWalk *walk)
{
    REQUIRE(depth >= 0, ILLEGAL_ARGUMENT);
    *walk = thread_walk(thread);
    for (; depth >= 0; depth--)
        REQUIRE(visible_walk_next(walk), NO_MORE_FRAMES);
    return JVMTI_ERROR_NONE;
}

/* Stack traces */

typedef struct TraceQuery {
    jint start, limit;
    jvmtiFrameInfo *frames;
    jint count;
} TraceQuery;

static jvmtiError read_trace(Thread *self, Object *thread, void *argument)
{
    TraceQuery *query = argument;
    jint start = query->start < 0 ? (jint)visible_frame_count(thread) + query->start : query->start;
    ThreadWalk walk;
    bool more = walk_to(thread, start, &walk) == JVMTI_ERROR_NONE;
    REQUIRE(more || query->start == 0, ILLEGAL_ARGUMENT);
    for (; more && query->count < query->limit; more = visible_walk_next(&walk))
        query->frames[query->count++] = (jvmtiFrameInfo){(jmethodID)walk.frame.method, walk.frame.bci};
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_stack_trace(jvmtiEnv *env, jthread thread, jint start, jint limit,
                                  jvmtiFrameInfo *frames, jint *count)
{
    REQUIRE(limit >= 0, ILLEGAL_ARGUMENT);
    REQUIRE_POINTERS(frames && count);
    TraceQuery query = {start, limit, frames, 0};
    TRY(visit_thread(env, thread, read_trace, &query));
    *count = query.count;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_frame_location(jvmtiEnv *env, jthread thread, jint depth, jmethodID *method,
                                     jlocation *location)
{
    REQUIRE(depth >= 0, ILLEGAL_ARGUMENT);
    REQUIRE_POINTERS(method && location);
    jvmtiFrameInfo frame;
    jint count = 0;
    jvmtiError error = get_stack_trace(env, thread, depth, 1, &frame, &count);
    if (count == 0)
        return error && error != JVMTI_ERROR_ILLEGAL_ARGUMENT ? error : JVMTI_ERROR_NO_MORE_FRAMES;
    *method = frame.method;
    *location = frame.location;
    return JVMTI_ERROR_NONE;
}

static jvmtiError count_frames(Thread *self, Object *thread, void *count)
{
    *(jint *)count = (jint)visible_frame_count(thread);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_frame_count(jvmtiEnv *env, jthread thread, jint *count)
{
    REQUIRE_POINTERS(count);
    return visit_thread(env, thread, count_frames, count);
}

typedef struct Survey {
    const jthread *threads;
    jint count, limit;
    jvmtiStackInfo *infos; /* with the frames after them, in one block */
} Survey;

static void survey_threads(void *argument)
{
    Survey *survey = argument;
    size_t total = 0;
    for (jint i = 0; i < survey->count; i++)
        total += MIN(visible_frame_count(jni_object(survey->threads[i])), (u32)survey->limit);
    survey->infos =
        allocate((size_t)survey->count * sizeof(jvmtiStackInfo) + (total + 1) * sizeof(jvmtiFrameInfo));
    jvmtiFrameInfo *frames = (jvmtiFrameInfo *)(survey->infos + survey->count);
    for (jint i = 0; i < survey->count; i++) {
        Object *thread = jni_object(survey->threads[i]);
        TraceQuery query = {0, survey->limit, frames, 0};
        read_trace(NULL, thread, &query);
        survey->infos[i] = (jvmtiStackInfo){
            survey->threads[i], stopped_thread_state(thread) | thread_flags(thread), frames, query.count};
        frames += query.count;
    }
}

static jvmtiError get_listed_traces(jvmtiEnv *env, jint count, const jthread *list, jint limit,
                                    jvmtiStackInfo **infos)
{
    REQUIRE(count >= 0 && limit >= 0, ILLEGAL_ARGUMENT);
    REQUIRE_POINTERS(list && infos);
    AGENT_ENTER();
    for (jint i = 0; i < count; i++)
        REQUIRE(checked_object(list[i], KNOWN_Thread), INVALID_THREAD);
    Survey survey = {list, count, limit, NULL};
    safepoint_run(self, "Agent", survey_threads, &survey);
    *infos = survey.infos;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_all_traces(jvmtiEnv *env, jint limit, jvmtiStackInfo **infos, jint *count)
{
    jthread *list;
    TRY((*env)->GetAllThreads(env, count, &list));
    jvmtiError error = get_listed_traces(env, *count, list, limit, infos);
    free(list);
    return error;
}

/* Local variables */

typedef struct Local {
    jint depth, slot;
    BasicType type;
    bool store, is_receiver;
    jvalue value;
} Local;

/* A class that the loader has not seen is given the benefit of the doubt. */
static bool is_of_type(const Object *object, Loader *loader, const char *descriptor)
{
    size_t envelope = *descriptor == 'L';
    Class *cls = class_find_loaded(
        loader, symbol_intern(descriptor + envelope,
                              (size_t)(descriptor_next(descriptor) - descriptor) - 2 * envelope));
    return !cls || is_instance(object, cls);
}

static jvmtiError check_declaration(const Code *code, i32 bci, const Local *local)
{
    const char *type;
    TRY(find_variable(code, (u32)local->slot, (u32)bci, &type));
    REQUIRE(!type || stack_type(type_of_letter(*type)) == local->type, TYPE_MISMATCH);
    const Object *stored = local->store && local->type == TYPE_OBJECT ? jni_object(local->value.l) : NULL;
    REQUIRE(!type || !stored || is_of_type(stored, code->method->holder->loader, type), TYPE_MISMATCH);
    return JVMTI_ERROR_NONE;
}

/* Without a table of variables, only what would mislead the collector is refused. */
static jvmtiError access_local(Thread *self, Object *thread, void *argument)
{
    Local *local = argument;
    ThreadWalk walk;
    TRY(walk_to(thread, local->depth, &walk));
    const Frame *frame = &walk.frame.frame;
    Code *code = unwatched(frame->code);
    REQUIRE(!local->is_receiver || !(code->method->access & ACC_STATIC), INVALID_SLOT);
    REQUIRE(code->code_attribute || local->is_receiver, OPAQUE_FRAME);
    u32 locals = local->is_receiver ? 1 : bytecode_at(code->file, code->code_attribute).max_locals;
    REQUIRE(local->slot >= 0 && (u32)local->slot + type_facts[local->type].slots <= locals, INVALID_SLOT);
    if (!local->is_receiver)
        TRY(check_declaration(code, walk.frame.bci, local));
    REQUIRE(bitset_has(ref_map(code, frame->insn), (size_t)local->slot) == (local->type == TYPE_OBJECT),
            TYPE_MISMATCH);

    Slot *slot = &frame_locals(frame->sp)[local->slot];
    if (!local->store) {
        local->value = slot_to_jvalue(self, local->type, *slot);
        return JVMTI_ERROR_NONE;
    }
    REQUIRE(!walk.frame.chunk, OPAQUE_FRAME);
    *slot = jvalue_to_slot(local->type, local->value);
    frame_move(frame, watched_twin(code)); /* baseline code may know what the local was */
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_local(jvmtiEnv *env, jthread thread, Local local, void *result, size_t size)
{
    REQUIRE_CAPABILITY(can_access_local_variables);
    REQUIRE_POINTERS(result);
    TRY(visit_thread(env, thread, access_local, &local));
    memcpy(result, &local.value, size);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_local_instance(jvmtiEnv *env, jthread thread, jint depth, jobject *result)
{
    return get_local(env, thread, (Local){.depth = depth, .type = TYPE_OBJECT, .is_receiver = true}, result,
                     sizeof(jobject));
}

/* Popping frames */

static bool is_under_control(const Thread *self, const Object *thread)
{
    return encode(thread) == self->current || is_suspended(thread);
}

static jvmtiError request_frame_pop(Thread *self, Object *thread, void *depth)
{
    ThreadWalk walk;
    REQUIRE(is_under_control(self, thread), THREAD_NOT_SUSPENDED);
    TRY(walk_to(thread, *(jint *)depth, &walk));
    REQUIRE(!(walk.frame.method->access & ACC_NATIVE), OPAQUE_FRAME);
    u32 height = visible_frame_count(thread) - (u32) * (jint *)depth;
    bool duplicate = false;
    mutex_lock(&agent_lock);
    Subject *subject = subject_of(thread);
    VECTOR_FOR_EACH (other, &subject->frame_pops)
        duplicate |= *other == height;
    if (!duplicate)
        vector_push(&subject->frame_pops, height);
    mutex_unlock(&agent_lock);
    return duplicate ? JVMTI_ERROR_DUPLICATE : JVMTI_ERROR_NONE;
}

static jvmtiError notify_frame_pop(jvmtiEnv *env, jthread thread, jint depth)
{
    REQUIRE_CAPABILITY(can_generate_frame_pop_events);
    return visit_and_watch(env, thread, request_frame_pop, &depth);
}

static jvmtiError clear_frame_pops(jvmtiEnv *env, jthread reference)
{
    REQUIRE_CAPABILITY(can_generate_frame_pop_events);
    AGENT_ENTER();
    Object *thread;
    TRY(live_thread(self, reference, &thread));
    REQUIRE(is_under_control(self, thread), THREAD_NOT_SUSPENDED);
    mutex_lock(&agent_lock);
    subject_of(thread)->frame_pops.count = 0;
    mutex_unlock(&agent_lock);
    return JVMTI_ERROR_NONE;
}

static jvmtiError give_order(const Object *thread, OrderKind kind, Slot value, Object *object)
{
    mutex_lock(&agent_lock);
    ThreadOrder *order = &subject_of(thread)->order;
    bool idle = order->kind == ORDER_NONE;
    if (idle)
        *order = (ThreadOrder){kind, value, object ? handle_new(object) : NULL};
    mutex_unlock(&agent_lock);
    return idle ? JVMTI_ERROR_NONE : JVMTI_ERROR_OPAQUE_FRAME;
}

/* Moves to the next frame, which must be bytecode that agents see, on a thread's stack. */
static jvmtiError walk_to_bytecode(ThreadWalk *walk)
{
    REQUIRE(thread_walk_next(walk), NO_MORE_FRAMES);
    REQUIRE(!walk->frame.method->hidden && walk->frame.frame.code->code_attribute && !walk->frame.chunk,
            OPAQUE_FRAME);
    return JVMTI_ERROR_NONE;
}

static jvmtiError order_pop(Thread *self, Object *thread, void *unused)
{
    REQUIRE(is_under_control(self, thread), THREAD_NOT_SUSPENDED);
    ThreadWalk walk = thread_walk(thread);
    TRY(walk_to_bytecode(&walk));
    Frame callee = walk.frame.frame;
    TRY(walk_to_bytecode(&walk));
    const Frame *caller = &walk.frame.frame;
    REQUIRE(caller->sp == frame_caller_sp(&callee) && caller->pause == PAUSE_IN_CALL &&
                caller->code->origins[caller->insn].pops == callee.code->method->argument_slots,
            OPAQUE_FRAME);
    return give_order(thread, ORDER_POP_FRAME, 0, NULL);
}

static jvmtiError pop_frame(jvmtiEnv *env, jthread thread)
{
    REQUIRE_CAPABILITY(can_pop_frame);
    return visit_and_watch(env, thread, order_pop, NULL);
}

static jvmtiError order_return(Thread *self, Object *thread, void *argument)
{
    const Local *result = argument;
    REQUIRE(is_under_control(self, thread), THREAD_NOT_SUSPENDED);
    ThreadWalk walk = thread_walk(thread);
    TRY(walk_to_bytecode(&walk));
    const Method *method = walk.frame.method;
    REQUIRE(stack_type(method->result) == result->type, TYPE_MISMATCH);
    Object *object = result->type == TYPE_OBJECT ? jni_object(result->value.l) : NULL;
    REQUIRE(!object || is_of_type(object, method->holder->loader, descriptor_result(method->descriptor)),
            TYPE_MISMATCH);
    return give_order(thread, ORDER_RETURN, object ? 0 : jvalue_to_slot(result->type, result->value), object);
}

static jvmtiError force_return(jvmtiEnv *env, jthread thread, BasicType type, jvalue value)
{
    REQUIRE_CAPABILITY(can_force_early_return);
    return visit_and_watch(env, thread, order_return, &(Local){.type = type, .value = value});
}

static jvmtiError force_return_void(jvmtiEnv *env, jthread thread)
{
    return force_return(env, thread, TYPE_VOID, (jvalue){.j = 0});
}

static jvmtiError order_throw(Thread *self, Object *thread, void *reference)
{
    Object *exception = checked_object(reference, KNOWN_Throwable);
    REQUIRE(exception, INVALID_OBJECT);
    REQUIRE(!thread_is_virtual(thread) || is_under_control(self, thread), THREAD_NOT_SUSPENDED);
    return give_order(thread, ORDER_THROW, 0, exception);
}

/* A thread that sleeps or waits must wake to notice. */
static jvmtiError stop_thread(jvmtiEnv *env, jthread thread, jobject exception)
{
    REQUIRE_CAPABILITY(can_signal_thread);
    TRY(visit_and_watch(env, thread, order_throw, exception));
    jint state;
    TRY((*env)->GetThreadState(env, thread, &state));
    return state & JVMTI_THREAD_STATE_WAITING ? (*env)->InterruptThread(env, thread) : JVMTI_ERROR_NONE;
}

/* TYPE(name in JVMTI, C type, member of jvalue, BasicType) */
#define STACK_TYPES(TYPE)                 \
    TYPE(Int, jint, i, TYPE_INT)          \
    TYPE(Long, jlong, j, TYPE_LONG)       \
    TYPE(Float, jfloat, f, TYPE_FLOAT)    \
    TYPE(Double, jdouble, d, TYPE_DOUBLE) \
    TYPE(Object, jobject, l, TYPE_OBJECT)

#define TYPE(Name, Type, member, basic)                                                                    \
    static jvmtiError get_local_##Name(jvmtiEnv *env, jthread thread, jint depth, jint slot, Type *result) \
    {                                                                                                      \
        return get_local(env, thread, (Local){depth, slot, .type = basic}, result, sizeof(Type));          \
    }                                                                                                      \
    static jvmtiError set_local_##Name(jvmtiEnv *env, jthread thread, jint depth, jint slot, Type value)   \
    {                                                                                                      \
        REQUIRE_CAPABILITY(can_access_local_variables);                                                    \
        return visit_thread(env, thread, access_local,                                                     \
                            &(Local){depth, slot, basic, .store = true, .value.member = value});           \
    }                                                                                                      \
    static jvmtiError force_return_##Name(jvmtiEnv *env, jthread thread, Type value)                       \
    {                                                                                                      \
        return force_return(env, thread, basic, (jvalue){.member = value});                                \
    }
STACK_TYPES(TYPE)
#undef TYPE

void add_frame_functions(FunctionTable *table)
{
    table->GetStackTrace = get_stack_trace;
    table->GetFrameLocation = get_frame_location;
    table->GetFrameCount = get_frame_count;
    table->GetThreadListStackTraces = get_listed_traces;
    table->GetAllStackTraces = get_all_traces;
    table->GetLocalInstance = get_local_instance;
    table->NotifyFramePop = notify_frame_pop;
    table->ClearAllFramePops = clear_frame_pops;
    table->PopFrame = pop_frame;
    table->ForceEarlyReturnVoid = force_return_void;
    table->StopThread = stop_thread;
#define TYPE(Name, Type, member, basic)       \
    table->GetLocal##Name = get_local_##Name; \
    table->SetLocal##Name = set_local_##Name; \
    table->ForceEarlyReturn##Name = force_return_##Name;
    STACK_TYPES(TYPE)
#undef TYPE
}
