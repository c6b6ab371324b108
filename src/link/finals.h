/* finals.h: whether a class's final fields really are.
 *
 * Before Java 9 a class could assign its own in any method, and compilers of other languages did. Only the
 * optimiser cares, so the bytecode is searched when it first asks. */
#ifndef WEFT_FINALS_H
#define WEFT_FINALS_H
#include "classfile/class_file.h"

/* Leaf, for any thread. Whether any is assigned outside the initialiser of its kind. */
bool finals_are_reassigned(ClassFile *file);
#endif
