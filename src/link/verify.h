/* verify.h: the bytecode verifier (JVMS 4.9 and 4.10). */
#ifndef WEFT_VERIFY_H
#define WEFT_VERIFY_H
#include "thread/thread.h"

/* Verifies this class's own methods, loading others where assignability needs it. Throws VerifyError or
 * ClassFormatError. The caller decides whether a class needs it; several threads may verify one at once. */
bool class_verify(Thread *self, Class *cls);
/* The same for a version that is to replace the class's own. Type inference reads only what is installed, so
 * it finds no fault in a later version. */
bool class_verify_version(Thread *self, Class *cls, const ClassFile *file);
#endif
