/* reflect_accessors.c: the VM's accessors for Method.invoke, Constructor.newInstance and Field.get.
 *
 * The library builds these from method handles, which costs a program's first reflective call some three
 * hundred classes, and every call a chain of adapters that is inlined only if the Method is a constant. */
#include "api/class.h"

#include "base/options.h"
#include "link/reflection.h"
#include "link/reviewed.h"
#include "link/shortcuts/caller.h"

static bool is_enabled(void)
{
    return options.ReflectionShortcuts && feature_is_on(FEATURE_REFLECTION);
}

/* These accessors acquire and release, which the race detector would take at its word. */
static bool may_order_fields(void)
{
    return is_enabled() && !options.DetectRaces;
}

static Slot write_caller(Thread *self, Slot *arguments)
{
    return encode(caller_new(self, reflected_method(slot_object(arguments[0])), slot_class(arguments[1])));
}

#define PACKAGE "jdk/internal/reflect/"
#define REPLACE(name, descriptor, java) IN_JAVA_IF(is_enabled, name, descriptor, PACKAGE java)

BUILTINS(weft_calls, PACKAGE "WeftCalls", FRAMED("write", NULL, write_caller));
BUILTINS(reflection_factory, PACKAGE "ReflectionFactory",
         REPLACE("newMethodAccessor", NULL, "WeftCalls.newMethodAccessor"));
BUILTINS(method_accessor, PACKAGE "DirectMethodHandleAccessor",
         REPLACE("invokeImpl", NULL, "WeftCalls.invoke"));
BUILTINS(accessor_factory, PACKAGE "MethodHandleAccessorFactory",
         REPLACE("newConstructorAccessor", NULL, "WeftCalls.newConstructorAccessor"),
         REPLACE("newSerializableConstructorAccessor", NULL, "WeftCalls.newSerializingAccessor"),
         IN_JAVA_IF(may_order_fields, "newFieldAccessor", NULL, PACKAGE "WeftFields.newAccessor"));
