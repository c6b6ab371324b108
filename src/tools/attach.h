/* attach.h: the socket through which jcmd, jstack, jmap and jinfo talk to a running VM.
 *
 * It does not exist until a tool asks for it, by leaving a file and sending SIGQUIT. */
#ifndef WEFT_ATTACH_H
#define WEFT_ATTACH_H
#include "thread/thread.h"

/* Follows a SIGQUIT, on one thread. False if no tool has asked, so that the signal was meant for a thread
 * dump. */
bool attach_answer_request(Thread *self);
#endif
