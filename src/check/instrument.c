/* instrument.c: the instructions that the race detector adds to a method. See interp/probe.h.
 *
 * A probe comes after a plain access, when that cannot throw any more, and after an acquire; but before a
 * release. So an edge is on record before any other thread can act on it. */
#include "check/policy.h"
#include "check/report.h"
#include "interp/decoder.h"
#include "link/loader.h"

typedef struct Instrumentation {
    Role role;
    const char *muted_callee;
    Source *source; /* once it is needed */
    u32 context_local;
    u32 callers_context_local; /* for hooks; and plumbing puts it back, since it may run before a callee does
                                */
    u32 object_local, start_local; /* what hooks pass at the exit */
    bool has_exit;
} Instrumentation;

static const Site *site_at(Source **source, const Method *method, u32 bci)
{
    *source = *source ?: source_of(method);
    return site_of(*source, bytecode_line(method->file, method->code_attribute, bci));
}

static const Site *site_here(Decoder *decoder)
{
    return site_at(&decoder->instrumentation->source, decoder->method, decoder->bci);
}

static Probe *new_probe(Source **source, const Method *method, u32 bci, u32 kind)
{
    bool is_reported = kind <= PROBE_WRITE_ELEMENT || kind == EVENT_LOCK || is_slice_event(kind);
    Probe *probe = realm_allocate(method->holder->realm, sizeof(Probe));
    probe->kind = (u8)kind;
    probe->site = is_reported ? low_pointer(site_at(source, method, bci)) : 0;
    return probe;
}

static Probe *probe_here(Decoder *decoder, u32 kind)
{
    return new_probe(&decoder->instrumentation->source, decoder->method, decoder->bci, kind);
}

static void add(Decoder *decoder, Op op)
{
    decoder_append(decoder, translation_of(op, 0));
}

static void add_pop(Decoder *decoder, u32 slots)
{
    decoder_append(decoder, translation_call(OP_NOP, 0, slots, TYPE_VOID));
}

static void add_load(Decoder *decoder, BasicType type, u32 local)
{
    decoder_append(decoder, translation_load(type, local));
}

static void add_constant(Decoder *decoder, u32 value)
{
    decoder_append(decoder,
                   (Translation){{.op = OP_CONST, .aux = TYPE_INT, .operand = value}, {.result = TYPE_INT}});
}

static void add_with_constant(Decoder *decoder, Op op, u32 value)
{
    add_constant(decoder, value);
    add(decoder, op);
}

/* Its operands are on the stack. */
static void add_probe_op(Decoder *decoder, Op op, u32 operand, u32 operand_count)
{
    add_load(decoder, TYPE_INT, decoder->instrumentation->context_local);
    decoder_append(decoder, translation_call(op, operand, operand_count + 1, TYPE_VOID));
}

static void add_probe(Decoder *decoder, const Probe *probe, u32 operand_count)
{
    add_probe_op(decoder, OP_PROBE, low_pointer(probe), operand_count);
}

static void add_class_probe(Decoder *decoder, u32 event, const Class *cls)
{
    Probe *probe = probe_here(decoder, event);
    probe->cls = low_pointer(cls);
    add_probe(decoder, probe, 0);
}

static bool checks(Role role)
{
    return role == ROLE_APPLICATION || role == ROLE_OBJECT;
}

static bool is_muted(Role role)
{
    return role == ROLE_PLUMBING || role == ROLE_LINKAGE;
}

static bool declares_initializer(const Class *cls)
{
    return !cls->trusted && class_declared_method(cls, SYMBOL("<clinit>"), SYMBOL("()V"));
}

/* Whether using the class acquires anything. */
static bool has_initializer(const Class *cls)
{
    for (u32 index = 0; index < cls->all_interface_count; index++)
        if (declares_initializer(cls->all_interfaces[index]))
            return true;
    while (cls && !declares_initializer(cls))
        cls = cls->super;
    return cls != NULL;
}

static bool uses_class_on_entry(const Method *method)
{
    return method->access & ACC_STATIC || method->name == SYMBOL("<init>");
}

/* Fields */

enum { NO_EVENT = -1 };

/* Any static access is a use of its class. An instance method may be the first use by its thread, if the
 * initialiser gave the instance away; but that is too rare to pay for at each `assert`. */
static bool may_be_first_use(const Method *method, const Field *field)
{
    return field->access & ACC_STATIC && has_initializer(field->holder) &&
           (field->holder != method->holder || (!uses_class_on_entry(method) && field->type == TYPE_OBJECT));
}

/* Whatever links a node of java.util.concurrent releases what its constructor has stored. */
static bool constructs_node(Role role, const Method *method, const Field *field)
{
    return role == ROLE_CONCURRENT && method->name == SYMBOL("<init>") && field->holder == method->holder &&
           strstr(method->holder->name->text, "Node");
}

/* The probe that goes before the access, or after it. */
static int field_event(Role role, const Method *method, const Field *field, Opcode opcode, bool before)
{
    bool writes = opcode == BC_PUTFIELD || opcode == BC_PUTSTATIC;
    bool publishes = role == ROLE_CONCURRENT && field->type == TYPE_OBJECT && !(field->access & ACC_FINAL);
    bool synchronises = field->access & ACC_VOLATILE || publishes;
    if (before)
        return synchronises && writes && !constructs_node(role, method, field) ? EVENT_RELEASE_FIELD
                                                                               : NO_EVENT;
    if (synchronises && !writes)
        return PROBE_ACQUIRE_FIELD;
    if (checks(role) && field_is_checked(field))
        return writes ? PROBE_WRITE_FIELD : PROBE_READ_FIELD;
    return may_be_first_use(method, field) ? PROBE_USE_CLASS : NO_EVENT;
}

static Probe *field_probe(Source **source, const Method *method, u32 bci, const Field *field, int event)
{
    if (event == NO_EVENT)
        return NULL;
    Probe *probe = new_probe(source, method, bci, (u32)event);
    probe->offset = field->offset;
    probe->cls = field->access & ACC_STATIC ? low_pointer(field->holder) : 0;
    return probe;
}

const Probe *probe_for_field(const Method *method, u32 bci, const Field *field, Opcode opcode, bool before)
{
    Source *source = NULL;
    return field_probe(&source, method, bci, field,
                       field_event(method_role(method), method, field, opcode, before));
}

typedef struct FieldProbe {
    Op op; /* OP_NOP for none */
    u32 operand;
} FieldProbe;

/* An unresolved probe says that it comes before the access by a second flag. */
static FieldProbe plan_field_probe(Decoder *decoder, Insn insn, bool before)
{
    Opcode opcode = unresolved_opcode(insn);
    const Field *field =
        peek_field(decoder->method, decoder->method->file, insn.operand & UINT16_MAX, opcode);
    if (!field)
        return (FieldProbe){OP_UNRESOLVED,
                            insn.operand | (before ? PROBE_OPCODE | PROBE_BEFORE : PROBE_OPCODE) << 16};
    Instrumentation *state = decoder->instrumentation;
    int event = field_event(state->role, decoder->method, field, opcode, before);
    const Probe *probe = field_probe(&state->source, decoder->method, decoder->bci, field, event);
    return (FieldProbe){probe ? OP_PROBE : OP_NOP, low_pointer(probe)};
}

/* Moves the value on top, of that many slots, beneath the one or two slots under it. */
static void add_sink(Decoder *decoder, u32 slots, u32 under)
{
    static const Op copies[2][2] = {{OP_DUP_X1, OP_DUP_X2}, {OP_DUP2_X1, OP_DUP2_X2}};
    add(decoder, copies[slots - 1][under - 1]);
    add_pop(decoder, slots);
}

/* From `operands value` to `operands value operands`, or to `operands operands value`. */
static void add_copy_from_under(Decoder *decoder, u32 operands, u32 value_slots, bool on_top)
{
    static const Op copies[2][2] = {{OP_DUP_X1, OP_DUP_X2}, {OP_DUP2_X1, OP_DUP2_X2}};
    add_sink(decoder, value_slots, operands);
    add(decoder, copies[operands - 1][value_slots - 1]);
    if (!on_top)
        add_sink(decoder, operands, value_slots);
}

static void instrument_field(Decoder *decoder, Translation access)
{
    Opcode opcode = unresolved_opcode(access.insn);
    bool writes = opcode == BC_PUTFIELD || opcode == BC_PUTSTATIC;
    u32 objects = opcode == BC_GETFIELD || opcode == BC_PUTFIELD;
    u32 slots = writes ? access.origin.pops - objects : type_facts[access.origin.result].slots;
    FieldProbe before = writes ? plan_field_probe(decoder, access.insn, true) : (FieldProbe){OP_NOP, 0};
    FieldProbe after = plan_field_probe(decoder, access.insn, false);
    if (before.op != OP_NOP) {
        if (objects)
            add_copy_from_under(decoder, 1, slots, true);
        add_probe_op(decoder, before.op, before.operand, objects);
    }
    if (after.op != OP_NOP && objects && writes)
        add_copy_from_under(decoder, 1, slots, false);
    else if (after.op != OP_NOP && objects)
        add(decoder, OP_DUP);
    decoder_append(decoder, access);
    if (after.op == OP_NOP)
        return;
    if (objects && !writes)
        add_sink(decoder, slots, 1);
    add_probe_op(decoder, after.op, after.operand, objects);
}

/* Arrays */

static void instrument_element(Decoder *decoder, Translation access)
{
    static const u8 shifts[] = {2, 3, 2, 3, 2, 0, 1, 1};
    Op op = access.insn.op;
    Role role = decoder->instrumentation->role;
    bool writes = op >= OP_IASTORE,
         publishes = role == ROLE_CONCURRENT && (op == OP_AALOAD || op == OP_AASTORE);
    if (!checks(role) && !publishes) {
        decoder_append(decoder, access);
        return;
    }
    u32 shift = shifts[op - (writes ? OP_IASTORE : OP_IALOAD)], slots = shift == 3 ? 2 : 1;
    Probe *probe = probe_here(decoder, !publishes ? PROBE_READ_ELEMENT + writes
                                       : writes   ? EVENT_RELEASE_ELEMENT
                                                  : PROBE_ACQUIRE_ELEMENT);
    probe->shift = (u8)shift;
    probe->offset = array_base_offset(shift);

    if (writes)
        add_copy_from_under(decoder, 2, slots, publishes);
    else
        add(decoder, OP_DUP2);
    if (writes && publishes)
        add_probe(decoder, probe, 2);
    decoder_append(decoder, access);
    if (!writes)
        add_sink(decoder, slots, 2);
    if (!writes || !publishes)
        add_probe(decoder, probe, 2);
}

/* Calls */

static bool is_call(Insn insn)
{
    if (insn.op == OP_UNRESOLVED)
        return unresolved_opcode(insn) >= BC_INVOKEVIRTUAL && unresolved_opcode(insn) <= BC_INVOKEDYNAMIC;
    return (insn.op >= OP_INVOKE_STATIC && insn.op <= OP_INVOKE_DYNAMIC) ||
           insn.op == OP_INVOKE_INITIALIZER || insn.op == OP_CALL_BUILTIN || insn.op == OP_CALL_NATIVE;
}

/* An initialiser must not find the context of some earlier call. */
static bool may_initialize(const Decoder *decoder, Insn insn)
{
    const Method *method = decoder->method;
    Opcode opcode = insn.op == OP_UNRESOLVED ? unresolved_opcode(insn) : BC_NOP;
    u32 index = insn.operand & UINT16_MAX;
    if (opcode != BC_GETSTATIC && opcode != BC_PUTSTATIC && opcode != BC_NEW)
        return false;
    const Field *field = opcode == BC_NEW ? NULL : peek_field(method, method->file, index, opcode);
    const Class *cls = opcode == BC_NEW ? peek_class(method->file, index) : field ? field->holder : NULL;
    return !cls || (cls != method->holder && !class_is_initialized(cls));
}

static void add_pass(Decoder *decoder, u32 local)
{
    add_load(decoder, TYPE_INT, local);
    decoder_append(decoder, translation_of(OP_PASS_CONTEXT, 0));
}

static bool is_muted_call(const Decoder *decoder, Insn insn)
{
    const char *name = decoder->instrumentation->muted_callee;
    return name && insn.op == OP_UNRESOLVED && unresolved_opcode(insn) != BC_INVOKEDYNAMIC &&
           !strcmp(pool_member_name(decoder->method->file, insn.operand & UINT16_MAX)->text, name);
}

static void instrument_call(Decoder *decoder, Translation call)
{
    const Instrumentation *state = decoder->instrumentation;
    add_load(decoder, TYPE_INT, state->context_local);
    if (is_muted_call(decoder, call.insn))
        add_with_constant(decoder, OP_IOR, MODE_MUTED);
    decoder_append(
        decoder, translation_of(OP_PASS_CONTEXT, checks(state->role) ? low_pointer(site_here(decoder)) : 0));
    decoder_append(decoder, call);
}

void instrument_insn(Decoder *decoder, Translation translation)
{
    const Instrumentation *state = decoder->instrumentation;
    Insn insn = translation.insn;
    bool watched = !is_muted(state->role);
    if (state->role == ROLE_APPLICATION && may_initialize(decoder, insn))
        add_pass(decoder, state->context_local);
    if (is_call(insn)) {
        instrument_call(decoder, translation);
    } else if (watched && insn.op == OP_UNRESOLVED && unresolved_opcode(insn) >= BC_GETSTATIC &&
               unresolved_opcode(insn) <= BC_PUTFIELD) {
        instrument_field(decoder, translation);
    } else if (insn.op >= OP_IALOAD && insn.op <= OP_SASTORE) {
        instrument_element(decoder, translation);
    } else if (watched && (insn.op == OP_MONITORENTER || insn.op == OP_MONITOREXIT)) {
        add(decoder, OP_DUP);
        if (insn.op == OP_MONITOREXIT)
            add_probe(decoder, probe_here(decoder, EVENT_UNLOCK), 1);
        decoder_append(decoder, translation);
        if (insn.op == OP_MONITORENTER)
            add_probe(decoder, probe_here(decoder, EVENT_LOCK), 1);
    } else {
        decoder_append(decoder, translation);
    }
}

/* Entry and exit */

static u32 add_new_local(Decoder *decoder, BasicType type)
{
    decoder_append(decoder, translation_store(type, decoder->local_count));
    return decoder->local_count++;
}

static void add_context_local(Decoder *decoder)
{
    static const struct {
        u32 cleared, set;
    } modes[] = {
        [ROLE_APPLICATION] = {MODE_MUTED | MODE_CONCURRENT, MODE_CHECKED},
        [ROLE_LIBRARY] = {MODE_CHECKED | MODE_CONCURRENT, 0},
        [ROLE_CONCURRENT] = {MODE_CHECKED, MODE_CONCURRENT},
        [ROLE_AUDIBLE] = {MODE_MUTED | MODE_CHECKED | MODE_CONCURRENT, 0},
        [ROLE_PLUMBING] = {MODE_CHECKED | MODE_CONCURRENT, MODE_MUTED},
        [ROLE_LINKAGE] = {MODE_CHECKED | MODE_CONCURRENT, MODE_MUTED | MODE_LINKING},
        [ROLE_ROOT] = {UINT32_MAX, 0},
    };
    Instrumentation *state = decoder->instrumentation;
    add(decoder, OP_TAKE_CONTEXT);
    if (is_muted(state->role) || next_hook(decoder->method, NULL)) {
        add(decoder, OP_DUP);
        state->callers_context_local = add_new_local(decoder, TYPE_INT);
    }
    if (modes[state->role].cleared)
        add_with_constant(decoder, OP_IAND, ~modes[state->role].cleared);
    if (modes[state->role].set)
        add_with_constant(decoder, OP_IOR, modes[state->role].set);
    state->context_local = add_new_local(decoder, TYPE_INT);
}

static bool is_application_initializer(const Method *method)
{
    return !method->holder->trusted && method->name == SYMBOL("<clinit>");
}

/* Its operands are on the stack. */
static void add_hook_probe(Decoder *decoder, const Hook *hook, u32 operand_count)
{
    add_load(decoder, TYPE_INT, decoder->instrumentation->callers_context_local);
    decoder_append(decoder, translation_call(OP_PROBE, low_pointer(probe_here(decoder, hook->event)),
                                             operand_count + 1, TYPE_VOID));
}

static void add_int_or(Decoder *decoder, int local, u32 otherwise)
{
    if (local == NO_LOCAL)
        add_constant(decoder, otherwise);
    else
        add_load(decoder, TYPE_INT, (u32)local);
}

/* A hook that fires later gets copies of its operands, since the method may overwrite its parameters. */
static void begin_slice(Decoder *decoder, const Hook *hook)
{
    Instrumentation *state = decoder->instrumentation;
    add_load(decoder, TYPE_OBJECT, (u32)hook->local);
    add_int_or(decoder, hook->start, 0);
    if (hook->moment == AT_ENTRY) {
        add_int_or(decoder, hook->count, WHOLE_ARRAY);
        add_hook_probe(decoder, hook, 3);
    } else {
        state->start_local = add_new_local(decoder, TYPE_INT);
        state->object_local = add_new_local(decoder, TYPE_OBJECT);
    }
}

static void end_slice(Decoder *decoder, const Hook *hook)
{
    add(decoder, OP_DUP);
    add_load(decoder, TYPE_OBJECT, decoder->instrumentation->object_local);
    add_load(decoder, TYPE_INT, decoder->instrumentation->start_local);
    add_sink(decoder, 2, 1);
    add_hook_probe(decoder, hook, 3);
}

static void begin_hook(Decoder *decoder, const Hook *hook)
{
    for (int local = 0; local <= hook->local; local++)
        add_load(decoder, TYPE_OBJECT, (u32)local);
    if (hook->moment == AT_ENTRY)
        add_hook_probe(decoder, hook, (u32)(hook->local + 1));
    else if (hook->local != NO_LOCAL)
        decoder->instrumentation->object_local = add_new_local(decoder, TYPE_OBJECT);
}

static void end_hook(Decoder *decoder, const Hook *hook)
{
    BasicType result = decoder->method->result;
    u32 results = hook->moment == AT_RETURN && (result == TYPE_BOOLEAN || result == TYPE_OBJECT);
    if (results)
        add(decoder, OP_DUP);
    if (hook->local != NO_LOCAL)
        add_load(decoder, TYPE_OBJECT, decoder->instrumentation->object_local);
    if (hook->local != NO_LOCAL && results)
        add_sink(decoder, 1, 1);
    add_hook_probe(decoder, hook, results + (hook->local != NO_LOCAL));
}

void instrument_entry(Decoder *decoder)
{
    const Method *method = decoder->method;
    Instrumentation *state = decoder->instrumentation = allocate(sizeof(Instrumentation));
    state->role = method_role(method);
    state->muted_callee = muted_callee(method);
    state->has_exit = is_muted(state->role) || is_application_initializer(method);
    surefire_notice(method->holder);
    add_context_local(decoder);

    if (uses_class_on_entry(method) && has_initializer(method->holder))
        add_class_probe(decoder, PROBE_USE_CLASS, method->holder);
    for (const Hook *hook = NULL; (hook = next_hook(method, hook));) {
        (is_slice_event(hook->event) ? begin_slice : begin_hook)(decoder, hook);
        state->has_exit |= hook->moment != AT_ENTRY;
    }
}

bool instrument_has_exit(const Decoder *decoder)
{
    return decoder->instrumentation->has_exit;
}

void instrument_exit(Decoder *decoder, bool returns)
{
    const Instrumentation *state = decoder->instrumentation;
    if (!state->has_exit)
        return;
    for (const Hook *hook = NULL; (hook = next_hook(decoder->method, hook));)
        if (hook->moment == AT_EXIT || (hook->moment == AT_RETURN && returns))
            (is_slice_event(hook->event) ? end_slice : end_hook)(decoder, hook);
    if (is_application_initializer(decoder->method))
        add_class_probe(decoder, EVENT_INITIALIZED, decoder->method->holder);
    if (is_muted(state->role))
        add_pass(decoder, state->callers_context_local);
}

bool instrument_allows_builtin(const Method *method)
{
    return method->access & ACC_NATIVE || method_role(method) != ROLE_OBJECT;
}

bool probe_has_hook(const Method *method)
{
    return next_hook(method, NULL) != NULL;
}

bool probe_forbids_intrinsic(const Method *method)
{
    Role role = method_role(method);
    return role == ROLE_OBJECT || probe_has_hook(method) ||
           method->holder->name == SYMBOL("jdk/internal/misc/Unsafe");
}
