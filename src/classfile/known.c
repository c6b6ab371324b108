#include "classfile/known.h"

#include "base/persistent.h"

#include <string.h>

KnownOffsets offsets PERSISTENT;
Class *known_classes[KNOWN_CLASS_COUNT] PERSISTENT;
Method *known_methods[KNOWN_METHOD_COUNT] PERSISTENT;
Class *primitive_classes[TYPE_COUNT] PERSISTENT, *array_classes[TYPE_COUNT] PERSISTENT;

static const char *const class_names[KNOWN_CLASS_COUNT] = {
#define CLASS(id, name) name,
#include "jdk/known.def"
};

static const u8 class_name_lengths[KNOWN_CLASS_COUNT] = {
#define CLASS(id, name) sizeof(name) - 1,
#include "jdk/known.def"
};

/* In the order of the members of KnownOffsets. */
static const struct {
    KnownClass holder;
    bool is_optional;
    const char *name;
} fields[] = {
#define FIELD(holder, name) {KNOWN_##holder, false, #name},
#define OPTIONAL_FIELD(holder, name) {KNOWN_##holder, true, #name},
#define INJECT(holder, name, descriptor) FIELD(holder, name)
#include "jdk/known.def"
};

_Static_assert(sizeof(KnownOffsets) == COUNT_OF(fields) * sizeof(u32), "KnownOffsets is an array of offsets");

static const struct {
    KnownClass holder;
    bool is_optional;
    const char *name, *descriptor;
} methods[KNOWN_METHOD_COUNT] = {
#define METHOD(holder, id, name, descriptor) {KNOWN_##holder, false, name, descriptor},
#define REPLACED(holder, id, name, descriptor) {KNOWN_##holder, true, name, descriptor},
#include "jdk/known.def"
};

const char *known_class_name(KnownClass id)
{
    return class_names[id];
}

KnownClass known_method_holder(KnownMethod id)
{
    return methods[id].holder;
}

bool known_lists_method(const char *holder, const Method *method)
{
    for (KnownMethod id = 0; id < KNOWN_METHOD_COUNT; id++)
        if (!strcmp(methods[id].name, method->name->text) &&
            !strcmp(class_names[methods[id].holder], holder) &&
            !strcmp(methods[id].descriptor, method->descriptor->text))
            return true;
    return false;
}

KnownClass known_class_id(const Symbol *name)
{
    KnownClass id = 0;
    while (id < KNOWN_CLASS_COUNT &&
           (class_name_lengths[id] != name->length || memcmp(class_names[id], name->text, name->length) != 0))
        id++;
    return id;
}

static u32 offset_of(const Class *cls, const char *name, bool is_optional)
{
    const Symbol *symbol = symbol_of(name);
    for (u32 index = 0; index < cls->file->field_count; index++)
        if (cls->file->fields[index].name == symbol)
            return cls->file->fields[index].offset;
    if (!is_optional)
        fatal("this is not a class library that Weft knows: %s has no field %s", cls->name->text, name);
    return 0;
}

static void register_method(KnownMethod id, const Class *cls)
{
    const char *name = methods[id].name, *descriptor = methods[id].descriptor;
    known_methods[id] = class_declared_method(cls, symbol_of(name), symbol_of(descriptor));
    if (known_methods[id])
        known_methods[id]->intrinsic_candidate = true; /* a builtin may replace it */
    else if (!methods[id].is_optional)
        fatal("this is not a class library that Weft knows: %s has no method %s%s", cls->name->text, name,
              descriptor);
}

void known_register(KnownClass id, Class *cls)
{
    for (size_t index = 0; index < COUNT_OF(fields); index++)
        if (fields[index].holder == id)
            ((u32 *)&offsets)[index] = offset_of(cls, fields[index].name, fields[index].is_optional);
    for (KnownMethod method = 0; method < KNOWN_METHOD_COUNT; method++)
        if (methods[method].holder == id)
            register_method(method, cls);
    store_release(&known_classes[id], cls);
}
