/* life.h: what a Thread holds on behalf of the java.lang.Thread that it runs. */
#ifndef WEFT_LIFE_H
#define WEFT_LIFE_H
#include "base/base.h"

typedef struct Life {
    bool foreign; /* see java_thread_mark_foreign */
} Life;
#endif
