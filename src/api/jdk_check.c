#include "api/jdk_check.h"

#include "base/launch.h"
#include "base/map.h"
#include "jdk/constants.h"
#include "link/embedded.h"
#include "link/module_image.h"
#include "link/native.h"
#include "link/reviewed.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct JdkClass {
    Symbol *module, *name; /* the first is NULL for one of the VM's own */
    Bytes bytes;
    ClassFile *file; /* once it has been parsed */
} JdkClass;

/* What is assumed of each method that a pattern matches. There must be at least one. */
typedef enum Detail {
    DETAIL_EXISTS,
    DETAIL_SIGNATURE,
    DETAIL_BODY,
    DETAIL_REPLACEABLE, /* the body, of the overloads that a builtin can bind to */
} Detail;

/* All of this lives in a child process, and is never freed. */
static Realm realm = {.lock.rank = RANK_REALM};
static Map classes, packages;
static bool prints_facts;
static u32 failure_count;

static void add_class(Symbol *module, Symbol *name)
{
    JdkClass *cls = allocate(sizeof *cls);
    *cls = (JdkClass){.module = module, .name = name};
    map_put(&classes, name, cls);
    map_put(&packages, symbol_intern(name->text, (size_t)(strrchr(name->text, '/') - name->text)), cls);
}

static void list_classes(void)
{
    const char *error = module_image_open();
    VM_REQUIRE(!error, "%s", error);
    module_image_list_classes(add_class);
    for (const EmbeddedClass *own = embedded_classes; own->name; own++) {
        add_class(NULL, symbol_of(own->name));
        ((JdkClass *)map_get(&classes, symbol_of(own->name)))->bytes = own->bytes;
    }
}

static const ClassFile *file_of(JdkClass *cls)
{
    if (cls && !cls->file)
        cls->file = jdk_class_parse(&realm, cls->module ? module_image_find_class(cls->module, cls->name)
                                                        : cls->bytes);
    return cls ? cls->file : NULL;
}

static const ClassFile *file_named(const char *name)
{
    return file_of(map_get(&classes, symbol_of(name)));
}

static bool is_own(const char *name)
{
    const JdkClass *cls = map_get(&classes, symbol_of(name));
    return cls && !cls->module;
}

static bool is_pattern(const char *text)
{
    return text[strcspn(text, "*?[")];
}

/* A runtime that jlink has made lacks whole modules. */
static bool package_is_missing(const char *pattern)
{
    const char *slash = memrchr(pattern, '/', strcspn(pattern, "*?["));
    Symbol *package = slash ? symbol_intern(pattern, (size_t)(slash - pattern)) : NULL;
    return package && !map_get(&packages, package);
}

/* Reporting */

static void report(const char *subject, const char *optional, const char *problem)
{
    if (optional)
        fprintf(stderr, "Weft: %s %s in this JDK, so %s steps aside\n", subject, problem, optional);
    else
        fprintf(stderr, "Weft cannot use this JDK: %s %s\n", subject, problem);
    failure_count += !optional;
}

/* `optional` says what can do without the fact; NULL if it is required. Frees the fact. */
static bool assume(char *fact, const char *optional)
{
    bool holds = prints_facts || fact_is_reviewed(fact);
    bool is_absence = !strncmp(fact, "no ", 3);
    if (prints_facts)
        puts(fact);
    else if (!holds && is_absence)
        report(fact + 3, optional, "is missing");
    else if (!holds)
        report(strndupa(fact, strcspn(fact, " ")), optional, "is new or has changed");
    free(fact);
    return holds;
}

/* Members. A class's or a method's name may be a pattern, and the second may go on to a descriptor. */

typedef struct MethodQuery {
    const char *name, *descriptor; /* the second is exact, or NULL */
    Detail detail;
    const char *optional;
    bool found, holds;
} MethodQuery;

static void query_class(const ClassFile *file, MethodQuery *query)
{
    const char *holder = pool_name(file, file->this_index)->text;
    for (const Method *method = file->methods; method < file->methods + file->method_count; method++) {
        AUTO_FREE char *text = format_string("%s%s", method->name->text,
                                             strchr(query->name, '(') ? method->descriptor->text : "");
        if (fnmatch(query->name, text, 0) ||
            (query->descriptor && strcmp(query->descriptor, method->descriptor->text)))
            continue;
        bool is_native = method->access & ACC_NATIVE;
        if (query->detail == DETAIL_REPLACEABLE && !is_native && !method->intrinsic_candidate &&
            !known_lists_method(holder, method))
            continue;
        query->found = true;
        if (query->detail != DETAIL_EXISTS && !is_own(holder))
            query->holds &= assume(method_fact(file, method, query->detail >= DETAIL_BODY),
                                   is_native ? NULL : query->optional);
    }
}

/* The VM is a native method's only implementation, so it cannot step aside for one. */
static bool was_native(const char *holder, const char *name)
{
    AUTO_FREE char *start = format_string("%s.%s(", holder, name);
    const char *fact = reviewed_fact_after(start);
    return fact && !strncmp(strchr(fact, '\n') - strlen(" native"), " native", strlen(" native"));
}

static bool assume_methods(const char *holder, MethodQuery query)
{
    query.holds = true;
    if (package_is_missing(holder))
        return true;
    if (!is_pattern(holder) && file_named(holder))
        query_class(file_named(holder), &query);
    for (MapEntry *entry = NULL; is_pattern(holder) && !query.found && (entry = map_next(&classes, entry));)
        if (!fnmatch(holder, ((const Symbol *)entry->key)->text, 0) && file_of(entry->value))
            query_class(file_of(entry->value), &query);
    return query.found ? query.holds
                       : assume(format_string("no %s.%s%s", holder, query.name, query.descriptor ?: ""),
                                was_native(holder, query.name) ? NULL : query.optional);
}

static void assume_class(const char *pattern)
{
    bool found = package_is_missing(pattern) || map_get(&classes, symbol_of(pattern));
    for (MapEntry *entry = NULL; !found && (entry = map_next(&classes, entry));)
        found = !fnmatch(pattern, ((const Symbol *)entry->key)->text, 0);
    if (!found)
        assume(format_string("no %s", pattern), NULL);
}

static const Field *field_named(const ClassFile *file, const char *pattern)
{
    for (u32 i = 0; file && i < file->field_count; i++)
        if (!fnmatch(pattern, file->fields[i].name->text, 0))
            return &file->fields[i];
    return NULL;
}

static void assume_field(const char *holder, const char *name, const char *optional)
{
    const Field *field = field_named(file_named(holder), name);
    if (!package_is_missing(holder) && !(field && is_own(holder)))
        assume(field ? field_fact(file_named(holder), field) : format_string("no %s.%s", holder, name),
               optional);
}

static void assume_field_exists(const char *pattern, const char *name)
{
    bool found = package_is_missing(pattern);
    for (MapEntry *entry = NULL; !found && (entry = map_next(&classes, entry));)
        found = !fnmatch(pattern, ((const Symbol *)entry->key)->text, 0) &&
                field_named(file_of(entry->value), name);
    if (!found)
        assume(format_string("no %s.%s", pattern, name), NULL);
}

static void assume_constant(const char *holder, const char *name, i32 value)
{
    const ClassFile *file = file_named(holder);
    const Field *field = field_named(file, name);
    const u8 *index = field ? attribute_find(file, field->attributes, "ConstantValue").start : NULL;
    if (!package_is_missing(holder) && (!index || (i32)pool_number_bits(file, read_u16(index)) != value))
        report(format_string("%s.%s", holder, name), NULL, format_string("is not the constant %d", value));
}

/* The lists */

#define THE_REPLACEMENT "Weft's replacement"
#define METHODS(holder, ...) assume_methods(holder, (MethodQuery){.name = __VA_ARGS__})

static void check_known(void)
{
#define CLASS(id, name) assume_class(name);
#define FIELD(holder, name) assume_field(known_class_name(KNOWN_##holder), #name, NULL);
#define OPTIONAL_CLASS(id, name)
#define OPTIONAL_FIELD(holder, name) assume_field(known_class_name(KNOWN_##holder), #name, THE_REPLACEMENT);
#define METHOD(holder, id, name, descriptor) \
    METHODS(known_class_name(KNOWN_##holder), name, descriptor, DETAIL_SIGNATURE);
#define REPLACED(holder, id, name, descriptor)
#include "jdk/known.def"

#define CALL(id, holder, name, descriptor) METHODS(holder, name, descriptor, DETAIL_SIGNATURE);
#include "jdk/calls.def"
#undef CALL

#define CHECK(name, value, holder, field) assume_constant(holder, field, value);
    VIRTUAL_STATES(CHECK)
    OTHER_CONSTANTS(CHECK)
}

static void check_builtin(const char *holder, const Builtin *builtin)
{
    METHODS(holder, builtin->name, builtin->descriptor, DETAIL_REPLACEABLE, THE_REPLACEMENT);
}

static void check_replacements(void)
{
    builtins_for_each(check_builtin);
#define INTRINSIC(holder, name, build, variant) \
    METHODS(holder, name, NULL, DETAIL_BODY, "the optimiser's intrinsic");
#include "jdk/intrinsics.def"
#define KEEP(name) \
    METHODS(name, "<clinit>", NULL, DETAIL_BODY, "the start-up image's copy of its static fields");
#define SET_UP(name) KEEP(name) METHODS(name, "runtimeSetup", "()V", DETAIL_SIGNATURE);
#define KEEP_FIELD(holder, name) assume_field(holder, name, NULL);
#include "jdk/kept.def"
}

static void check_bodies(bool features[FEATURE_COUNT])
{
#define REQUIRED(holder, method) METHODS(holder, method, NULL, DETAIL_BODY);
#define FEATURE(id, description)  \
    const char *id = description; \
    features[FEATURE_##id] = true;
#define RELIES(id, holder, method) features[FEATURE_##id] &= METHODS(holder, method, NULL, DETAIL_BODY, id);
#include "jdk/bodies.def"
}

/* A hook reads its method's arguments by position. */
static void assume_hook(const char *holder, const char *method)
{
    METHODS(holder, method, NULL, is_pattern(holder) ? DETAIL_EXISTS : DETAIL_SIGNATURE);
}

static void check_checkers(void)
{
#define CLASS(holder, role) assume_class(holder);
#define METHOD(holder, method, role) METHODS(holder, method, NULL, DETAIL_EXISTS);
#define MUTE(holder, method, callee) METHODS(holder, method, NULL, DETAIL_EXISTS);
#define CACHE(holder, field) assume_field_exists(holder, field);
#define HOOK(holder, method, ...) assume_hook(holder, method);
#define SLICE HOOK
#include "jdk/race_policy.def"

#define QUIET(holder, method) METHODS(holder, method, NULL, DETAIL_EXISTS);
#define POINT(holder, method, action) METHODS(holder, method, NULL, DETAIL_EXISTS);
#define NATIVE(holder, method, kind, slot) \
    METHODS(holder, method, NULL,          \
            strcmp(#kind, "PURE") && !is_pattern(holder) ? DETAIL_SIGNATURE : DETAIL_EXISTS);
#include "jdk/switch_points.def"
}

static bool is_polymorphic(const Method *method)
{
    return method->access & ACC_NATIVE && method->access & ACC_VARARGS;
}

/* Whether the class or a supertype declares it. */
static bool has_member(const ClassFile *file, const Symbol *name, const Symbol *descriptor)
{
    if (!file)
        return false;
    for (const Field *field = file->fields; field < file->fields + file->field_count; field++)
        if (field->name == name && field->descriptor == descriptor)
            return true;
    for (const Method *method = file->methods; method < file->methods + file->method_count; method++)
        if (method->name == name && (method->descriptor == descriptor || is_polymorphic(method)))
            return true;
    for (u32 i = 0; i <= file->interface_count; i++) {
        u32 super = i ? read_u16(file->bytes + file->interfaces + 2 * (size_t)(i - 1)) : file->super_index;
        if (super && has_member(file_named(pool_name(file, super)->text), name, descriptor))
            return true;
    }
    return false;
}

/* It may have been compiled against another JDK. */
static void check_own_class(const ClassFile *file)
{
    for (u32 index = 1; index < file->pool_count; index++) {
        if (pool_tag(file, index) < POOL_FIELD || pool_tag(file, index) > POOL_INTERFACE_METHOD)
            continue;
        const char *holder = pool_name(file, pool_member_class_index(file, index))->text;
        const Symbol *name = pool_member_name(file, index), *descriptor = pool_member_descriptor(file, index);
        if (*holder != '[' && !has_member(file_named(holder), name, descriptor))
            report(format_string("%s.%s %s", holder, name->text, descriptor->text), NULL, "is missing");
    }
}

/* The dynamic linker names any function of the VM's that one of them lacks. */
static void check_libraries(void)
{
    static const char *const names[] = {"java",       "verify",         "net",       "nio", "zip",
                                        "management", "management_ext", "instrument"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char *path = realpath(format_string("%s/lib/lib%s.so", launch.java_home, names[i]), NULL);
        if (path && !dlopen(path, RTLD_NOW))
            report("a library does not load:", NULL, dlerror());
    }
}

static _Noreturn void check_all(bool features[FEATURE_COUNT])
{
    list_classes();
    check_libraries();
    check_known();
    check_replacements();
    check_bodies(features);
    check_checkers();
    for (const EmbeddedClass *own = embedded_classes; own->name; own++)
        check_own_class(file_named(own->name));
    fflush(stdout);
    _exit(failure_count > 0);
}

/* In a child, so that the image gets none of the names that this reads. */
void jdk_check(void)
{
    bool *features = mmap(NULL, FEATURE_COUNT, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = features == MAP_FAILED ? -1 : fork();
    VM_REQUIRE(child >= 0, "cannot check the JDK: %m");
    if (child == 0)
        check_all(features);
    int status;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) != child || status != 0)
        _exit(1);
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
        feature_settle(feature, features[feature]);
}

void jdk_print_facts(void)
{
    prints_facts = true;
    check_all((bool[FEATURE_COUNT]){0});
}
