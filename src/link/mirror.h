/* mirror.h: the java.lang.Class of each class. It also holds the class's static fields. */
#ifndef WEFT_MIRROR_H
#define WEFT_MIRROR_H
#include "link/module.h"

/* Lays out the static fields and makes the mirror, with their ConstantValue attributes applied. Class, String
 * and byte[] must be loaded. */
bool mirror_create(Thread *self, Class *cls, Object *protection_domain, Object *class_data);

/* Leaf. Adds a class to its realm, where mirrors_adopt_module will find it. */
void mirror_enlist(Class *cls);
/* Leaf. Once the library has made the object of a boot module: tells the mirrors that are older. */
void mirrors_adopt_module(const Module *module);
#endif
