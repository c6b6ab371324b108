/* module_image.h: the JDK's module image, lib/modules.
 *
 * Its index is mapped. A class is read instead, since a fault would bring in hundreds of its neighbours.
 * libjimage could do both, but it loads the C++ library, which costs a millisecond; it is used only if an
 * entry is compressed. */
#ifndef WEFT_MODULE_IMAGE_H
#define WEFT_MODULE_IMAGE_H
#include "classfile/class_file.h"

/* NULL, or a message for the user. */
const char *module_image_open(void);

/* The bytes are for free(). Their start is NULL if the module has no such file. */
Bytes module_image_find(const Symbol *module, const Symbol *name, const char *extension);

static inline Bytes module_image_find_class(const Symbol *module, const Symbol *name)
{
    return module_image_find(module, name, "class");
}

/* Shows each class that is in a package. */
void module_image_list_classes(void (*visit)(Symbol *module, Symbol *name));
#endif
