/* known.h: direct access to what known.def names.
 *
 * An entry is filled in when the boot loader defines its class, so nothing is loaded merely for being
 * listed. Whoever holds an instance may use its class's offsets; link/loader.h loads the others. */
#ifndef WEFT_KNOWN_H
#define WEFT_KNOWN_H
#include "classfile/class.h"
#include "jdk/constants.h"

typedef enum KnownClass {
#define CLASS(id, name) KNOWN_##id,
#include "jdk/known.def"
    KNOWN_CLASS_COUNT
} KnownClass;

typedef enum KnownMethod {
#define METHOD(holder, id, name, descriptor) KNOWN_##holder##_##id,
#include "jdk/known.def"
    KNOWN_METHOD_COUNT
} KnownMethod;

typedef struct KnownOffsets {
#define FIELD(holder, name) u32 holder##_##name;
#define INJECT(holder, name, descriptor) u32 holder##_##name;
#include "jdk/known.def"
} KnownOffsets;

/* As in `get_object(thread, offsets.Thread_name)`. */
extern KnownOffsets offsets;
extern Class *known_classes[KNOWN_CLASS_COUNT];
extern Method *known_methods[KNOWN_METHOD_COUNT];
/* Indexed by BasicType. array_classes[TYPE_OBJECT] is Object[]. */
extern Class *primitive_classes[TYPE_COUNT], *array_classes[TYPE_COUNT];

const char *known_class_name(KnownClass id);
KnownClass known_method_holder(KnownMethod id);
bool known_lists_method(const char *holder, const Method *method);
/* What a boot class of that name is known as; KNOWN_CLASS_COUNT if it is not listed. */
KnownClass known_class_id(const Symbol *name);
/* Fills in the entries of a class whose fields have been laid out. A missing member is fatal. */
void known_register(KnownClass id, Class *cls);
#endif
