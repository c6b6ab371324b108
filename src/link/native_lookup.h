/* native_lookup.h: the JDK's own native libraries, and finding a JNI method's function by its name. */
#ifndef WEFT_NATIVE_LOOKUP_H
#define WEFT_NATIVE_LOOKUP_H
#include "thread/thread.h"

/* Leaf. The handle of a library such as "libzip.so" in the home; NULL leaves the reason to dlerror. */
void *jdk_library_open(const char *file_name);

/* Leaf. A function of such a library. A missing one is fatal. */
void *jdk_function(const char *file_name, const char *name);

/* libjava, which boot opens before any Java code runs. */
extern void *java_library;

/* Throws UnsatisfiedLinkError if no library of the method's class loader has it. */
void *native_lookup(Thread *self, const Method *method);
#endif
