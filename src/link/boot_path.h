/* boot_path.h: where the boot loader's classes come from.
 *
 * A class of a named module is in that module's patches, else in the image, else (for java.base) among the
 * VM's own. Any other class is on the appended path. */
#ifndef WEFT_BOOT_PATH_H
#define WEFT_BOOT_PATH_H
#include "link/module.h"

/* NULL, or a message for the user. Opens no directory or jar. */
const char *boot_path_init(void);

/* Fills in the bytes, source and `in_place` of a definition from its name. False if there is no such class.
 * The caller frees bytes that are not in place. */
bool boot_path_find(Thread *self, const Module *module, Definition *definition);

/* For an agent, while the thread is SAFE. False if it is no jar. */
bool boot_path_append_jar(const char *path);

/* Leaves. */
bool boot_path_is_patched(const Module *module);
/* Whether these are the bytes of one of the VM's own classes. */
bool boot_path_is_embedded(Bytes bytes);
#endif
