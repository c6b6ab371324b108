#include "base/activity.h"

u32 activity_count;
bool activity_is_watched;

void activity_wake_watcher(void)
{
    fetch_add(&activity_count, 1);
    futex_wake(&activity_count, 1);
}
