/* console.h: printing orders nothing.
 *
 * System.out and System.err lock themselves and their buffers, so threads that print now and then would be
 * ordered by luck, and most races in a talkative program would go unseen. Those locks guard nothing that is
 * checked. A stream of the application's own is different, since it may rely on its PrintStream's lock. */
#ifndef WEFT_CONSOLE_H
#define WEFT_CONSOLE_H
#include "check/cell.h"

/* No access or release looks like it. */
enum { CONSOLE_MARK = 4 };

/* Marks the objects behind the two streams that the library has booted with. */
void console_silence(void);

static inline bool is_console(Ref object)
{
    return load_relaxed(&cell_at(object, COMPLETION_OFFSET)->read) == CONSOLE_MARK;
}
#endif
