#include "link/mirror.h"

#include "classfile/attributes.h"
#include "link/layout.h"
#include "link/strings.h"

enum {
    VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED,
    MODIFIERS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC |
                ACC_ANNOTATION | ACC_ENUM,
    INNER_CLASS_SIZE = 8,
    INNER_CLASS_FLAGS = 6,
};

static bool is_this_class(const ClassFile *file, u32 index)
{
    if (index == file->this_index)
        return true;
    Bytes name = pool_bytes(file, read_u16(pool_entry(file, index)));
    Bytes own = pool_bytes(file, read_u16(pool_entry(file, file->this_index)));
    return name.length == own.length && memcmp(name.start, own.start, own.length) == 0;
}

/* What the source said of a nested class survives only in its own InnerClasses entry. */
static u16 declared_modifiers(const ClassFile *file)
{
    Bytes inner = attribute_find(file, file->attributes, "InnerClasses");
    for (u32 at = 2; at + INNER_CLASS_SIZE <= inner.length; at += INNER_CLASS_SIZE) {
        u16 index = read_u16(inner.start + at), flags = read_u16(inner.start + at + INNER_CLASS_FLAGS);
        if (pool_tag(file, index) == POOL_CLASS && is_this_class(file, index))
            return flags & ACC_INTERFACE && file->major_version < VERSION_6 ? flags | ACC_ABSTRACT : flags;
    }
    return file->access;
}

static u16 modifiers_of(const Class *cls)
{
    if (class_is_array(cls))
        return (FIELD_AT(u16, class_mirror(class_component(cls)), offsets.Class_modifiers) & VISIBILITY) |
               ACC_ABSTRACT | ACC_FINAL;
    return cls->file ? declared_modifiers(cls->file) & MODIFIERS : cls->access;
}

static bool set_constants(Thread *self, const ClassFile *file, Object *mirror)
{
    for (const Field *field = file->fields; field < file->fields + file->field_count; field++) {
        if (!(field->access & ACC_STATIC))
            continue;
        Bytes constant = attribute_find(file, field->attributes, "ConstantValue");
        if (!constant.start)
            continue;
        u16 index = read_u16(constant.start);
        if (field->type != TYPE_OBJECT) {
            store_slot(field->type, &FIELD_AT(u8, mirror, field->offset), pool_number_bits(file, index));
            continue;
        }
        Object *string = string_of_symbol(self, pool_name(file, index));
        if (!string)
            return false;
        set_object(mirror, field->offset, string);
    }
    return true;
}

bool mirror_create(Thread *self, Class *cls, Object *protection_domain, Object *class_data)
{
    layout_statics(cls);
    Object *mirror = heap_allocate(self, known_classes[KNOWN_Class], cls->mirror_size, offsets.Class_vm_size,
                                   cls->mirror_size);
    if (!mirror)
        return false;
    store_release(&FIELD_AT(LowPointer, mirror, offsets.Class_vm_class), low_pointer(cls));
    FIELD_AT(u16, mirror, offsets.Class_modifiers) = modifiers_of(cls);
    FIELD_AT(u8, mirror, offsets.Class_primitive) = class_is_primitive(cls);
    set_object(mirror, offsets.Class_classLoader, decode(cls->loader->object));
    set_object(mirror, offsets.Class_module, module_object(class_module(cls)));
    set_object(mirror, offsets.Class_protectionDomain, protection_domain);
    set_object(mirror, offsets.Class_classData, class_data);
    if (class_is_array(cls))
        set_object(mirror, offsets.Class_componentType, class_mirror(class_component(cls)));
    if (cls->file && !set_constants(self, cls->file, mirror))
        return false;
    heap_keep(cls->realm, &cls->mirror, mirror);
    return true;
}

static void adopt_module(const Class *cls)
{
    Object *module = module_object(class_module(cls));
    if (module && cls->mirror)
        set_object(class_mirror(cls), offsets.Class_module, module);
}

/* A thread lists its class and then looks for the module's object; another sets that object and then reads
 * the lists. Both have a full fence in between, so at least one of them tells the mirror. */
void mirror_enlist(Class *cls)
{
    do
        cls->next_in_realm = load_relaxed(&cls->realm->classes);
    while (!compare_and_set(&cls->realm->classes, cls->next_in_realm, cls));
    if (cls->loader == boot_loader)
        adopt_module(cls);
}

void mirrors_adopt_module(const Module *module)
{
    fence_full();
    for (const Realm *realm = load_acquire(&realms); realm; realm = realm->next)
        for (const Class *cls = load_acquire(&realm->classes); cls; cls = cls->next_in_realm)
            if (class_module(cls) == module)
                adopt_module(cls);
}
