/* probes.h: the race detector's fast paths, for both compilers. See interp/probe.h. */
#ifndef WEFT_X64_PROBES_H
#define WEFT_X64_PROBES_H
#include "interp/probe.h"
#include "jit/x64/convention.h"

/* Goes to `slow` unless the probe has nothing to do. `operands` are the registers of all but the context.
 * Uses rax, r10 and r11, which those are not. */
void emit_probe_test(Assembler *as, const Probe *probe, const Register *operands, Label *slow);
/* May come first at `slow`, as a second chance, once the context is in r11. */
void emit_probe_retest(Assembler *as, const Probe *probe, Label *done);
/* The operands and the context are in Thread.arguments. Loses only rax, r10 and r11. */
void emit_probe_call(Assembler *as, const Probe *probe, u32 count);

/* Leaves the extended context in rax. Loses r10 and r11, which `context` is not. */
void emit_extend_context(Assembler *as, LowPointer site, Register context);

/* Those that only the code above calls. They come after runtime_gates.probe. */
void generate_probe_gates(Assembler *as);
#endif
