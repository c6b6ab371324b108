#include "link/nest.h"

#include "link/module.h"
#include "link/resolve.h"
#include "link/strings.h"

bool class_list_names(const ClassFile *file, Bytes list, const Symbol *name)
{
    for (u32 at = 2; at + 2 <= list.length; at += 2) {
        Bytes listed = pool_bytes(file, read_u16(pool_entry(file, read_u16(list.start + at))));
        if (listed.length == name->length && memcmp(listed.start, name->text, name->length) == 0)
            return true;
    }
    return false;
}

/* 0 if the class names no host. */
static u32 host_index(const Class *cls)
{
    Bytes attribute = attribute_find(cls->file, cls->file->attributes, "NestHost");
    return attribute.start ? read_u16(attribute.start) : 0;
}

/* NULL if the host owns the class. */
static const char *refusal(const Class *host, const Class *cls)
{
    if (!host->file)
        return "host is not an instance class";
    if (!class_same_package(host, cls))
        return "types are in different packages";
    if (class_list_names(host->file, attribute_find(host->file, host->file->attributes, "NestMembers"),
                         cls->name))
        return NULL;
    return "current type is not listed as a nest member";
}

static Class *set_host(Class *cls, Class *host)
{
    Class *first = compare_and_exchange(&cls->nest_host, NULL, host);
    return first ? first : host;
}

static Class *disown(Class *cls, const char *reason)
{
    store_release(&cls->nest_error, strcpy(realm_allocate(cls->realm, strlen(reason) + 1), reason));
    return set_host(cls, cls);
}

static Class *disown_for_exception(Thread *self, Class *cls, u32 index)
{
    Object *exception = decode(self->exception);
    const Class *vm_error = load_acquire(&known_classes[KNOWN_VirtualMachineError]);
    if (vm_error && is_instance(exception, vm_error))
        return NULL;
    take_exception(self);
    AUTO_FREE char *detail = string_to_utf8(get_object(exception, offsets.Throwable_detailMessage));
    AUTO_FREE char *reason =
        format_string("Nest host resolution of %s with host %s failed: %s%s%s", class_external_name(cls),
                      pool_name(cls->file, index)->text, class_external_name(class_of(exception)),
                      detail ? ": " : "", detail ? detail : "");
    return disown(cls, reason);
}

Class *peek_nest_host(Class *cls)
{
    Class *host = load_acquire(&cls->nest_host);
    if (host)
        return host;
    u32 index = host_index(cls);
    if (!index)
        return set_host(cls, cls);
    host = peek_class(cls->file, index);
    return host && !refusal(host, cls) ? set_host(cls, host) : NULL;
}

Class *class_nest_host(Thread *self, Class *cls)
{
    Class *host = peek_nest_host(cls);
    if (host)
        return host;
    u32 index = host_index(cls);
    host = resolve_class(self, cls->file, index);
    if (!host)
        return disown_for_exception(self, cls, index);
    const char *why = refusal(host, cls);
    if (!why)
        return set_host(cls, host);
    AUTO_FREE char *own_loader = loader_describe(cls->loader);
    AUTO_FREE char *host_loader = loader_describe(host->loader);
    AUTO_FREE char *reason =
        format_string("Type %s (loader: %s) is not a nest member of type %s (loader: %s): %s",
                      class_external_name(cls), own_loader, class_external_name(host), host_loader, why);
    return disown(cls, reason);
}

bool class_are_nestmates(Thread *self, Class *a, Class *b)
{
    if (a == b)
        return true;
    const Class *host = class_nest_host(self, a);
    return host && host == class_nest_host(self, b);
}

const char *class_nest_error(const Class *cls)
{
    return load_acquire(&cls->nest_error);
}
