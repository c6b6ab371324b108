/* rewind.h: taking a process back to an earlier state, for a tenth of what a fork and an exit cost.
 *
 * All private memory is made read-only. The first write to a page saves it, and it then stays writable; so
 * once a few runs have found their pages, going back is only a copy of those. The kernel's state cannot be
 * saved, so every system call is caught, by syscall user dispatch. Those that leave nothing behind are made
 * or imitated. Any other *spoils* the process: it goes on as an ordinary one, which cannot be rewound.
 *
 * The process has one OS thread. It needs Linux 5.11 on x86-64; elsewhere a process is spoiled from the
 * start.
 *
 * Rejected: asking the kernel which pages are dirty, which takes userfaultfd or a kernel option that
 * containers often lack; and a list of the VM's own state, which would leave out libc's and the JDK's. */
#ifndef WEFT_REWIND_H
#define WEFT_REWIND_H
#include "base/base.h"

/* Leaves. The first returns again after each rewind. */
void rewind_set_mark(void);
bool rewind_is_possible(void);
_Noreturn void rewind_to_mark(void);
#endif
