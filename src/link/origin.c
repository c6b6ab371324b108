/* origin.c: how messages say where a class comes from, in HotSpot's words. */
#include "link/module.h"
#include "link/strings.h"

const char *class_describe_kind(const Class *cls)
{
    return class_is_interface(cls) ? "interface" : cls->access & ACC_ABSTRACT ? "abstract class" : "class";
}

static char *describe_loader_object(const Object *loader)
{
    if (!loader)
        return format_string("'bootstrap'");
    const Object *name = get_object(loader, offsets.ClassLoader_nameAndId);
    return name ? string_to_utf8(name) : format_string("%s", class_external_name(class_of(loader)));
}

char *loader_describe(const Loader *loader)
{
    return describe_loader_object(decode(loader->object));
}

static bool starts_with(const Symbol *text, const char *prefix)
{
    return text && strncmp(text->text, prefix, strlen(prefix)) == 0;
}

/* The version of the JDK's own modules would say nothing. */
static bool shows_version(const Module *module)
{
    return module->version && !starts_with(module->location, "jrt:/java.") &&
           !(starts_with(module->location, "jrt:/jdk.") && loader_is_privileged(module->loader));
}

static char *describe_module(const Module *module, bool with_parent)
{
    AUTO_FREE char *name = !module->name ? format_string("unnamed module")
                           : shows_version(module)
                               ? format_string("module %s@%s", module->name->text, module->version->text)
                               : format_string("module %s", module->name->text);
    AUTO_FREE char *loader = loader_describe(module->loader);
    if (!with_parent || module->loader->kind != LOADER_CUSTOM)
        return format_string("%s of loader %s", name, loader);
    AUTO_FREE char *parent =
        describe_loader_object(get_object(decode(module->loader->object), offsets.ClassLoader_parent));
    return format_string("%s of loader %s, parent loader %s", name, loader, parent);
}

char *class_describe_origin(const Class *cls, bool with_parent)
{
    AUTO_FREE char *module = describe_module(class_module(cls), with_parent);
    return format_string("%s is in %s", class_external_name(cls), module);
}

char *class_describe_origins(const Class *a, const Class *b, bool with_parent)
{
    if (class_module(a) == class_module(b)) {
        AUTO_FREE char *module = describe_module(class_module(a), with_parent);
        return format_string("%s and %s are in %s", class_external_name(a), class_external_name(b), module);
    }
    AUTO_FREE char *first = class_describe_origin(a, with_parent);
    AUTO_FREE char *second = class_describe_origin(b, with_parent);
    return format_string("%s; %s", first, second);
}

/* As Module.toString. */
static char *identify_module(const Module *module)
{
    if (module->name)
        return format_string("module %s", module->name->text);
    Object *object = module_object(module);
    return format_string("unnamed module @0x%x", object ? identity_hash(current_thread, object) : 0);
}

char *class_access_message(const Class *user, const Class *target, ClassAccess refusal)
{
    while (class_is_array(target))
        target = class_component(target);
    if (refusal == CLASS_ACCESS_NOT_PUBLIC) {
        AUTO_FREE char *origins = class_describe_origins(target, user, false);
        return format_string("failed to access class %s from class %s (%s)", class_external_name(target),
                             class_external_name(user), origins);
    }
    AUTO_FREE char *from = identify_module(class_module(user));
    AUTO_FREE char *to = identify_module(class_module(target));
    AUTO_FREE char *reason = refusal == CLASS_ACCESS_NOT_READ
                                 ? format_string("%s does not read %s", from, to)
                                 : format_string("%s does not export %s to %s", to,
                                                 symbol_external_name(target->package->name), from);
    return format_string("class %s (in %s) cannot access class %s (in %s) because %s",
                         class_external_name(user), from, class_external_name(target), to, reason);
}
