/* weft_runtime.c: the native methods of java.lang.WeftRuntime, and the library's that it stands in for. */
#include "api/jni_support.h"
#include "link/event_class.h"
#include "link/initialize.h"
#include "link/loader.h"
#include "link/native.h"
#include "link/strings.h"

static Class *class_argument(const Slot *arguments)
{
    return mirror_class(slot_object(arguments[0]));
}

static Slot claim(Thread *self, Slot *arguments)
{
    return class_claim(self, class_argument(arguments));
}

static Slot next_prerequisite(Thread *self, Slot *arguments)
{
    Class *cls = class_argument(arguments), *next = class_next_prerequisite(self, cls);
    if (!next && event_class_may_register(cls))
        jfr_on_event_class_initialization(self, cls);
    return next ? next->mirror : 0;
}

static Slot has_initializer(Thread *self, Slot *arguments)
{
    return class_initializer(class_argument(arguments)) != NULL;
}

static Slot is_initializing(Thread *self, Slot *arguments)
{
    return load_seq_cst(&class_argument(arguments)->state) == CLASS_INITIALIZING;
}

static Slot settle(Thread *self, Slot *arguments)
{
    class_settle(class_argument(arguments), arguments[1], slot_object(arguments[2]));
    return 0;
}

/* Reads the fields, since an exception's methods may do anything. */
static Slot describe_failure(Thread *self, Slot *arguments)
{
    const Object *thrown = slot_object(arguments[0]), *thread = decode(self->current);
    AUTO_FREE char *detail = string_to_utf8(get_object(thrown, offsets.Throwable_detailMessage));
    AUTO_FREE char *thread_name = thread_name_text(thread);
    AUTO_FREE char *text =
        format_string("Exception %s%s%s [in thread \"%s\"]", class_external_name(class_of(thrown)),
                      detail ? ": " : "", detail ? detail : "", thread_name ? thread_name : "");
    return encode(string_new(self, text));
}

/* Segments between single slashes, without the characters that descriptors reserve. */
static bool is_class_name(const char *name, size_t length)
{
    return length > 0 && *name != '/' && strcspn(name, ";[") >= length && !memmem(name, length, "//", 2);
}

/* The loader finds the other faults of an array's name. */
static bool may_be_loaded(const char *name)
{
    size_t dimensions = strspn(name, "["), length = strlen(name);
    if (dimensions == 0)
        return is_class_name(name, length);
    return length - dimensions < 2 || is_class_name(name + dimensions + 1, length - dimensions - 2);
}

static Slot load_class(Thread *self, Slot *arguments)
{
    AUTO_FREE char *name = string_to_utf8(slot_object(arguments[0]));
    if (!name) {
        throw_new(self, KNOWN_NullPointerException, NULL);
        return 0;
    }
    bool has_slash = strchr(name, '/') != NULL;
    for (char *dot = name; !has_slash && (dot = strchr(dot, '.'));)
        *dot = '/';
    if (has_slash || strlen(name) > UINT16_MAX || !may_be_loaded(name)) {
        throw_new(self, KNOWN_ClassNotFoundException, "%s", name);
        return 0;
    }
    Class *cls = class_for_name(self, loader_of(slot_object(arguments[1])), symbol_of(name));
    return cls ? cls->mirror : 0;
}

BUILTINS(runtime, "java/lang/WeftRuntime", FRAMED("claim", NULL, claim),
         FRAMED("nextPrerequisite", NULL, next_prerequisite), LEAF("hasInitializer", NULL, has_initializer),
         LEAF("isInitializing", NULL, is_initializing), LEAF("settle", NULL, settle),
         FRAMED("describeFailure", NULL, describe_failure), FRAMED("loadClass", NULL, load_class));

BUILTINS(for_name, "java/lang/Class", IN_JAVA("forName0", NULL, "forName"));
REPLACED_BY_BUILTIN(JVM_FindClassFromCaller);

BUILTINS(ensure_initialized, "jdk/internal/misc/Unsafe",
         IN_JAVA("ensureClassInitialized0", NULL, "ensureClassInitialized"));
