/* interpreter.h: the portable engine. It starts every method, resolves every instruction, and is where
 * compiled code goes when it cannot go on. */
#ifndef WEFT_INTERPRETER_H
#define WEFT_INTERPRETER_H
#include "interp/frame.h"

/* Whether there is a compiler to count for. */
extern bool interpreter_counts;
/* The smallest programs end before compiling would pay, and counting alone would copy the start-up image's
 * pages. So this budget is spent before any method's own. */
extern i32 interpreter_grace;

/* Calls `callee` with Thread.arguments or, if that is NULL, passes Thread.result to the top frame. Runs
 * interpreted frames until control must pass to other code, and keeps no state (F3). Then it returns either
 * a compiled method to call with Thread.arguments, or NULL to return Thread.result to the top frame. */
Method *interpret(Thread *self, Method *callee);

/* Defined by src/agent, for OP_WATCH in the top frame. Returns the instruction to run there, or OP_WATCH if
 * the thread is to go on by F3 instead. */
Insn debugger_on_instruction(Thread *self);

/* Whether that is the machine code of `interpret` itself. */
bool interpreter_holds(uintptr_t address);
#endif
