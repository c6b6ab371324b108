#include "base/events.h"

u32 events_heard;
