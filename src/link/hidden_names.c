#include "link/hidden_names.h"

#include "base/mutex.h"
#include "base/options.h"
#include "base/persistent.h"
#include "base/text.h"
#include "base/vector.h"

enum { DIGITS = 16 };

static Mutex lock = {.rank = RANK_LEAF};
static u64 last PERSISTENT;
static VECTOR(u64) released;

Symbol *hidden_name_new(const Symbol *declared)
{
    mutex_lock(&lock);
    u64 number = released.count ? vector_pop(&released) : ++last;
    mutex_unlock(&lock);
    AUTO_FREE char *text = format_string("%s+0x%0*lx", declared->text, DIGITS, number);
    return symbol_of(text);
}

/* A schedule does not fix when classes are unloaded. */
void hidden_name_release(const Symbol *name)
{
    if (options.ControlSchedule)
        return;
    mutex_lock(&lock);
    vector_push(&released, strtoul(name->text + name->length - DIGITS, NULL, 16));
    mutex_unlock(&lock);
}
