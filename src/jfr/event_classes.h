/* event_classes.h: registering and instrumenting the classes of Java's events; see link/event_class.h.
 *
 * A class registers as it is initialised. Before Flight Recorder has been used it is only marked, and is
 * registered when the library first asks about it; so a framework's events cost a program nothing. */
#ifndef WEFT_JFR_EVENT_CLASSES_H
#define WEFT_JFR_EVENT_CLASSES_H
#include "base/base.h"

/* Leaf. Flight Recorder is now in use. */
void event_classes_register_from_now(void);
#endif
