#include "link/assertions.h"

#include "link/initialize.h"
#include "link/module.h"
#include "link/reflection.h"
#include "link/strings.h"

/* What one option says of a class, or of a package and those below it. */
typedef struct Directive {
    const char *name; /* with dots; empty for the unnamed package */
    bool enabled;
} Directive;

/* In command-line order: the last one for a name counts. */
typedef VECTOR(Directive) Directives;

static Directives classes, packages;
static bool user_default, system_default;

static void add_directive(const char *argument, bool enabled)
{
    char *name = format_string("%s", argument);
    size_t length = strlen(name);
    bool is_package = length >= 3 && strcmp(name + length - 3, "...") == 0;
    if (is_package)
        name[length - 3] = '\0';
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    vector_push(is_package ? &packages : &classes, (Directive){name, enabled});
}

bool assertions_take_option(const char *option)
{
    static const struct {
        const char *name;
        bool system, enabled;
    } spellings[] = {
        {"-ea", false, true},  {"-enableassertions", false, true},
        {"-da", false, false}, {"-disableassertions", false, false},
        {"-esa", true, true},  {"-enablesystemassertions", true, true},
        {"-dsa", true, false}, {"-disablesystemassertions", true, false},
    };
    size_t length = strcspn(option, ":");
    for (size_t index = 0; index < COUNT_OF(spellings); index++) {
        bool system = spellings[index].system, enabled = spellings[index].enabled;
        if (strlen(spellings[index].name) != length || memcmp(option, spellings[index].name, length) != 0)
            continue;
        if (option[length] && system)
            return false;
        if (option[length] && option[length + 1])
            add_directive(option + length + 1, enabled);
        else
            *(system ? &system_default : &user_default) = enabled;
        return true;
    }
    return false;
}

static const Directive *find_directive(const Directives *list, const char *name, size_t length)
{
    for (u32 index = list->count; index-- > 0;)
        if (strncmp(list->items[index].name, name, length) == 0 && !list->items[index].name[length])
            return &list->items[index];
    return NULL;
}

/* The class's own, else that of the nearest package around it. */
static const Directive *directive_for(const Class *cls)
{
    const char *name = symbol_external_name(cls->name);
    const Directive *directive = find_directive(&classes, name, cls->name->length);
    if (!directive && !cls->package->name->length)
        return find_directive(&packages, "", 0);
    for (const char *end = name + cls->name->length; !directive && (end = memrchr(name, '.', end - name));)
        directive = find_directive(&packages, name, (size_t)(end - name));
    return directive;
}

bool assertions_are_desired(const Class *cls)
{
    if (!cls->file)
        return false;
    const Directive *directive = classes.count || packages.count ? directive_for(cls) : NULL;
    return directive ? directive->enabled : cls->loader == boot_loader ? system_default : user_default;
}

/* What the boot loader's packages start with. */
static bool enables_in_library(Directives *list)
{
    static const char *const roots[] = {"java", "jdk", "sun", "com.sun", "org.ietf", "org.w3c", "org.xml"};
    VECTOR_FOR_EACH (directive, list) {
        size_t length = strlen(directive->name);
        for (size_t index = 0; directive->enabled && length && index < COUNT_OF(roots); index++)
            if (strncmp(directive->name, roots[index], MIN(length, strlen(roots[index]))) == 0)
                return true;
    }
    return false;
}

bool assertions_may_reach_the_library(void)
{
    return system_default || enables_in_library(&classes) || enables_in_library(&packages);
}

static bool export_list(Thread *self, const Directives *list, Object *object, u32 names_offset,
                        u32 flags_offset)
{
    Object *names = new_known_array(self, KNOWN_String, (i32)list->count);
    Object *flags = names ? new_array(self, array_classes[TYPE_BOOLEAN], (i32)list->count) : NULL;
    if (!flags)
        return false;
    for (u32 index = 0; index < list->count; index++) {
        Object *name = string_new(self, list->items[index].name);
        if (!name)
            return false;
        array_set(names, (i32)index, name);
        ARRAY_DATA(u8, flags)[index] = list->items[index].enabled;
    }
    set_object(object, names_offset, names);
    set_object(object, flags_offset, flags);
    return true;
}

Object *assertions_directives(Thread *self)
{
    Class *cls = known_class(self, KNOWN_AssertionStatusDirectives);
    Object *object = cls && class_initialize(self, cls) ? new_instance(self, cls) : NULL;
    if (!object ||
        !export_list(self, &classes, object, offsets.AssertionStatusDirectives_classes,
                     offsets.AssertionStatusDirectives_classEnabled) ||
        !export_list(self, &packages, object, offsets.AssertionStatusDirectives_packages,
                     offsets.AssertionStatusDirectives_packageEnabled))
        return NULL;
    FIELD_AT(u8, object, offsets.AssertionStatusDirectives_deflt) = user_default;
    return object;
}
