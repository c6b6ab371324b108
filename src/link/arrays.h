/* arrays.h: operations on whole arrays, with all the checks that Java specifies. */
#ifndef WEFT_ARRAYS_H
#define WEFT_ARRAYS_H
#include "thread/thread.h"

/* multianewarray. `cls` is the outermost array's class, and has at least `count` dimensions. */
Object *new_multi_array(Thread *self, Class *cls, const i32 *lengths, u32 count);

static inline bool array_ranges_fit(const Object *from, i32 from_index, const Object *to, i32 to_index,
                                    i32 count)
{
    return (from_index | to_index | count) >= 0 && count <= array_length(from) - from_index &&
           count <= array_length(to) - to_index;
}

/* System.arraycopy. */
void array_copy(Thread *self, Object *from, i32 from_index, Object *to, i32 to_index, i32 count);
#endif
