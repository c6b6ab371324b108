/* runtime.h: the C functions that compiled code calls. */
#ifndef WEFT_JIT_RUNTIME_H
#define WEFT_JIT_RUNTIME_H
#include "link/native.h"

typedef enum RuntimeCall {
#define RUNTIME(name, function) RUNTIME_##name,
#include "jit/runtime.def"
#undef RUNTIME
    RUNTIME_COUNT
} RuntimeCall;

#define RUNTIME(name, function) BuiltinFunction function;
#include "jit/runtime.def"
#undef RUNTIME

/* What the gates of the same names call. */
BuiltinFunction runtime_trap, runtime_deoptimize_on_return;
#endif
