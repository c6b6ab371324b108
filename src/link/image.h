/* image.h: the JDK's module image, lib/modules.
 *
 * The file is mapped, and classes are parsed where they lie. libjimage would read it too, but it brings in
 * the C++ library, which costs a millisecond; it is loaded only if an entry is compressed. */
#ifndef WEFT_IMAGE_H
#define WEFT_IMAGE_H
#include "classfile/class_file.h"

/* NULL, or a message for the user. */
const char *image_open(const char *java_home);

/* The bytes stay valid for good. Their start is NULL if the module has no such class. */
Bytes image_find_class(const Symbol *module, const Symbol *name);

/* A function of one of the JDK's native libraries, such as "zip". A missing one is fatal. */
void *jdk_function(const char *library, const char *name);
#endif
