/* vector_support.c: the Vector API has no intrinsics here, and says so. Its Java code gives the right
 * results, and libraries that ask for the preferred width keep to their scalar loops. */
#include "link/native.h"
#include "link/strings.h"

static Slot max_lane_count(Thread *self, Slot *arguments)
{
    return int_slot(-1);
}

static Slot cpu_features(Thread *self, Slot *arguments)
{
    return encode(string_new(self, ""));
}

BUILTINS(vector_support, "jdk/internal/vm/vector/VectorSupport",
         LEAF("registerNatives", NULL, builtin_do_nothing), LEAF("getMaxLaneCount", NULL, max_lane_count),
         FRAMED("getCPUFeatures", NULL, cpu_features));
