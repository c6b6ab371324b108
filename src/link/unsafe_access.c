#include "link/unsafe_access.h"

#include "link/loader.h"

/* No pointers, so that loading the library relocates nothing here. */
static const struct {
    char name[sizeof "compareAndExchangeReferenceAcquire"];
    u8 type, operation, order;
} accessors[] = {
#define ACCESS(name, type, operation, order) {#name, TYPE_##type, UNSAFE_##operation, UNSAFE_##order},
#include "jdk/unsafe_access.def"
#undef ACCESS
};

bool unsafe_access_of(const Method *method, UnsafeAccess *access)
{
    const Class *holder = method->holder;
    if (!method->intrinsic_candidate || holder->name != SYMBOL("jdk/internal/misc/Unsafe") ||
        holder->loader != boot_loader)
        return false;
    for (size_t i = 0; i < COUNT_OF(accessors); i++) {
        if (!strcmp(accessors[i].name, method->name->text)) {
            *access = (UnsafeAccess){accessors[i].type, accessors[i].operation, accessors[i].order};
            return true;
        }
    }
    return false;
}
