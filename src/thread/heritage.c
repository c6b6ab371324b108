#include "thread/heritage.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static u64 digest_scheduling(void)
{
    enum { MAX_PROCESSORS = 8192 }; /* the most that Linux can be built for */
    u64 mask[MAX_PROCESSORS / 64];
    u64 digest = (u64)getpriority(PRIO_PROCESS, 0);
    long size = syscall(SYS_sched_getaffinity, 0, sizeof mask, mask);
    for (long word = 0; word < size / (long)sizeof(u64); word++)
        digest = (digest ^ digest >> 32) * 0x9E3779B97F4A7C15 + mask[word];
    return digest;
}

/* Foreign code that has called back may change more when it goes on, without passing a call that marks it. */
static bool is_below_foreign_code(const Thread *self)
{
    return self->upcalls > 1 || self->life.is_hosted;
}

Heritage heritage_of(Thread *self)
{
    static u64 lineages;
    Life *life = &self->life;
    if (life->foreign || life->is_hosted) {
        life->lineage = fetch_add(&lineages, 1) + 1;
        life->was_foreign = true;
        life->foreign = is_below_foreign_code(self);
    }
    return (Heritage){life->lineage, digest_scheduling()};
}
