/* outline.h: what the builder must know of a method before it reads it: its blocks in order, its loops, the
 * chances of its branches, and which locals are live.
 *
 * A loop that tests at the top is rotated here, by giving its test two blocks. Its preheader then runs only
 * if its body will, so that checks can move there, and its latch ends in the test that counts. */
#ifndef WEFT_OUTLINE_H
#define WEFT_OUTLINE_H
#include "base/bitset.h"
#include "jit/opt/ir.h"

/* The successors are those of its last instruction (a branch's target first, a switch's in the order of its
 * table), and then the handlers that cover it. */
typedef struct Span {
    Block block;
    u32 start, end; /* instruction indices; may be empty */
    u32 jump_count; /* successors that are not handlers */
    u64 *assigned;  /* a loop's header: the locals that the loop stores */
} Span;

typedef struct Outline {
    Code *code;
    const Profile *profile; /* NULL unless it has seen the method run */
    BlockOrder order;
    Span **span_at; /* by first instruction */
    u32 span_count;
    u32 reached_size; /* instructions that the profile has seen run */
    float peak_frequency;
    u32 local_words;
    u64 *live;
    const char *flaw; /* why the method cannot be compiled, or NULL */
} Outline;

Outline *outline_method(Graph *graph, Code *code);

static inline Span *span_of(Block *block)
{
    return (Span *)block;
}

/* Before the instruction runs. */
static inline const u64 *outline_live(const Outline *outline, u32 insn)
{
    return outline->live + (size_t)insn * outline->local_words;
}

static inline bool handler_covers(const Handler *handler, u32 insn)
{
    return insn >= handler->start && insn < handler->end;
}

/* Of a local that is live at the instruction. */
Kind outline_local_kind(Graph *graph, const Outline *outline, u32 insn, u32 local);
/* The Kind of each slot of the operand stack where the span begins. */
const u8 *outline_operand_kinds(Graph *graph, const Outline *outline, const Span *span);
/* Where a handler that covers the span begins; NULL if nothing in the span was expected to throw. */
Span *outline_handler(const Span *span, const Handler *handler);
#endif
