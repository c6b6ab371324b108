/* unsafe_access.c: a builtin for each accessor in jdk/unsafe_access.def.
 *
 * They replace the library's Java bodies too, which would make every ordering volatile, and a compare-and-set
 * of a byte a loop over its word. */
#include "link/unsafe_access.h"
#include "api/unsafe.h"
#include "base/options.h"
#include "check/race.h"

enum { BASE = 1, FIRST_OPERAND = 4 };

/* Gives the earlier value, as a slot. `Type` has the sign that makes it so. */
#define UPDATE(Type, address, operation, first, second)                             \
    ((operation) == UNSAFE_GET_AND_SET ? exchange((Type *)(address), (Type)(first)) \
     : (operation) == UNSAFE_GET_AND_ADD                                            \
         ? fetch_add((Type *)(address), (Type)(first))                              \
         : compare_and_exchange((Type *)(address), (Type)(first), (Type)(second)))

static ALWAYS_INLINE Slot update(BasicType type, UnsafeOperation operation, u8 *address, const Slot *operands)
{
    switch (type) {
    case TYPE_BYTE: return int_slot(UPDATE(i8, address, operation, operands[0], operands[1]));
    case TYPE_SHORT: return int_slot(UPDATE(i16, address, operation, operands[0], operands[1]));
    case TYPE_LONG: return UPDATE(u64, address, operation, operands[0], operands[2]);
    default: return UPDATE(u32, address, operation, operands[0], operands[1]);
    }
}

static ALWAYS_INLINE void fence(UnsafeOrder order)
{
    if (order == UNSAFE_ACQUIRE)
        fence_acquire();
    else if (order == UNSAFE_RELEASE)
        fence_release();
    else
        fence_full();
}

static ALWAYS_INLINE Slot perform(UnsafeAccess access, const Slot *arguments)
{
    if (access.operation == UNSAFE_FENCE) {
        fence(access.order);
        return 0;
    }
    u8 *address = unsafe_address(arguments + BASE);
    const Slot *operands = arguments + FIRST_OPERAND;
    bool ordered = access.order > UNSAFE_OPAQUE;
    Slot result = 0;
    if (access.operation == UNSAFE_GET) {
        result = load_slot(access.type, address);
        if (ordered)
            fence_acquire();
        return access.type == TYPE_BOOLEAN ? result != 0 : result;
    }
    if (access.operation == UNSAFE_PUT) {
        if (ordered)
            fence_release();
        store_slot(access.type, address, operands[0]);
        if (access.order == UNSAFE_VOLATILE)
            fence_full();
    } else {
        result = update(access.type, access.operation, address, operands);
    }
    if (access.type == TYPE_OBJECT && arguments[BASE])
        write_barrier(address);
    return access.operation == UNSAFE_COMPARE_AND_SET ? result == operands[0] : result;
}

static ALWAYS_INLINE Slot perform_watched(Thread *self, UnsafeAccess access, const Slot *arguments)
{
    const Slot *place = arguments + BASE;
    struct Cell *updated = NULL;
    if (access.operation == UNSAFE_FENCE)
        race_fence(self, access.order);
    else if (access.operation == UNSAFE_PUT)
        race_before_store(self, access, place);
    else if (access.operation != UNSAFE_GET)
        updated = race_before_update(self, access, place);
    Slot result = perform(access, arguments);
    if (access.operation == UNSAFE_GET)
        race_after_load(self, access, place);
    else if (updated)
        race_after_update(self, access, updated,
                          access.operation == UNSAFE_COMPARE_AND_SET
                              ? result
                              : access.operation != UNSAFE_COMPARE_AND_EXCHANGE ||
                                    result == arguments[FIRST_OPERAND]);
    return result;
}

#define ACCESS(name, type, operation, order)                                                              \
    static NOINLINE Slot name##_watched(Thread *self, Slot *arguments)                                    \
    {                                                                                                     \
        return perform_watched(self, (UnsafeAccess){TYPE_##type, UNSAFE_##operation, UNSAFE_##order},     \
                               arguments);                                                                \
    }                                                                                                     \
    static Slot name(Thread *self, Slot *arguments)                                                       \
    {                                                                                                     \
        return UNLIKELY(options.DetectRaces)                                                              \
                   ? name##_watched(self, arguments)                                                      \
                   : perform((UnsafeAccess){TYPE_##type, UNSAFE_##operation, UNSAFE_##order}, arguments); \
    }
#include "jdk/unsafe_access.def"
#undef ACCESS

static const Builtin accessors[] = {
#define ACCESS(name, type, operation, order) LEAF(#name, NULL, name),
#include "jdk/unsafe_access.def"
#undef ACCESS
};

BUILTIN_TABLE(accessors, "jdk/internal/misc/Unsafe");
