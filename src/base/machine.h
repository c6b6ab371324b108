/* machine.h: the processors and memory that this process may use, within its container's limits. */
#ifndef WEFT_MACHINE_H
#define WEFT_MACHINE_H
#include "base/base.h"

int machine_processors(void);
/* The same as it is now, for the calling thread. */
int machine_current_processors(void);
u64 machine_memory(void);
/* Whether the process seems to be confined by a container. */
bool machine_is_containerized(void);
/* What `ulimit -v` leaves beside the low space; UINT64_MAX if there is no limit. */
u64 machine_address_space(void);
#endif
