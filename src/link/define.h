/* define.h: the parts of creating classes that only booting and redefinition need. class_define is in
 * loader.h. */
#ifndef WEFT_DEFINE_H
#define WEFT_DEFINE_H
#include "link/loader.h"

/* Creates the primitive types, their arrays and Object[], without mirrors. */
void define_basic_types(Thread *self);

/* Until this is called, classes get no mirror: that takes Class, String and byte[], which have supertypes
 * themselves. Gives one to each class so far. */
bool define_first_mirrors(Thread *self);

/* The first step of class_define. */
ClassFile *define_parse(Thread *self, const Definition *definition, Realm *realm);
#endif
