/* hidden_names.h: a hidden class is named by its class file and by a number that no other loaded one has.
 *
 * Numbers are used again, so that a program which defines such classes for ever makes no more names than it
 * has classes at once. Rejected: the class's address, which seldom recurs, and differs between replays of a
 * schedule. */
#ifndef WEFT_HIDDEN_NAMES_H
#define WEFT_HIDDEN_NAMES_H
#include "classfile/symbol.h"

/* Leaves. */
Symbol *hidden_name_new(const Symbol *declared);
/* Its class is being unloaded. */
void hidden_name_release(const Symbol *name);
#endif
