#include "link/arrays.h"

#include "heap/host.h"
#include "thread/safepoint.h"
#include "thread/upcall.h"

static Object *new_nested_arrays(Thread *self, Class *cls, const i32 *lengths, u32 count)
{
    Object *array = new_array(self, cls, lengths[0]);
    for (i32 i = 0; array && count > 1 && i < lengths[0]; i++) {
        Object *inner = new_nested_arrays(self, class_component(cls), lengths + 1, count - 1);
        if (!inner)
            return NULL;
        array_set(array, i, inner);
        safepoint_poll(self);
    }
    return array;
}

Object *new_multi_array(Thread *self, Class *cls, const i32 *lengths, u32 count)
{
    for (u32 i = 0; i < count; i++) {
        if (lengths[i] < 0) {
            host_throw_negative_array_size(self, lengths[i]);
            return NULL;
        }
    }
    return new_nested_arrays(self, cls, lengths, count);
}

/* As the messages of arraycopy name an array's elements. */
static const char *element_name(const Class *array)
{
    return array->shape == SHAPE_OBJECT_ARRAY ? "object array" : class_component(array)->name->text;
}

static COLD void throw_type_mismatch(Thread *self, const char *from, const char *to)
{
    throw_new(self, KNOWN_ArrayStoreException, "arraycopy: type mismatch: can not copy %s[] into %s[]", from,
              to);
}

static COLD void throw_not_array(Thread *self, const char *role, const Class *cls)
{
    throw_new(self, KNOWN_ArrayStoreException, "arraycopy: %s type %s is not an array", role,
              class_external_name(cls));
}

static COLD void throw_bad_types(Thread *self, const Class *from, const Class *to)
{
    if (!class_is_array(from))
        throw_not_array(self, "source", from);
    else if (!class_is_array(to))
        throw_not_array(self, "destination", to);
    else
        throw_type_mismatch(self, element_name(from), element_name(to));
}

static COLD void throw_bad_index(Thread *self, const char *role, i64 index, const Object *array)
{
    throw_new(self, KNOWN_ArrayIndexOutOfBoundsException, "arraycopy: %s index %lld out of bounds for %s[%d]",
              role, (long long)index, element_name(class_of(array)), array_length(array));
}

static COLD void throw_bad_range(Thread *self, Object *from, i64 from_index, Object *to, i64 to_index,
                                 i32 count)
{
    if (from_index < 0)
        throw_bad_index(self, "source", from_index, from);
    else if (to_index < 0)
        throw_bad_index(self, "destination", to_index, to);
    else if (count < 0)
        throw_new(self, KNOWN_ArrayIndexOutOfBoundsException, "arraycopy: length %d is negative", count);
    else if (from_index + count > array_length(from))
        throw_bad_index(self, "last source", from_index + count, from);
    else
        throw_bad_index(self, "last destination", to_index + count, to);
}

static COLD void throw_bad_element(Thread *self, Class *from, Class *to)
{
    if (class_is_subtype(to, from))
        throw_new(self, KNOWN_ArrayStoreException,
                  "arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type of "
                  "the destination array, %s",
                  class_external_name(from), class_external_name(to));
    else
        throw_type_mismatch(self, class_external_name(from), class_external_name(to));
}

/* The arrays differ in class, so they do not overlap. What precedes a misfit is copied. */
static NOINLINE void copy_with_checks(Thread *self, Object *from, i32 from_index, Object *to, i32 to_index,
                                      i32 count)
{
    Class *bound = class_component(class_of(to));
    const Class *accepted = bound;
    for (i32 i = 0; i < count; i++) {
        Object *element = array_get(from, from_index + i);
        if (element && class_of(element) != accepted) {
            if (!is_instance(element, bound)) {
                throw_bad_element(self, class_component(class_of(from)), bound);
                return;
            }
            accepted = class_of(element);
        }
        array_set(to, to_index + i, element);
        safepoint_poll(self);
    }
}

void array_copy(Thread *self, Object *from, i32 from_index, Object *to, i32 to_index, i32 count)
{
    if (UNLIKELY(!from || !to)) {
        throw_null_pointer(self);
        return;
    }
    Class *from_class = class_of(from), *to_class = class_of(to);
    bool compatible = from_class == to_class
                          ? class_is_array(from_class)
                          : from_class->shape == SHAPE_OBJECT_ARRAY && to_class->shape == SHAPE_OBJECT_ARRAY;
    if (UNLIKELY(!compatible))
        throw_bad_types(self, from_class, to_class);
    else if (UNLIKELY(!array_ranges_fit(from, from_index, to, to_index, count)))
        throw_bad_range(self, from, from_index, to, to_index, count);
    else if (class_is_subtype(from_class, to_class))
        heap_copy_elements(self, from, from_index, to, to_index, count);
    else
        copy_with_checks(self, from, from_index, to, to_index, count);
}
