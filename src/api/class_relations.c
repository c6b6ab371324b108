/* class_relations.c: the other classes that a class's attributes name: inner, outer, nestmates and permitted
 * subclasses. */
#include "api/class.h"

#include "link/nest.h"
#include "link/reflection.h"
#include "link/resolve.h"
#include "link/strings.h"

typedef VECTOR(Class *) ClassList;

/* Frees the list. Its classes stay alive meanwhile, since a live class has resolved them. */
static Slot to_array(Thread *self, ClassList *list)
{
    Object *array = has_exception(self) ? NULL : new_known_array(self, KNOWN_Class, (i32)list->count);
    for (u32 i = 0; array && i < list->count; i++)
        array_set(array, (i32)i, class_mirror(list->items[i]));
    vector_free(list);
    return encode(array);
}

/* Inner classes */

/* Indices in the pool; `outer` is 0 for a local or anonymous class, and `name` for the latter. */
typedef struct InnerClass {
    u16 inner, outer, name;
} InnerClass;

typedef struct InnerClassWalk {
    const u8 *next;
    u32 remaining;
    InnerClass entry;
} InnerClassWalk;

static InnerClassWalk inner_classes(const Class *cls)
{
    const u8 *body = class_attribute(cls, "InnerClasses");
    return body ? (InnerClassWalk){.next = body + 2, .remaining = read_u16(body)} : (InnerClassWalk){0};
}

static bool next_inner_class(Thread *self, InnerClassWalk *walk)
{
    if (walk->remaining == 0 || has_exception(self))
        return false;
    walk->entry = (InnerClass){read_u16(walk->next), read_u16(walk->next + 2), read_u16(walk->next + 4)};
    walk->next += 8;
    walk->remaining--;
    return true;
}

/* Whether an entry of the owner's pool is `cls`. It is resolved only if the names agree. */
static bool refers_to(Thread *self, const Class *owner, u16 index, const Class *cls)
{
    ClassFile *file = owner->file;
    return index && (index == file->this_index || pool_name(file, index) == cls->name) &&
           resolve_class(self, file, index) == cls;
}

/* All zeros for a top-level class. */
static InnerClass own_entry(Thread *self, const Class *cls)
{
    for (InnerClassWalk walk = inner_classes(cls); next_inner_class(self, &walk);) {
        if (refers_to(self, cls, walk.entry.inner, cls))
            return walk.entry;
    }
    return (InnerClass){0};
}

static bool acknowledges(Thread *self, const Class *outer, const Class *inner, bool member)
{
    for (InnerClassWalk walk = inner_classes(outer); next_inner_class(self, &walk);) {
        if ((member ? refers_to(self, outer, walk.entry.outer, outer) : !walk.entry.outer) &&
            refers_to(self, outer, walk.entry.inner, inner))
            return true;
    }
    if (!has_exception(self))
        throw_new(self, KNOWN_IncompatibleClassChangeError, "%s and %s disagree on InnerClasses attribute",
                  class_external_name(outer), class_external_name(inner));
    return false;
}

static Slot declaring_class(Thread *self, Slot *arguments)
{
    const Class *cls = slot_class(arguments[0]);
    InnerClass entry = own_entry(self, cls);
    const u8 *enclosing = entry.inner && !entry.outer ? class_attribute(cls, "EnclosingMethod") : NULL;
    u16 index = enclosing ? read_u16(enclosing) : entry.outer;
    const Class *outer = index ? resolve_class(self, cls->file, index) : NULL;
    return outer && acknowledges(self, outer, cls, entry.outer) && entry.outer ? class_slot(outer) : 0;
}

static Slot declared_classes(Thread *self, Slot *arguments)
{
    const Class *cls = slot_class(arguments[0]);
    ClassList members = {0};
    for (InnerClassWalk walk = inner_classes(cls); next_inner_class(self, &walk);) {
        if (refers_to(self, cls, walk.entry.outer, cls))
            vector_push(&members, resolve_class(self, cls->file, walk.entry.inner));
    }
    return to_array(self, &members);
}

static Slot simple_binary_name(Thread *self, Slot *arguments)
{
    const Class *cls = slot_class(arguments[0]);
    u16 name = own_entry(self, cls).name;
    return name ? encode(string_of_symbol(self, pool_utf8(cls->file, name))) : 0;
}

/* The enclosing class, then the name and descriptor of the enclosing method if there is one. */
static Slot enclosing_method(Thread *self, Slot *arguments)
{
    const Class *cls = slot_class(arguments[0]);
    const u8 *body = class_attribute(cls, "EnclosingMethod");
    const Class *outer = body ? resolve_class(self, cls->file, read_u16(body)) : NULL;
    Object *info = outer ? new_array(self, array_classes[TYPE_OBJECT], 3) : NULL;
    if (!info)
        return 0;
    array_set(info, 0, class_mirror(outer));
    u16 method = read_u16(body + 2);
    for (i32 i = 0; method && i < 2 && !has_exception(self); i++) {
        u16 text = read_u16(pool_entry(cls->file, method) + 2 * i);
        array_set(info, 1 + i, string_of_symbol(self, pool_utf8(cls->file, text)));
    }
    return encode(info);
}

/* Nests and sealed classes */

/* Adds the classes of a list attribute. One that cannot be loaded is left out, and so is one outside the nest
 * of `host`, if that is not NULL. */
static void add_listed(Thread *self, ClassList *classes, const Class *owner, const u8 *list,
                       const Class *host)
{
    for (u32 i = 0; list && i < read_u16(list); i++) {
        Class *cls = resolve_class(self, owner->file, read_u16(list + 2 + 2 * i));
        if (cls && !class_is_array(cls) && (!host || class_nest_host(self, cls) == host))
            vector_push(classes, cls);
        const Class *serious = known_classes[KNOWN_VirtualMachineError];
        if (serious && is_instance(decode(self->exception), serious))
            return;
        take_exception(self);
    }
}

static Slot nest_members(Thread *self, Slot *arguments)
{
    Class *host = class_nest_host(self, slot_class(arguments[0]));
    if (!host)
        return 0;
    ClassList members = {0};
    vector_push(&members, host);
    add_listed(self, &members, host, class_attribute(host, "NestMembers"), host);
    return to_array(self, &members);
}

static Slot permitted_subclasses(Thread *self, Slot *arguments)
{
    const Class *cls = slot_class(arguments[0]);
    const u8 *list = class_attribute(cls, "PermittedSubclasses");
    if (!list)
        return 0;
    ClassList subclasses = {0};
    add_listed(self, &subclasses, cls, list, NULL);
    return to_array(self, &subclasses);
}

BUILTINS(class_relations, "java/lang/Class", FRAMED("getDeclaringClass0", NULL, declaring_class),
         FRAMED("getDeclaredClasses0", NULL, declared_classes),
         FRAMED("getSimpleBinaryName0", NULL, simple_binary_name),
         FRAMED("getEnclosingMethod0", NULL, enclosing_method), FRAMED("getNestMembers0", NULL, nest_members),
         FRAMED("getPermittedSubclasses0", NULL, permitted_subclasses));

REPLACED_BY_BUILTIN(JVM_GetDeclaredClasses);
REPLACED_BY_BUILTIN(JVM_GetDeclaringClass);
REPLACED_BY_BUILTIN(JVM_GetEnclosingMethodInfo);
REPLACED_BY_BUILTIN(JVM_GetNestMembers);
REPLACED_BY_BUILTIN(JVM_GetPermittedSubclasses);
REPLACED_BY_BUILTIN(JVM_GetSimpleBinaryName);
