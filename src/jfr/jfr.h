/* jfr.h: Flight Recorder, as the native side of the module jdk.jfr.
 *
 * The library manages recordings, settings and the repository, instruments event classes and encodes their
 * events. This layer supplies the VM's events, and puts all events into chunk files:
 *
 *     vm_events, periodic --+                 schema: what fields each type has in this JDK
 *                           +--> storage --+
 *     java_events ----------+              +--> chunk
 *          `--> constants -----------------+       recording: when that happens
 *
 * Nothing here runs until the program, jcmd or an option uses jdk.jfr. */
#ifndef WEFT_JFR_H
#define WEFT_JFR_H
#include "thread/thread.h"

/* Applies -XX:FlightRecorderOptions and -XX:StartFlightRecording, as the last step of booting. */
bool jfr_boot(Thread *self);

/* After a crash: finishes any open chunk as of its last flush. Safe in a signal handler. */
void jfr_abandon(void);
#endif
