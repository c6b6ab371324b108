/* foreign.c: downcalls.
 *
 * Every function is called as if it were variadic and took all the argument registers, then a block of words
 * on the stack. A callee ignores what it does not declare, so no code has to be generated. */
#include "link/foreign.h"

#include "thread/java_thread.h"
#include "thread/safepoint.h"

#include <errno.h>

enum { FEW_STACK_WORDS = 4 };

/* Large enough that the ABI passes them on the stack. */
typedef struct FewWords {
    u64 words[FEW_STACK_WORDS];
} FewWords;

typedef struct AllWords {
    u64 words[PLACE_COUNT - PLACE_STACK];
} AllWords;

typedef struct Downcall {
    const ForeignSignature *signature;
    u64 results[2];
    u64 places[PLACE_COUNT];
} Downcall;

#define CALL(Result, Stack, at)                                                                   \
    ((Result(*)(u64, ...))(at)[PLACE_FUNCTION])(                                                  \
        (at)[0], (at)[1], (at)[2], (at)[3], (at)[4], (at)[5], VECTOR_AT(at, 0), VECTOR_AT(at, 1), \
        VECTOR_AT(at, 2), VECTOR_AT(at, 3), VECTOR_AT(at, 4), VECTOR_AT(at, 5), VECTOR_AT(at, 6), \
        VECTOR_AT(at, 7), *(const Stack *)&(at)[PLACE_STACK])
#define VECTOR_AT(at, index) slot_double((at)[PLACE_VECTOR + (index)])
#define CALL_FOR(Result, call)                                                                          \
    (LIKELY((call)->signature->stack_words <= FEW_STACK_WORDS) ? CALL(Result, FewWords, (call)->places) \
                                                               : CALL(Result, AllWords, (call)->places))

/* The thread is SAFE. */
static void run(void *argument)
{
    Downcall *call = argument;
    const ForeignSignature *signature = call->signature;
    bool vector_first = signature->result_is_vector[0];
    if (signature->result_count < 2 || vector_first != signature->result_is_vector[1]) {
        Mixed result = CALL_FOR(Mixed, call);
        call->results[vector_first] = result.integer;
        call->results[!vector_first] = double_slot(result.vector);
    } else if (vector_first) {
        *(Vectors *)call->results = CALL_FOR(Vectors, call);
    } else {
        *(Integers *)call->results = CALL_FOR(Integers, call);
    }
    if (signature->captures_errno)
        *(int *)call->places[PLACE_CAPTURED_STATE] = errno;
}

static NOINLINE Slot call_any(Thread *self, const Method *method, const ForeignSignature *signature,
                              const Slot *arguments)
{
    Downcall call; /* what is not set is passed, but never read */
    call.signature = signature;
    for (const ForeignMove *move = signature->moves; move < signature->moves + signature->count; move++) {
        if (move->place == PLACE_OFFSET)
            call.places[move[-1].place] += *arguments;
        else
            call.places[move->place] =
                move->type == TYPE_OBJECT ? (uintptr_t)slot_object(*arguments) : *arguments;
        arguments += type_facts[move->type].slots;
    }

    /* Here even a critical function runs SAFE, so it cannot delay a stop: `call` pins its arrays.
     */
    if (signature->passes_objects) {
        thread_block(self, run, &call);
    } else {
        thread_become_safe(self);
        run(&call);
        thread_become_active(self);
    }

    if (signature->result_count < 2)
        return foreign_word_to_slot(method->result, call.results[0]);
    u64 *buffer = (u64 *)call.places[PLACE_RETURN_BUFFER];
    buffer[0] = call.results[0];
    buffer[foreign_second_result(signature)] = call.results[1];
    return 0;
}

Slot foreign_downcall(Thread *self, Method *method, Slot *arguments)
{
    const ForeignSignature *signature =
        foreign_signature_of(slot_object(arguments[method->argument_slots - 1]));
    java_thread_mark_foreign(self);
    if (!signature->is_simple)
        return call_any(self, method, signature, arguments);

    u64 at[PLACE_STACK];
    memset(at, 0, INTEGER_REGISTERS * sizeof *at);
    at[PLACE_FUNCTION] = arguments[0];
    for (u32 i = 1; i < signature->count; i++) {
        arguments += signature->moves[i - 1].type == TYPE_LONG ? 2 : 1;
        at[signature->moves[i].place] = *arguments;
    }
    thread_become_safe(self);
    u64 result = ((u64(*)(u64, ...))at[PLACE_FUNCTION])(at[0], at[1], at[2], at[3], at[4], at[5]);
    thread_become_active(self);
    return foreign_word_to_slot(method->result, result);
}
