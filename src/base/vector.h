/* vector.h: growable arrays on the C heap. All zeros is an empty vector. */
#ifndef WEFT_VECTOR_H
#define WEFT_VECTOR_H
#include "base/base.h"

#include <stdlib.h>

#define VECTOR(Type)             \
    struct {                     \
        __typeof__(Type) *items; \
        u32 count, capacity;     \
    }

#define vector_push(vector, ...)                                                                        \
    do {                                                                                                \
        __auto_type vector_ = (vector);                                                                 \
        __typeof__(*vector_->items) item_ = (__VA_ARGS__);                                              \
        if (UNLIKELY(vector_->count == vector_->capacity)) {                                            \
            vector_->capacity = vector_->capacity ? 2 * vector_->capacity : 8;                          \
            vector_->items = reallocate(vector_->items, vector_->capacity * sizeof(__typeof__(item_))); \
        }                                                                                               \
        vector_->items[vector_->count++] = item_;                                                       \
    } while (0)

#define vector_pop(vector) ((vector)->items[--(vector)->count])
#define vector_last(vector) ((vector)->items[(vector)->count - 1])
/* Moves the last item into the gap. */
#define vector_remove_unordered(vector, index) \
    ((vector)->items[index] = vector_last(vector), (void)(vector)->count--)
#define vector_free(vector) \
    (free((vector)->items), (vector)->items = NULL, (void)((vector)->count = (vector)->capacity = 0))

/* `item` points at each element in turn. The vector must not grow meanwhile. */
#define VECTOR_FOR_EACH(item, vector) \
    for (__auto_type(item) = (vector)->items; (item) && (item) != (vector)->items + (vector)->count; (item)++)
#endif
