/* harness.h: what the libFuzzer harnesses share.
 *
 * Each is linked with a few of the VM's files, and stands in for the functions that those call. The rest stay
 * unresolved, so a call of one is a crash. No input can reach the file system, or end the process: the VM's
 * files are compiled with fopen, open, rename and exit renamed to the functions of harness.c. */
#ifndef WEFT_HARNESS_H
#define WEFT_HARNESS_H
#include "thread/thread.h"

#include <setjmp.h>

/* What every file that is opened for reading holds. */
extern Bytes file_contents;
extern jmp_buf after_exit;

/* Each harness defines it. */
void fuzz(Thread *self, Bytes input);
#endif
