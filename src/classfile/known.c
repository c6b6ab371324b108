#include "classfile/known.h"

#include "base/persistent.h"

#include <string.h>

KnownOffsets offsets PERSISTENT;
Class *known_classes[KNOWN_CLASS_COUNT] PERSISTENT;
Method *known_methods[KNOWN_METHOD_COUNT] PERSISTENT;
Class *primitive_classes[TYPE_COUNT] PERSISTENT, *array_classes[TYPE_COUNT] PERSISTENT;

static const char *const class_names[KNOWN_CLASS_COUNT] = {
#define CLASS(id, name) name,
#include "classfile/known.def"
};

static const u8 class_name_lengths[KNOWN_CLASS_COUNT] = {
#define CLASS(id, name) sizeof(name) - 1,
#include "classfile/known.def"
};

/* In the order of the members of KnownOffsets. */
static const struct {
    KnownClass holder;
    const char *name;
} fields[] = {
#define FIELD(holder, name) {KNOWN_##holder, #name},
#define INJECT(holder, name, descriptor) {KNOWN_##holder, #name},
#include "classfile/known.def"
};

_Static_assert(sizeof(KnownOffsets) == COUNT_OF(fields) * sizeof(u32), "KnownOffsets is an array of offsets");

static const struct {
    KnownClass holder;
    const char *name, *descriptor;
} methods[KNOWN_METHOD_COUNT] = {
#define METHOD(holder, id, name, descriptor) {KNOWN_##holder, name, descriptor},
#include "classfile/known.def"
};

const char *known_class_name(KnownClass id)
{
    return class_names[id];
}

KnownClass known_method_holder(KnownMethod id)
{
    return methods[id].holder;
}

KnownClass known_class_id(const Symbol *name)
{
    KnownClass id = 0;
    while (id < KNOWN_CLASS_COUNT &&
           (class_name_lengths[id] != name->length || memcmp(class_names[id], name->text, name->length) != 0))
        id++;
    return id;
}

static u32 offset_of(const Class *cls, const char *name)
{
    const Symbol *symbol = symbol_of(name);
    for (u32 index = 0; index < cls->file->field_count; index++)
        if (cls->file->fields[index].name == symbol)
            return cls->file->fields[index].offset;
    fatal("this is not a class library that Weft knows: %s has no field %s", cls->name->text, name);
}

static Method *method_of(const Class *cls, const char *name, const char *descriptor)
{
    Method *method = class_declared_method(cls, symbol_of(name), symbol_of(descriptor));
    if (!method)
        fatal("this is not a class library that Weft knows: %s has no method %s%s", cls->name->text, name,
              descriptor);
    return method;
}

void known_register(KnownClass id, Class *cls)
{
    for (size_t index = 0; index < COUNT_OF(fields); index++)
        if (fields[index].holder == id)
            ((u32 *)&offsets)[index] = offset_of(cls, fields[index].name);
    for (size_t index = 0; index < COUNT_OF(methods); index++)
        if (methods[index].holder == id) {
            known_methods[index] = method_of(cls, methods[index].name, methods[index].descriptor);
            known_methods[index]->intrinsic_candidate = true; /* a builtin may replace it */
        }
    store_release(&known_classes[id], cls);
}
