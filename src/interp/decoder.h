/* decoder.h: a method whose instructions are being laid out, as src/check sees it to add its own. */
#ifndef WEFT_DECODER_H
#define WEFT_DECODER_H
#include "interp/flow.h"

typedef struct Decoder {
    Method *method;
    const Builtin *builtin;
    u32 code_attribute;
    u32 local_count, stack_slots;
    u32 lock_local; /* of a synchronized method */
    u32 top, bci;   /* of the next instruction */
    VECTOR(Translation) insns;
    VECTOR(Handler) handlers;
    VECTOR(struct Patch) patches;
    struct Instrumentation *instrumentation; /* NULL without -Xrace */
    bool has_switch_points;                  /* see switch_point.h */
} Decoder;

/* Adds exactly this instruction. */
void decoder_append(Decoder *decoder, Translation translation);

/* src/check defines the rest, which are called only under -Xrace. */

/* Whether a builtin may replace the method's bytecode. */
bool instrument_allows_builtin(const Method *method);
/* Sets `instrumentation`, for free(), and adds what comes first in the method. */
void instrument_entry(Decoder *decoder);
/* Adds the instruction, with whatever goes before and after it. */
void instrument_insn(Decoder *decoder, Translation translation);
/* What comes before each return; and, if the first says so, before an exception leaves the method. */
bool instrument_has_exit(const Decoder *decoder);
void instrument_exit(Decoder *decoder, bool returns);
#endif
