#include "link/hierarchy.h"

#include "base/list.h"
#include "link/engine.h"
#include "link/module.h"
#include "link/nest.h"
#include "link/vtable.h"
#include "thread/safepoint.h"
#include "thread/upcall.h"

/* The definitions under way on this thread, innermost first. Their C frames pin a virtual thread to it. */
typedef struct Pending {
    const struct Pending *outer;
    const Class *draft;
} Pending;

static THREAD_LOCAL const Pending *pending;

bool hierarchy_is_loading_supertypes(const Loader *loader, const Symbol *name)
{
    const Pending *definition = pending;
    while (definition && (definition->draft->name != name || definition->draft->loader != loader))
        definition = definition->outer;
    return definition != NULL;
}

/* A definition, on any thread, that waits for a supertype. */
typedef struct Demand {
    Link link;
    const Class *draft;
    const Symbol *supertype;
} Demand;

static Mutex demands_lock = {.rank = RANK_LEAF};
static List demands;

/* Each demand is tested as it is made, so the others form no cycle. */
static bool closes_cycle(const Demand *demand, const Symbol *wanted)
{
    if (wanted == demand->draft->name)
        return true;
    LIST_FOR_EACH (const Demand, other, &demands)
        if (other->draft->loader == demand->draft->loader && other->draft->name == wanted &&
            closes_cycle(demand, other->supertype))
            return true;
    return false;
}

/* Threads that each hold the loader's lock for one class of a cycle would otherwise wait for each other. */
static Class *load_supertype(Thread *self, const Class *draft, Symbol *name)
{
    Class *super = class_find_loaded(draft->loader, name);
    if (super)
        return super;
    Demand demand = {.draft = draft, .supertype = name};
    mutex_lock(&demands_lock);
    bool is_circular = closes_cycle(&demand, name);
    if (!is_circular)
        list_append(&demands, &demand.link);
    mutex_unlock(&demands_lock);
    if (is_circular) {
        throw_new(self, KNOWN_ClassCircularityError, "%s", name->text);
        return NULL;
    }
    super = class_load(self, draft->loader, name);
    mutex_lock(&demands_lock);
    list_remove(&demands, &demand.link);
    mutex_unlock(&demands_lock);
    return super;
}

static const char *module_name(const Class *cls)
{
    return class_module(cls)->name ? class_module(cls)->name->text : "unnamed module";
}

static const char *package_name(const Class *cls)
{
    return cls->package->name->length ? cls->package->name->text : "unnamed";
}

static bool check_sealed(Thread *self, const Class *draft, const Class *super)
{
    Bytes permitted = attribute_find(super->file, super->file->attributes, "PermittedSubclasses");
    if (!permitted.start)
        return true;
    bool same_module = class_module(draft) == class_module(super);
    bool in_reach = draft->access & ACC_PUBLIC || class_same_package(draft, super);
    if (same_module && in_reach && class_list_names(super->file, permitted, draft->name))
        return true;

    AUTO_FREE char *own_loader = loader_describe(draft->loader);
    AUTO_FREE char *super_loader = loader_describe(super->loader);
    const char *own_name = class_external_name(draft), *super_name = class_external_name(super);
    if (!same_module)
        throw_new(
            self, KNOWN_IncompatibleClassChangeError,
            "Failed same module check: subclass %s is in module '%s' with loader %s, and sealed class %s "
            "is in module '%s' with loader %s",
            own_name, module_name(draft), own_loader, super_name, module_name(super), super_loader);
    else if (!in_reach)
        throw_new(self, KNOWN_IncompatibleClassChangeError,
                  "Failed same package check: non-public subclass %s is in package '%s' with classloader %s, "
                  "and sealed class %s is in package '%s' with classloader %s",
                  own_name, package_name(draft), own_loader, super_name, package_name(super), super_loader);
    else
        throw_new(self, KNOWN_IncompatibleClassChangeError,
                  "Failed listed permitted subclass check: class %s is not a permitted subclass of %s",
                  own_name, super_name);
    return false;
}

static bool check_access(Thread *self, const Class *draft, const Class *super)
{
    ClassAccess access = class_access(draft, super);
    if (access == CLASS_ACCESS_ALLOWED)
        return true;
    if (access == CLASS_ACCESS_NOT_PUBLIC) {
        AUTO_FREE char *origins = class_describe_origins(draft, super, false);
        const char *role = class_is_interface(super)      ? "superinterface"
                           : super->access & ACC_ABSTRACT ? "abstract superclass"
                                                          : "superclass";
        throw_new(self, KNOWN_IllegalAccessError, "class %s cannot access its %s %s (%s)",
                  class_external_name(draft), role, class_external_name(super), origins);
    } else {
        AUTO_FREE char *reason = class_access_message(draft, super, access);
        throw_new(self, KNOWN_IllegalAccessError, "%s check failed: %s",
                  class_is_interface(super) ? "superinterface" : "superclass access", reason);
    }
    return false;
}

static bool load_interfaces(Thread *self, Class *draft)
{
    const ClassFile *file = draft->file;
    if (file->interface_count)
        draft->interfaces = realm_allocate(draft->realm, file->interface_count * sizeof(Class *));
    for (u32 index = 0; index < file->interface_count; index++) {
        Symbol *name = pool_name(file, read_u16(file->bytes + file->interfaces + 2 * index));
        Class *interface = load_supertype(self, draft, name);
        if (!interface)
            return false;
        if (!class_is_interface(interface)) {
            AUTO_FREE char *origin = class_describe_origin(interface, false);
            throw_new(self, KNOWN_IncompatibleClassChangeError,
                      "class %s can not implement %s, because it is not an interface (%s)",
                      class_external_name(draft), class_external_name(interface), origin);
            return false;
        }
        draft->interfaces[draft->interface_count++] = interface;
    }
    return true;
}

static bool load_superclass(Thread *self, Class *draft)
{
    if (!draft->file->super_index)
        return true;
    Class *super = load_supertype(self, draft, pool_name(draft->file, draft->file->super_index));
    if (super && class_is_interface(super))
        throw_new(self, KNOWN_IncompatibleClassChangeError, "class %s has interface %s as super class",
                  class_external_name(draft), class_external_name(super));
    else if (super && super->access & ACC_FINAL)
        throw_new(self, KNOWN_IncompatibleClassChangeError, "class %s cannot inherit from final class %s",
                  class_external_name(draft), class_external_name(super));
    else
        draft->super = super;
    return draft->super != NULL;
}

static bool may_inherit(Thread *self, const Class *draft, const Class *super)
{
    return check_sealed(self, draft, super) && check_access(self, draft, super);
}

static bool check_supertypes(Thread *self, const Class *draft)
{
    if (draft->super && !may_inherit(self, draft, draft->super))
        return false;
    for (u32 index = draft->interface_count; index-- > 0;)
        if (!may_inherit(self, draft, draft->interfaces[index]))
            return false;
    return true;
}

static u32 add_once(Class **list, u32 count, Class *interface)
{
    for (u32 index = 0; index < count; index++)
        if (list[index] == interface)
            return count;
    list[count] = interface;
    return count + 1;
}

/* The superclass's come first, and its list is shared if there are no others. */
static void gather_interfaces(Class *draft)
{
    if (draft->super) {
        draft->all_interfaces = draft->super->all_interfaces;
        draft->all_interface_count = draft->super->all_interface_count;
    }
    if (!draft->interface_count)
        return;
    u32 inherited = draft->all_interface_count, count = inherited;
    size_t most = inherited;
    for (u32 index = 0; index < draft->interface_count; index++)
        most += draft->interfaces[index]->all_interface_count + 1;
    if (most == draft->interface_count) {
        draft->all_interfaces = draft->interfaces;
        draft->all_interface_count = draft->interface_count;
        return;
    }

    AUTO_FREE Class **list = allocate(most * sizeof(Class *));
    for (u32 index = 0; index < inherited; index++)
        list[index] = draft->all_interfaces[index];
    for (u32 index = 0; index < draft->interface_count; index++) {
        Class *direct = draft->interfaces[index];
        for (u32 indirect = 0; indirect < direct->all_interface_count; indirect++)
            count = add_once(list, count, direct->all_interfaces[indirect]);
        count = add_once(list, count, direct);
    }
    if (count > inherited) {
        size_t size = count * sizeof(Class *);
        draft->all_interfaces = memcpy(realm_allocate(draft->realm, size), list, size);
        draft->all_interface_count = count;
    }
}

bool hierarchy_load_supertypes(Thread *self, Class *draft)
{
    if (hierarchy_is_loading_supertypes(draft->loader, draft->name)) {
        throw_new(self, KNOWN_ClassCircularityError, "%s", draft->name->text);
        return false;
    }
    const Pending definition = {pending, draft};
    pending = &definition;
    bool loaded = load_interfaces(self, draft) && load_superclass(self, draft);
    pending = definition.outer;
    if (!loaded || !check_supertypes(self, draft))
        return false;
    gather_interfaces(draft);
    return true;
}

void hierarchy_set_display(Class *cls)
{
    u32 depth = 0;
    if (cls->super) {
        memcpy(cls->display, cls->super->display, sizeof(cls->display));
        depth = cls->super->depth + 1u;
    }
    cls->depth = depth < DISPLAY_SIZE && !class_is_interface(cls) ? (u8)depth : NOT_IN_DISPLAY;
    if (cls->depth != NOT_IN_DISPLAY)
        cls->display[depth] = low_pointer(cls);
}

/* Threads between revoking code and discarding it. Another class that breaks the same assumption meanwhile
 * revokes nothing, and yet must not appear while that code runs. */
static u32 discards_under_way;

void hierarchy_add(Thread *self, Class *cls)
{
    Class *super = cls->super;
    if (!super || class_is_interface(cls))
        return;
    mutex_lock(&hierarchy_lock);
    bool revoked = load_acquire(&discards_under_way) > 0;
    if (!super->first_subclass)
        revoked |= engine_revoke(super);
    cls->next_sibling = super->first_subclass;
    store_release(&super->first_subclass, cls);
    for (u32 index = 0; index < super->vtable_length; index++) {
        Method *inherited = vtable_entry(super, (i32)index);
        if (cls->vtable[index] != super->vtable[index] && !inherited->overridden) {
            store_relaxed(&inherited->overridden, true);
            revoked |= engine_revoke(inherited);
        }
    }
    if (revoked)
        fetch_add(&discards_under_way, 1);
    mutex_unlock(&hierarchy_lock);
    if (revoked) {
        engine_discard_revoked(self);
        fetch_add(&discards_under_way, -1u);
    }
}

/* A class keeps its superclass alive, so the living form a tree under Object. */
void hierarchy_purge(void)
{
    VM_ASSERT(safepoint_world_is_stopped(), "unloading while threads run");
    VECTOR(Class *) unvisited = {0};
    vector_push(&unvisited, known_classes[KNOWN_Object]);
    mutex_lock(&hierarchy_lock); /* compiler threads run through a pause */
    while (unvisited.count) {
        for (Class **link = &vector_pop(&unvisited)->first_subclass; *link;) {
            if (realm_survives((*link)->realm)) {
                vector_push(&unvisited, *link);
                link = &(*link)->next_sibling;
            } else {
                store_release(link, (*link)->next_sibling);
            }
        }
    }
    mutex_unlock(&hierarchy_lock);
    vector_free(&unvisited);
}
