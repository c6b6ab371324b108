/* signals.h: signals that come from outside: those of jdk.internal.misc.Signal, and SIGQUIT. */
#ifndef WEFT_SIGNALS_H
#define WEFT_SIGNALS_H

/* Before any Java code runs. */
void signals_init(void);
#endif
