#include "jit/tiers.h"

#include "base/log.h"
#include "base/options.h"
#include "classfile/compile_commands.h"
#include "interp/compiled.h"
#include "jit/backend.h"
#include "jit/code_space.h"
#include "jit/compile_queue.h"
#include "jit/lifetime.h"
#include "link/engine.h"
#include "link/metadata_room.h"
#include "link/perf_map.h"
#include "thread/agent_hooks.h"
#include "thread/record_hooks.h"

#include <stdio.h>

enum {
    /* A method that has been called less often is hot because of a loop, and may never be called again. */
    FEW_CALLS = 64,
    /* Discards for one reason before the optimiser distrusts such guesses, and before it gives up. */
    DISTRUST_LIMIT = 8,
    REFUSAL_LIMIT = 64,
    /* Parts of the threshold to wait: for a compilation, for a new profile, and to enter a loop's code. */
    QUEUED_DIVISOR = 4,
    REPROFILE_DIVISOR = 4,
    LOOP_ENTRY_DIVISOR = 256,
    /* What a method must spend to earn a profile while metadata is tight. */
    TIGHT_BUDGET = 10000 * CALL_COST,
};

static int perf_map = -1;

static CompiledCode describe_gates(void)
{
    return (CompiledCode){.tier = "gates", .start = code_space, .size = code_space_gates_size()};
}

static CompiledCode describe_blob(const Blob *blob)
{
    const char *tier = blob->kind == BLOB_BASELINE ? "baseline"
                       : blob->loop == NO_LOOP     ? "optimised"
                                                   : "loop";
    return (CompiledCode){blob->code->method, tier, blob->start, blob->size, blob->retired};
}

static void name_for_perf(CompiledCode code)
{
    if (perf_map < 0)
        return;
    AUTO_FREE char *line = perf_map_line(&code);
    dprintf(perf_map, "%s", line);
}

bool compiled_init(void)
{
    if (options.MaxTier == 0)
        return false;
    if (!code_space_init()) {
        log_warning(LOG_JIT, "The system forbids executable memory, so Weft only interprets");
        return false;
    }
    if (options.PerfMap && (perf_map = perf_map_create()) < 0)
        log_warning(LOG_JIT, "Cannot create the map for perf: %m");
    name_for_perf(describe_gates());
    return true;
}

void engine_for_each_code(void (*visit)(const CompiledCode *, void *), void *context)
{
    CompiledCode code = describe_gates();
    if (code.size)
        visit(&code, context);
    for (Blob *blob = code_space_next(NULL); blob; blob = code_space_next(blob->start + blob->size - 1)) {
        code = describe_blob(blob);
        visit(&code, context);
    }
}

void tiers_announce(const Blob *blob)
{
    CompiledCode code = describe_blob(blob);
    log_at(LOG_JIT, blob->kind == BLOB_BASELINE ? LEVEL_DEBUG : LEVEL_INFO, "%-9s %s, %u bytes at %p",
           code.tier, method_external_name(code.method), code.size, (void *)code.start);
    name_for_perf(code);
    TELL_AGENTS(agent_on_code(&code, false));
}

void tiers_announce_end(const Blob *blob)
{
    CompiledCode code = describe_blob(blob);
    TELL_AGENTS(agent_on_code(&code, true));
}

u32 tiers_next_number(void)
{
    static u32 last;
    return fetch_add(&last, 1) + 1;
}

i32 tiers_budget(u32 divisor)
{
    return (i32)MIN(options.OptimizeThreshold * CALL_COST / divisor, INT32_MAX);
}

static Blob *baseline_of(Code *code)
{
    Profile *profile = profile_of(code);
    Blob *blob = load_acquire(&profile->baseline);
    if (blob)
        return blob;
    i64 start = event_clock(EVENT_COMPILATION);
    blob = baseline_compile(code, profile);
    if (start)
        record_compilation(current_thread, &(Compilation){code->method, tiers_next_number(),
                                                          blob ? blob->size : 0, .start = start});
    if (!blob)
        return NULL;
    /* If a rival was first, this blob is merely never entered again. */
    mutex_lock(&code_lock);
    if (!profile->baseline)
        store_release(&profile->baseline, blob);
    mutex_unlock(&code_lock);
    tiers_announce(blob);
    return blob;
}

/* Once there is baseline code the budget stays spent, so the interpreter hands over at every chance. */
void compiled_tier_up(Thread *self)
{
    Frame frame;
    frame_at(self->java_sp, &frame);
    if (!frame.code->profile && (metadata_is_short() || (metadata_is_tight() && !frame.code->was_put_off))) {
        frame.code->was_put_off = true;
        frame.code->budget = TIGHT_BUDGET;
        return;
    }
    Blob *blob = method_is_commanded(frame.code->method, COMMAND_EXCLUDE) ? NULL : baseline_of(frame.code);
    frame.code->budget = blob ? 0 : INT32_MAX;
    if (!blob)
        return;
    *frame.sp = blob_entry_at(blob, frame.insn);
    /* A method that has a breakpoint has another Code, and stays with the interpreter. */
    Method *method = frame.code->method;
    if (method->code == frame.code && load_relaxed(&method->entry) == gates.interpret)
        compare_and_set(&method->entry, gates.interpret, low_pointer(frame.code->profile->baseline->start));
}

LowPointer compiled_handler_entry(Code *code, u32 insn)
{
    const Profile *profile = load_acquire(&code->profile);
    const Blob *blob = profile ? load_acquire(&profile->baseline) : NULL;
    return blob ? blob_entry_at(blob, insn) : 0;
}

static Blob *loop_entry(Profile *profile, u32 loop)
{
    mutex_lock(&code_lock);
    Blob *blob = profile->loop_entries;
    while (blob && blob->loop != loop)
        blob = blob->tables->next_loop_entry;
    mutex_unlock(&code_lock);
    return blob;
}

void tiers_baseline_is_hot(Thread *self, u32 loop)
{
    Frame frame;
    frame_at(self->java_sp, &frame);
    Code *code = frame.code;
    Profile *profile = code->profile;
    profile->budget = profile->refused ? INT32_MAX : tiers_budget(QUEUED_DIVISOR);
    if (profile->refused || metadata_is_short())
        return;

    Slot return_address = *frame.sp;
    lifetime_reclaim(self);
    bool has_method = load_acquire(&profile->optimized),
         has_loop = loop != NO_LOOP && loop_entry(profile, loop);
    bool few_calls = profile->calls < FEW_CALLS;
    if (loop != NO_LOOP && !has_loop && (has_method || few_calls))
        compile_request(self, code, loop);
    else if (!has_method && (loop == NO_LOOP || !few_calls || profile->calls > 1))
        compile_request(self, code, NO_LOOP);

    /* Nothing polls from here on, so the blob cannot be revoked before the frame is in it. But a debugger may
     * have handed the frame to the interpreter. */
    const Blob *blob = loop == NO_LOOP || *frame.sp != return_address ? NULL : loop_entry(profile, loop);
    if (blob) {
        profile->budget = tiers_budget(LOOP_ENTRY_DIVISOR);
        *frame.sp = low_pointer(blob->start);
    }
}

static void make_current(Blob *blob)
{
    Profile *profile = blob->code->profile;
    mutex_lock(&code_lock);
    if (blob->loop != NO_LOOP) {
        blob->tables->next_loop_entry = profile->loop_entries;
        profile->loop_entries = blob;
        profile->budget = 0;
    } else {
        if (profile->optimized)
            tiers_retire(profile->optimized);
        store_relaxed(&profile->optimized_size, blob->size);
        store_release(&profile->optimized, blob);
        store_release(&blob->code->method->entry, low_pointer(blob->start));
    }
    mutex_unlock(&code_lock);
}

Outcome tiers_install(Thread *self, const BlobBuilder *builder, const MachineCode *machine_code)
{
    mutex_lock(&hierarchy_lock);
    bool holds = true;
    VECTOR_FOR_EACH (assumption, &builder->assumptions)
        holds = holds && assumption->holds(assumption->subject, assumption->argument);
    Blob *blob = holds ? blob_new(builder, machine_code) : NULL;
    if (blob) {
        blob->tables->number = builder->number;
        lifetime_begin(blob);
        make_current(blob);
    }
    mutex_unlock(&hierarchy_lock);
    if (blob)
        tiers_announce(blob);
    return blob ? OUTCOME_INSTALLED : holds ? OUTCOME_REFUSED : OUTCOME_RETRY;
}

void tiers_retire(Blob *blob)
{
    if (blob->retired)
        return;
    blob->retired = true;
    lifetime_note_retired(blob);
    Profile *profile = blob->code->profile;
    profile->budget = tiers_budget(REPROFILE_DIVISOR);
    if (profile->optimized == blob) {
        store_relaxed(&profile->optimized, NULL);
        store_release(&blob->code->method->entry, low_pointer(profile->baseline->start));
    }
    for (Blob **link = &profile->loop_entries; *link; link = &(*link)->tables->next_loop_entry) {
        if (*link == blob) {
            *link = blob->tables->next_loop_entry;
            break;
        }
    }
}

void tiers_note_trap(Blob *blob, TrapReason reason)
{
    Profile *profile = blob->code->profile;
    mutex_lock(&code_lock);
    if (!blob->retired) {
        tiers_retire(blob);
        u8 discards = ++profile->discards[reason];
        profile->distrusted |= (discards >= DISTRUST_LIMIT) << reason;
        profile->refused |= discards >= REFUSAL_LIMIT;
    }
    mutex_unlock(&code_lock);
}
