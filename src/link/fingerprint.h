/* fingerprint.h: a hash of what a method does. */
#ifndef WEFT_FINGERPRINT_H
#define WEFT_FINGERPRINT_H
#include "classfile/class_file.h"

/* Leaf. Covers its bytecode and that of all in its own class that it calls, lambdas included. It does not
 * depend on the order of the constant pool, on debugging attributes, or on which form of an instruction was
 * chosen. The file is well formed, and need not belong to a class. */
u64 method_fingerprint(const ClassFile *file, const Method *method);
#endif
