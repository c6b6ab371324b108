/* embedded.h: the classes of src/java, which the build compiles into the library. They belong to java.base.
 */
#ifndef WEFT_EMBEDDED_H
#define WEFT_EMBEDDED_H
#include "classfile/class_file.h"

typedef struct EmbeddedClass {
    const char *name;
    Bytes bytes;
} EmbeddedClass;

/* Ends with a NULL name. */
extern const EmbeddedClass embedded_classes[];
#endif
