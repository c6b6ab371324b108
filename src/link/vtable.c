/* vtable.c: a class's table starts as its superclass's. Its own methods then take the entries that they
 * override, and the interfaces that it adds fill in the signatures that no class declares. */
#include "link/vtable.h"

#include "base/persistent.h"
#include "link/constraints.h"
#include "link/engine.h"
#include "link/module.h"
#include "thread/upcall.h"

/* The stand-in for defaults that conflict. It is the only method with a holder that is not among its file's.
 */
typedef struct Conflict {
    Method method;
    char message[];
} Conflict;

typedef struct Builder {
    Class *draft;
    Method **entries;
    u32 length;
    /* A hash table of indices in `entries`, plus one. A signature may have several. */
    u32 *index, mask;
} Builder;

static bool is_virtual(const Method *method)
{
    return !(method->access & (ACC_STATIC | ACC_PRIVATE)) && method->name->text[0] != '<';
}

static bool is_package_private(const Method *method)
{
    return !(method->access & (ACC_PUBLIC | ACC_PROTECTED));
}

static bool same_signature(const Method *a, const Method *b)
{
    return a->name == b->name && a->descriptor == b->descriptor;
}

static bool is_conflict(const Method *method)
{
    const ClassFile *file = method->file;
    return (uintptr_t)method - (uintptr_t)file->methods >= file->method_count * sizeof(Method);
}

const char *method_conflict(const Method *method)
{
    bool is_candidate = method->access & ACC_ABSTRACT && method->vtable_index != NO_VTABLE_INDEX;
    return is_candidate && is_conflict(method) ? ((const Conflict *)method)->message : NULL;
}

static u32 home_of(const Method *method)
{
    return (u32)(((uintptr_t)method->name * 31 + (uintptr_t)method->descriptor) * GOLDEN_RATIO >> 32);
}

static i32 append(Builder *builder, Method *method)
{
    u32 probe = home_of(method);
    while (builder->index[probe & builder->mask])
        probe++;
    builder->entries[builder->length] = method;
    builder->index[probe & builder->mask] = ++builder->length;
    return (i32)builder->length - 1;
}

/* The next entry with the method's signature, or NO_VTABLE_INDEX. `probe` starts at its home. */
static i32 next_namesake(const Builder *builder, const Method *method, u32 *probe)
{
    for (u32 found; (found = builder->index[(*probe)++ & builder->mask]);)
        if (same_signature(builder->entries[found - 1], method))
            return (i32)found - 1;
    return NO_VTABLE_INDEX;
}

/* JVMS 5.4.5. An entry may be out of reach itself, and yet replace one that is not. */
static bool can_override(const Class *draft, i32 index)
{
    for (const Class *super = draft->super; super && (u32)index < super->vtable_length;
         super = super->super) {
        const Method *inherited = vtable_entry(super, index);
        if (!is_package_private(inherited) || class_same_package(inherited->holder, draft))
            return true;
    }
    return false;
}

/* A method may share an entry only if all that overrides the entry overrides the method too. */
static bool can_share(const Class *draft, const Method *method, const Method *inherited, i32 index)
{
    return !is_package_private(method) ||
           (is_package_private(inherited) && inherited->vtable_index == index &&
            class_same_package(inherited->holder, draft));
}

static void throw_overrides_final(Thread *self, const Class *draft, const Method *inherited)
{
    throw_new(self, KNOWN_IncompatibleClassChangeError, "class %s overrides final method %s.%s%s",
              class_external_name(draft), class_external_name(inherited->holder), inherited->name->text,
              inherited->descriptor->text);
}

static bool add_declared(Thread *self, Builder *builder, Method *method)
{
    Class *draft = builder->draft;
    u32 probe = home_of(method);
    for (i32 index; (index = next_namesake(builder, method, &probe)) != NO_VTABLE_INDEX;) {
        const Method *inherited = builder->entries[index];
        if (!can_override(draft, index))
            continue;
        if (inherited->access & ACC_FINAL &&
            (!is_package_private(inherited) || class_same_package(inherited->holder, draft))) {
            throw_overrides_final(self, draft, inherited);
            return false;
        }
        if (method->vtable_index == NO_VTABLE_INDEX && can_share(draft, method, inherited, index))
            method->vtable_index = index;
        builder->entries[index] = method;
    }
    if (method->vtable_index == NO_VTABLE_INDEX)
        method->vtable_index = append(builder, method);
    return true;
}

static bool extends(const Class *interface, const Class *super)
{
    for (u32 index = 0; index < interface->all_interface_count; index++)
        if (interface->all_interfaces[index] == super)
            return true;
    return false;
}

typedef VECTOR(Method *) MethodList;

/* JVMS 5.4.3.3. An interface is listed after its own, so each method that is met hides only earlier ones. */
static MethodList maximally_specific(const Class *draft, const Method *signature)
{
    MethodList found = {0};
    for (u32 index = 0; index < draft->all_interface_count; index++) {
        Class *interface = draft->all_interfaces[index];
        Method *method = class_declared_method(interface, signature->name, signature->descriptor);
        if (!method || !is_virtual(method))
            continue;
        u32 kept = 0;
        VECTOR_FOR_EACH (earlier, &found)
            if (!extends(interface, (*earlier)->holder))
                found.items[kept++] = *earlier;
        found.count = kept;
        vector_push(&found, method);
    }
    return found;
}

static Method *new_conflict(Class *draft, MethodList *candidates, i32 index)
{
    char *message = format_string("Conflicting default methods:");
    VECTOR_FOR_EACH (candidate, candidates) {
        AUTO_FREE char *start = message;
        message =
            format_string("%s %s.%s", start, (*candidate)->holder->name->text, (*candidate)->name->text);
    }
    Conflict *conflict = realm_allocate(draft->realm, sizeof(Conflict) + strlen(message) + 1);
    strcpy(conflict->message, message);
    free(message);
    const Method *model = candidates->items[0];
    conflict->method = (Method){
        .entry = engine_initial_entry(),
        .vtable_index = index,
        .holder = draft,
        .name = model->name,
        .descriptor = model->descriptor,
        .file = draft->file,
        .access = ACC_PUBLIC | ACC_ABSTRACT | ACC_SYNTHETIC,
        .argument_slots = model->argument_slots,
        .result = model->result,
    };
    return &conflict->method;
}

/* Step 3 of JVMS 5.4.6. */
static Method *select_default(Class *draft, const Method *signature, i32 index)
{
    MethodList candidates = maximally_specific(draft, signature);
    Method *selected = candidates.items[0];
    u32 defaults = 0;
    VECTOR_FOR_EACH (candidate, &candidates) {
        if (!((*candidate)->access & ACC_ABSTRACT)) {
            selected = *candidate;
            defaults++;
        }
    }
    if (defaults > 1)
        selected = new_conflict(draft, &candidates, index);
    vector_free(&candidates);
    return selected;
}

/* Interfaces come subtypes first, so a method that is met again is mostly hidden by the entry. */
static void add_inherited(Builder *builder, Method *method)
{
    u32 probe = home_of(method);
    i32 index = next_namesake(builder, method, &probe);
    if (index == NO_VTABLE_INDEX) {
        append(builder, method);
        return;
    }
    const Method *entry = builder->entries[index];
    bool is_settled = class_is_interface(entry->holder)
                          ? extends(entry->holder, method->holder)
                          : entry->holder == builder->draft || !is_conflict(entry);
    if (!is_settled)
        builder->entries[index] = select_default(builder->draft, method, index);
}

static u32 first_new_interface(const Class *cls)
{
    return cls->super ? cls->super->all_interface_count : 0;
}

static Builder builder_new(Class *draft)
{
    u32 inherited = draft->super ? draft->super->vtable_length : 0;
    size_t most = inherited + draft->file->method_count;
    for (u32 index = first_new_interface(draft); index < draft->all_interface_count; index++)
        most += draft->all_interfaces[index]->file->method_count;
    size_t capacity = 16;
    while (capacity < 2 * most)
        capacity *= 2;
    Method **entries = allocate(most * sizeof(Method *) + capacity * sizeof(u32));
    Builder builder = {draft, entries, 0, (u32 *)(entries + most), (u32)capacity - 1};
    for (u32 index = 0; index < inherited; index++)
        append(&builder, vtable_entry(draft->super, (i32)index));
    return builder;
}

static bool build(Thread *self, Builder *builder)
{
    const Class *draft = builder->draft;
    for (u32 number = 0; number < draft->file->method_count; number++) {
        Method *method = &draft->file->methods[number];
        if (is_virtual(method) && !add_declared(self, builder, method))
            return false;
    }
    for (u32 index = draft->all_interface_count; index-- > first_new_interface(draft);) {
        const ClassFile *file = draft->all_interfaces[index]->file;
        for (u32 number = 0; number < file->method_count; number++)
            if (is_virtual(&file->methods[number]))
                add_inherited(builder, &file->methods[number]);
    }
    return true;
}

static void adopt_members(Class *cls)
{
    ClassFile *file = cls->file;
    file->holder = cls;
    for (u32 number = 0; number < file->field_count; number++)
        file->fields[number].holder = cls;
    for (u32 number = 0; number < file->method_count; number++)
        file->methods[number].holder = cls;
}

static Class *copy_draft(const Class *draft, u32 vtable_length)
{
    Class *cls =
        realm_allocate_in(draft->realm, SECTION_CLASSES, sizeof(Class) + vtable_length * sizeof(LowPointer));
    *cls = *draft;
    cls->vtable_length = vtable_length;
    adopt_members(cls);
    return cls;
}

/* An interface has Object's table, and may not redeclare Object's final methods. */
static Class *complete_interface(Thread *self, Class *draft)
{
    const Class *object = draft->super;
    for (u32 index = 0; index < object->vtable_length; index++) {
        const Method *inherited = vtable_entry(object, (i32)index);
        const Method *own = inherited->access & ACC_FINAL
                                ? class_declared_method(draft, inherited->name, inherited->descriptor)
                                : NULL;
        if (own && is_virtual(own)) {
            throw_overrides_final(self, draft, inherited);
            return NULL;
        }
    }
    Class *cls = copy_draft(draft, object->vtable_length);
    memcpy(cls->vtable, object->vtable, object->vtable_length * sizeof(LowPointer));
    return cls;
}

Class *vtable_complete(Thread *self, Class *draft)
{
    LowPointer initial_entry = engine_initial_entry();
    for (u32 number = 0; number < draft->file->method_count; number++) {
        Method *method = &draft->file->methods[number];
        method->entry = initial_entry;
        method->holder = draft;
        method->vtable_index = NO_VTABLE_INDEX;
        method->overridden = class_is_interface(draft) && is_virtual(method);
    }
    if (class_is_interface(draft))
        return complete_interface(self, draft);

    Builder builder = builder_new(draft);
    Class *cls = build(self, &builder) ? copy_draft(draft, builder.length) : NULL;
    for (u32 index = 0; cls && index < builder.length; index++) {
        if (builder.entries[index]->holder == draft)
            builder.entries[index]->holder = cls;
        cls->vtable[index] = low_pointer(builder.entries[index]);
    }
    free(builder.entries);
    return cls;
}

i32 vtable_find(const Class *cls, const Symbol *name, const Symbol *descriptor)
{
    /* Package-private methods may give a signature several entries. The nearest class decides. */
    i32 best = NO_VTABLE_INDEX;
    for (i32 index = 0; index < (i32)cls->vtable_length; index++) {
        const Method *entry = vtable_entry(cls, index);
        if (entry->name != name || entry->descriptor != descriptor)
            continue;
        if (best == NO_VTABLE_INDEX || (entry != vtable_entry(cls, best) &&
                                        class_is_subtype(entry->holder, vtable_entry(cls, best)->holder)))
            best = index;
    }
    return best;
}

static bool check_override(Thread *self, const Class *cls, const Method *selected, const Method *overridden,
                           bool of_new_interface)
{
    if (method_conflict(selected))
        return true; /* no method is selected */
    const Class *own = selected->holder, *super = overridden->holder;
    Symbol *disputed = constraints_impose(selected->descriptor, own->loader, super->loader);
    if (!disputed)
        return true;
    AUTO_FREE char *own_loader = loader_describe(own->loader);
    AUTO_FREE char *super_loader = loader_describe(super->loader);
    AUTO_FREE char *own_origin = class_describe_origin(own, true);
    AUTO_FREE char *super_origin = class_describe_origin(super, true);
    if (of_new_interface)
        throw_new(
            self, KNOWN_LinkageError,
            "loader constraint violation in interface itable initialization for class %s: when selecting "
            "method '%s' the class loader %s for super interface %s, and the class loader %s of the "
            "selected method's %s, %s have different Class objects for the type %s used in the signature "
            "(%s; %s)",
            class_external_name(cls), method_external_name(overridden), super_loader,
            class_external_name(super), own_loader, class_describe_kind(own), class_external_name(own),
            symbol_external_name(disputed), super_origin, own_origin);
    else
        throw_new(self, KNOWN_LinkageError,
                  "loader constraint violation for class %s: when selecting overriding method '%s' the class "
                  "loader %s of the selected method's type %s, and the class loader %s for its super type %s "
                  "have different Class objects for the type %s used in the signature (%s; %s)",
                  class_external_name(cls), method_external_name(selected), own_loader,
                  class_external_name(own), super_loader, class_external_name(super),
                  symbol_external_name(disputed), own_origin, super_origin);
    return false;
}

/* Whether some entry could disagree with that loader about a class. */
static bool has_foreign_entry(const Class *cls, const Loader *loader)
{
    for (i32 index = 0; index < (i32)cls->vtable_length; index++) {
        const Method *entry = vtable_entry(cls, index);
        if (entry->holder->loader != loader && constraints_concern(entry->descriptor))
            return true;
    }
    return false;
}

/* Finding an entry takes a search of the table, so that is done only where a constraint may result. */
static bool check_interface(Thread *self, const Class *cls, const Class *interface)
{
    if (!has_foreign_entry(cls, interface->loader))
        return true;
    for (u32 number = 0; number < interface->file->method_count; number++) {
        const Method *method = &interface->file->methods[number];
        if (!is_virtual(method) || !constraints_concern(method->descriptor))
            continue;
        const Method *selected = vtable_entry(cls, vtable_find(cls, method->name, method->descriptor));
        if (!check_override(self, cls, selected, method, true))
            return false;
    }
    return true;
}

bool vtable_check_constraints(Thread *self, const Class *cls)
{
    if (cls->loader == boot_loader || class_is_interface(cls))
        return true;
    /* An entry that the class replaces carries the constraints of all that it implemented, but a conflict
     * implemented nothing. */
    const Class *super = cls->super;
    u32 first_interface = first_new_interface(cls);
    for (i32 index = 0; index < (i32)super->vtable_length; index++) {
        if (cls->vtable[index] == super->vtable[index])
            continue;
        if (method_conflict(vtable_entry(super, index)))
            first_interface = 0;
        else if (!check_override(self, cls, vtable_entry(cls, index), vtable_entry(super, index), false))
            return false;
    }
    for (u32 index = first_interface; index < cls->all_interface_count; index++)
        if (!check_interface(self, cls, cls->all_interfaces[index]))
            return false;
    return true;
}
