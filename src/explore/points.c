#include "explore/points.h"

#include "base/options.h"
#include "explore/explore.h"
#include "explore/natives.h"
#include "explore/search.h"
#include "explore/strategy.h"
#include "explore/verdict.h"
#include "interp/switch_point.h"
#include "link/initialize.h"
#include "link/loader.h"
#include "link/unsafe_access.h"

enum {
    LOOPS_PER_POINT = 128,
    /* Quiet code that yields this often may be waiting for a thread that is not quiet. */
    QUIET_YIELDS_PER_STEP = 1024,
    /* What a program is told, so that a seed means the same on every machine. */
    PROCESSORS = 4,
};

static bool is_failing;

/* Placing them */

void explore_load(Thread *self)
{
    Class *cls = known_class(self, KNOWN_WeftSchedule);
    VM_CHECK(cls && class_try_initialize(self, cls), "cannot load WeftSchedule");
}

static void add(Decoder *decoder, Op op)
{
    decoder_append(decoder, translation_of(op, 0));
}

static void add_pop(Decoder *decoder, u32 slots)
{
    decoder_append(decoder, translation_call(OP_NOP, 0, slots, TYPE_VOID));
}

static void add_constant(Decoder *decoder, BasicType type, u32 value)
{
    decoder_append(decoder, (Translation){{.op = OP_CONST, .aux = type, .operand = value}, {.result = type}});
}

/* These two take the target from the stack. */
static void add_call(Decoder *decoder, u32 action, Op op, u32 operand)
{
    add_constant(decoder, TYPE_INT, action);
    decoder_append(decoder, translation_call(op, operand, 2, TYPE_VOID));
}

static void add_point(Decoder *decoder, u32 action)
{
    add_call(decoder, action, OP_INVOKE_STATIC, low_pointer(known_methods[KNOWN_WeftSchedule_point]));
}

static void add_point_without_target(Decoder *decoder, u32 action)
{
    add_constant(decoder, TYPE_OBJECT, 0);
    add_point(decoder, action);
}

Method *switch_point_for_field(const Method *user, const Field *field)
{
    if (field->access & ACC_VOLATILE)
        return known_methods[KNOWN_WeftSchedule_point];
    bool may_be_shared = is_application(user->holder) && !(field->access & ACC_FINAL);
    return may_be_shared ? known_methods[KNOWN_WeftSchedule_plainPoint] : NULL;
}

/* Copies the object that lies under a value of that many slots to the top. */
static void add_copy_of_object(Decoder *decoder, u32 value_slots)
{
    static const Op first[] = {OP_DUP, OP_DUP2, OP_DUP2_X1};
    add(decoder, first[value_slots]);
    if (value_slots)
        add_pop(decoder, value_slots);
    if (value_slots == 2)
        add(decoder, OP_DUP_X2);
}

static void add_field_point(Decoder *decoder, Translation access)
{
    Method *method = decoder->method;
    Opcode opcode = unresolved_opcode(access.insn);
    u32 index = access.insn.operand & UINT16_MAX;
    const Field *field = peek_field(method, method->file, index, opcode);
    Method *point = field ? switch_point_for_field(method, field) : NULL;
    if (field && !point)
        return;
    u32 action = opcode == BC_PUTFIELD || opcode == BC_PUTSTATIC ? ACTION_WRITE : ACTION_READ;
    if (opcode == BC_GETFIELD || opcode == BC_PUTFIELD) {
        add_copy_of_object(decoder, access.origin.pops - 1u);
    } else {
        add_constant(decoder, TYPE_OBJECT, 0);
        action |= pool_member_name(method->file, index)->hash << ACTION_KIND_BITS;
    }
    add_call(decoder, action, point ? OP_INVOKE_STATIC : OP_UNRESOLVED,
             point ? low_pointer(point) : access.insn.operand | SWITCH_OPCODE << 16);
}

/* Under a long or a double, the array is too deep to copy. */
static void add_element_point(Decoder *decoder, Translation access)
{
    if (access.insn.op == OP_LASTORE || access.insn.op == OP_DASTORE)
        add_constant(decoder, TYPE_OBJECT, 0);
    else
        add_copy_of_object(decoder, access.insn.op >= OP_IASTORE ? 2 : 1);
    add_call(decoder, access.insn.op >= OP_IASTORE ? ACTION_WRITE : ACTION_READ, OP_INVOKE_STATIC,
             low_pointer(known_methods[KNOWN_WeftSchedule_plainPoint]));
}

/* Leaving a monitor needs none: whatever could have come just before it can come just after. */
void switch_points_before(Decoder *decoder, Translation translation)
{
    Insn insn = translation.insn;
    if (insn.op == OP_MONITORENTER) {
        add(decoder, OP_DUP);
        add_point(decoder, ACTION_LOCK);
    } else if (insn.op == OP_UNRESOLVED && unresolved_opcode(insn) >= BC_GETSTATIC &&
               unresolved_opcode(insn) <= BC_PUTFIELD) {
        add_field_point(decoder, translation);
    } else if (insn.op >= OP_IALOAD && insn.op <= OP_SASTORE && is_application(decoder->method->holder)) {
        add_element_point(decoder, translation);
    } else if (insn.op == OP_LOOP && is_application(decoder->method->holder)) {
        add_point_without_target(decoder, ACTION_LOOP);
    }
}

typedef struct Entry {
    const char *holder, *name;
    ActionKind action;
} Entry;

static const Entry *listed_entry(const Method *method)
{
    static const Entry entries[] = {
#define POINT(holder, name, action) {holder, name, ACTION_##action},
#include "jdk/switch_points.def"
    };
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        if (method_matches(method, entries[i].holder, entries[i].name))
            return &entries[i];
    }
    return NULL;
}

static bool is_ordered_access(const Method *method, UnsafeAccess *access)
{
    return unsafe_access_of(method, access) && access->order != UNSAFE_PLAIN &&
           access->operation != UNSAFE_FENCE;
}

void switch_points_at_entry(Decoder *decoder)
{
    const Method *method = decoder->method;
    const Entry *entry;
    UnsafeAccess access;
    decoder->has_switch_points = !method_is_quiet(method);
    if (is_application(method->holder)) {
        if (stage == STAGE_BOOT)
            add_point_without_target(decoder, ACTION_ENTER);
        if (method->name == SYMBOL("<clinit>"))
            add_point_without_target(decoder, ACTION_WRITE);
    } else if (is_ordered_access(method, &access)) {
        decoder_append(decoder, translation_load(TYPE_OBJECT, 1));
        add_point(decoder, access.operation == UNSAFE_GET ? ACTION_READ : ACTION_WRITE);
    } else if ((entry = listed_entry(method)) && method->access & ACC_STATIC) {
        add_point_without_target(decoder, entry->action);
    } else if (entry) {
        decoder_append(decoder, translation_load(TYPE_OBJECT, 0));
        add_point(decoder, entry->action);
    }
}

/* Reaching them */

void point_reach(Thread *self, Action action)
{
    static u32 quiet_yields;
    if (!is_scheduled || !self->carrier)
        return;
    Whereabouts place = place_of(self);
    bool yields = action_kind(action) == ACTION_YIELD;
    if ((place.is_quiet || is_failing) && !(yields && ++quiet_yields % QUIET_YIELDS_PER_STEP == 0))
        return;
    quiet_yields = 0;
    scheduler_step(self, action, place);
}

static Slot point(Thread *self, Slot *arguments)
{
    static u32 loops;
    Action action = {arguments, (u32)arguments[1]};
    if (!is_scheduled)
        return 0;
    switch (action_kind(action)) {
    case ACTION_ENTER: search_enter(self); return 0;
    case ACTION_BRANCH: search_branch(self); return 0;
    case ACTION_START:
        if (!is_housekeeper(slot_object(arguments[0])))
            search_branch(self);
        break;
    case ACTION_LOOP:
        if (++loops % LOOPS_PER_POINT == 0)
            point_reach(self, action);
        return 0;
    default: break;
    }
    if (stage == STAGE_RUN)
        point_reach(self, action);
    return 0;
}

static Slot plain_point(Thread *self, Slot *arguments)
{
    Action action = {arguments, (u32)arguments[1]};
    if (stage == STAGE_RUN && strategy_wants_plain_points())
        point_reach(self, action);
    else if (is_scheduled && action_kind(action) == ACTION_WRITE)
        scheduler_note_progress();
    return 0;
}

static Slot keep_turn(Thread *self, Slot *arguments)
{
    is_failing = true;
    return 0;
}

static Slot fail(Thread *self, Slot *arguments)
{
    verdict_uncaught(self, slot_object(arguments[0]));
}

BUILTINS(schedule, "java/lang/WeftSchedule", FRAMED("point", NULL, point),
         FRAMED("plainPoint", NULL, plain_point), LEAF("keepTurn", NULL, keep_turn),
         FRAMED("fail", NULL, fail));

/* What would let the real world in */

/* To read a clock is a step, so that a thread which watches one sees it move. */
static Slot nano_time(Thread *self, Slot *arguments)
{
    point_reach(self, (Action){.code = ACTION_READ});
    return (Slot)schedule_nanos();
}

static Slot current_time_millis(Thread *self, Slot *arguments)
{
    point_reach(self, (Action){.code = ACTION_READ});
    return (Slot)(schedule_wall_nanos() / NANOS_PER_MILLI);
}

/* Nanoseconds since a second of the epoch; -1 if that is far away. */
static Slot nano_time_adjustment(Thread *self, Slot *arguments)
{
    point_reach(self, (Action){.code = ACTION_READ});
    i64 seconds = schedule_wall_nanos() / NANOS_PER_SECOND - (i64)arguments[0];
    bool is_near = seconds <= UINT32_MAX && seconds >= -(i64)UINT32_MAX;
    return (Slot)(is_near ? seconds * NANOS_PER_SECOND + schedule_wall_nanos() % NANOS_PER_SECOND : -1);
}

static Slot yield(Thread *self, Slot *arguments)
{
    point_reach(self, (Action){.code = ACTION_YIELD});
    return 0;
}

static Slot available_processors(Thread *self, Slot *arguments)
{
    return (Slot)(options.ActiveProcessorCount > 0 ? options.ActiveProcessorCount : PROCESSORS);
}

static bool references_are_pending(void *unused)
{
    return heap_has_pending_references();
}

static Slot await_references(Thread *self, Slot *arguments)
{
    if (is_scheduled)
        schedule_await(self, references_are_pending, NULL, NO_DEADLINE);
    else
        heap_await_pending_references(self);
    return 0;
}

/* The optimiser calls a leaf directly, and would pass over the point at its entry. */
static const Builtin *framed(const Builtin *leaf)
{
    Builtin *copy = realm_allocate(boot_loader->realm, sizeof(Builtin));
    *copy = (Builtin)FRAMED(leaf->name, leaf->descriptor, leaf->function);
    return copy;
}

const Builtin *schedule_builtin(const Method *method)
{
    static const struct {
        const char *holder;
        Builtin builtin;
    } substitutes[] = {
        {"java/lang/System", FRAMED("nanoTime", NULL, nano_time)},
        {"java/lang/System", FRAMED("currentTimeMillis", NULL, current_time_millis)},
        {"jdk/internal/misc/VM", FRAMED("getNanoTimeAdjustment", NULL, nano_time_adjustment)},
        {"java/lang/Thread", FRAMED("yield0", NULL, yield)},
        {"java/lang/Thread", IN_JAVA("dispatchUncaughtException", NULL, "WeftSchedule.uncaught")},
        {"java/lang/Runtime", FRAMED("availableProcessors", NULL, available_processors)},
        {"java/lang/ref/Reference", FRAMED("waitForReferencePendingList", NULL, await_references)},
    };
    for (size_t i = 0; i < COUNT_OF(substitutes); i++) {
        if (method_matches(method, substitutes[i].holder, substitutes[i].builtin.name))
            return &substitutes[i].builtin;
    }
    const Builtin *accessor = is_ordered_access(method, &(UnsafeAccess){0}) ? builtin_find(method) : NULL;
    return accessor ? framed(accessor) : natives_guard(method);
}

bool schedule_alters(const Method *method)
{
    return is_ordered_access(method, &(UnsafeAccess){0}) || listed_entry(method);
}
