#include "jit/profile.h"

#include "interp/compiled.h"
#include "interp/interpreter.h"
#include "jit/tiers.h"
#include "link/metadata_room.h"

/* An unresolved instruction gets the room of what it may become. */
static bool profiles_types(Insn insn)
{
    if (insn.op == OP_UNRESOLVED) {
        Opcode opcode = unresolved_opcode(insn);
        return opcode == BC_INVOKEVIRTUAL || opcode == BC_INVOKEINTERFACE || opcode == BC_INVOKESPECIAL ||
               opcode == BC_CHECKCAST || opcode == BC_INSTANCEOF;
    }
    return insn.op == OP_INVOKE_VIRTUAL || insn.op == OP_INVOKE_INTERFACE || insn.op == OP_INVOKE_CHECKED ||
           insn.op == OP_CHECKCAST || insn.op == OP_INSTANCEOF || insn.op == OP_AASTORE;
}

static u32 counter_count(Insn insn)
{
    if (insn.op == OP_SWITCH)
        return ((const Switch *)insn_pointer(insn))->count + 1;
    if (op_is_branch(insn.op) && insn.op != OP_GOTO)
        return sizeof(BranchProfile) / sizeof(u32);
    return profiles_types(insn) ? sizeof(TypeProfile) / sizeof(u32) : 0;
}

Profile *profile_of(Code *code)
{
    Profile *profile = load_acquire(&code->profile);
    if (profile)
        return profile;
    Realm *realm = code->method->holder->realm;
    profile = realm_allocate(realm, sizeof(Profile) + code->insn_count * (sizeof(u32) + sizeof(u16)));
    profile->counter_index = (u32 *)(profile + 1);
    profile->traps = (u16 *)&profile->counter_index[code->insn_count];
    u32 count = 0;
    for (u32 index = 0; index < code->insn_count; index++) {
        profile->counter_index[index] = count;
        count += counter_count(insn_load(&code->insns[index]));
    }
    profile->counters = realm_allocate(realm, count * sizeof(u32));
    profile->budget = tiers_budget(1);
    Profile *rival = compare_and_exchange(&code->profile, NULL, profile);
    return rival ? rival : profile;
}

void profile_note_trap(Profile *profile, u32 insn, TrapReason reason)
{
    if (!has_trapped(profile, insn, reason))
        fetch_or(&profile->traps[insn], 1 << reason);
}

void compiled_note_exception(Code *code, u32 insn)
{
    if (interpreter_counts && (code->profile || !metadata_is_tight()))
        profile_note_trap(profile_of(code), insn, TRAP_EXCEPTION);
}

void profile_forget_dead_classes(const Code *code)
{
    for (u32 index = 0; index < code->insn_count; index++) {
        if (!profiles_types(code->insns[index]))
            continue;
        TypeProfile *types = type_profile(code->profile, index);
        u32 kept = 0;
        for (u32 row = 0; row < PROFILED_TYPES; row++) {
            __auto_type seen = types->rows[row];
            types->rows[row].cls = types->rows[row].count = 0;
            if (seen.cls && realm_survives(((Class *)low_address(seen.cls))->realm))
                types->rows[kept++] = seen;
        }
    }
}
