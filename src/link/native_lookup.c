#include "link/native_lookup.h"

#include "base/launch.h"
#include "link/loader.h"
#include "link/strings.h"
#include "thread/agent_hooks.h"
#include "thread/safepoint.h"
#include "thread/upcall.h"

#include <dlfcn.h>
#include <stdio.h>

/* The most that one byte of a name grows to: _0XXXX. */
enum { MAX_ESCAPE = 6 };

void *java_library;

void *jdk_library_open(const char *file_name)
{
    /* A library finds those that it needs relative to its own path, so the home's links are followed. */
    char *path = format_string("%s/lib/%s", launch.java_home, file_name);
    char *target = realpath(path, NULL);
    void *library = dlopen(target ?: path, RTLD_LAZY);
    free(target);
    free(path);
    return library;
}

void *jdk_function(const char *file_name, const char *name)
{
    void *library = jdk_library_open(file_name);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        fatal("cannot use the JDK's %s: %s", file_name, dlerror());
    return function;
}

/* Decodes one character of well-formed modified UTF-8. */
static u32 next_char(const char **text)
{
    u32 c = (u8) * (*text)++;
    int continuations = c >= 0xE0 ? 2 : c >= 0xC0 ? 1 : 0;
    for (c &= continuations ? 0x3Fu >> continuations : 0xFF; continuations--;)
        c = c << 6 | (*(*text)++ & 0x3F);
    return c;
}

/* Appends the text in the JNI specification's encoding, and returns the new end. NULL if a name in it begins
 * with a digit that would read as an escape after the underscore before it. */
static char *mangle(char *out, const char *text, const char *end)
{
    static const char escaped[] = "_;[";
    while (text < end) {
        u32 c = next_char(&text);
        if (out[-1] == '_' && c >= '0' && c <= '3')
            return NULL;
        const char *escape = c && c < 0x80 ? strchr(escaped, (int)c) : NULL;
        if ((c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z'))
            *out++ = (char)c;
        else if (c == '/')
            *out++ = '_';
        else
            out += escape ? sprintf(out, "_%d", (int)(escape - escaped) + 1) : sprintf(out, "_0%04x", c);
    }
    *out = '\0';
    return out;
}

/* For free(). NULL if the method has no such name. */
static char *jni_name(const Method *method, bool with_parameters)
{
    const Symbol *holder = method->holder->name, *name = method->name, *descriptor = method->descriptor;
    char *text = allocate(sizeof "Java____" +
                          MAX_ESCAPE * (size_t)(holder->length + name->length + descriptor->length));
    char *end = mangle(stpcpy(text, "Java_"), holder->text, holder->text + holder->length);
    if (end)
        end = mangle(stpcpy(end, "_"), name->text, name->text + name->length);
    if (end && with_parameters)
        end = mangle(stpcpy(end, "__"), descriptor->text + 1, descriptor_result(descriptor) - 1);
    if (!end)
        free(text);
    return end ? text : NULL;
}

typedef struct Search {
    const char *name;
    void *function;
} Search;

static void search_java_library(void *argument)
{
    Search *search = argument;
    search->function = dlsym(java_library, search->name);
}

/* The dynamic linker's lock may be held for long, by a thread that is loading a library. */
static void *find_in_java_library(Thread *self, const Method *method, const char *name)
{
    Search search = {name, NULL};
    if (method->holder->loader == boot_loader)
        thread_block(self, search_java_library, &search);
    return search.function;
}

static void search_agents(void *argument)
{
    Search *search = argument;
    search->function = agent_find_function(search->name);
}

static void *find_in_agents(Thread *self, const Method *method, const char *name)
{
    Search search = {name, NULL};
    thread_block(self, search_agents, &search);
    return search.function;
}

static void *find_through_loader(Thread *self, const Method *method, const char *name)
{
    Object *entry_name = string_new(self, name);
    Object *java_name = entry_name ? string_new(self, method->name->text) : NULL;
    if (!java_name)
        return NULL;
    Object *mirror = class_mirror(method->holder);
    Value arguments[] = {{.l = get_object(mirror, offsets.Class_classLoader)},
                         {.l = mirror},
                         {.l = entry_name},
                         {.l = java_name}};
    return (void *)call_known(self, KNOWN_ClassLoader_findNative, arguments).j;
}

void *native_lookup(Thread *self, const Method *method)
{
    /* libjava comes first, since it serves the code that runs before there are class loaders. */
    static void *(*const places[])(Thread *, const Method *, const char *) = {
        find_in_java_library, find_through_loader, find_in_agents};
    AUTO_FREE char *short_name = jni_name(method, false);
    AUTO_FREE char *long_name = jni_name(method, true);
    void *function = NULL;
    for (size_t place = 0; place < COUNT_OF(places) && short_name && !function && !has_exception(self);
         place++) {
        function = places[place](self, method, short_name);
        if (!function && long_name && !has_exception(self))
            function = places[place](self, method, long_name);
    }
    const Method *wrapper =
        !function && !has_exception(self) && agents_present ? agent_unprefixed_method(method) : NULL;
    if (wrapper)
        function = native_lookup(self, wrapper);
    if (!function && !has_exception(self))
        throw_new(self, KNOWN_UnsatisfiedLinkError, "'%s'", method_external_name(method));
    return function;
}
