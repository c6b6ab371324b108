/* module_image.h: the JDK's module image, lib/modules.
 *
 * The file is mapped, and classes are parsed where they lie. libjimage would read it too, but it brings in
 * the C++ library, which costs a millisecond; it is loaded only if an entry is compressed. */
#ifndef WEFT_MODULE_IMAGE_H
#define WEFT_MODULE_IMAGE_H
#include "classfile/class_file.h"

/* NULL, or a message for the user. */
const char *module_image_open(void);

/* The bytes stay valid for good. Their start is NULL if the module has no such class. */
Bytes module_image_find_class(const Symbol *module, const Symbol *name);
#endif
