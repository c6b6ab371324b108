/* parser.c: the outline of a class file: its version, its name and supertypes, its fields and its methods. */
#include "base/text.h"
#include "classfile/known.h"
#include "classfile/member_index.h"
#include "classfile/parsing.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    PREVIEW_MINOR_VERSION = 0xFFFF,
    MAX_PARAMETER_SLOTS = 255,
    /* Flags that mean nothing are dropped. */
    FIELD_ACCESS = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_VOLATILE |
                   ACC_TRANSIENT | ACC_SYNTHETIC | ACC_ENUM,
    METHOD_ACCESS = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED |
                    ACC_BRIDGE | ACC_VARARGS | ACC_NATIVE | ACC_ABSTRACT | ACC_STRICT | ACC_SYNTHETIC,
    CLASS_ACCESS = ACC_PUBLIC | ACC_FINAL | ACC_SUPER | ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC |
                   ACC_ANNOTATION | ACC_ENUM,
};

void parse_fail(Parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    parser->error->message = format_arguments(format, arguments);
    va_end(arguments);
    _longjmp(parser->failure, 1);
}

void parse_fail_in_file(Parser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *fault = format_arguments(format, arguments);
    va_end(arguments);
    parser->error->message = format_string("%s in class file %s", fault, parser->name);
    free(fault);
    _longjmp(parser->failure, 1);
}

void key_set_init(Parser *parser, KeySet *set, size_t most)
{
    size_t capacity = 4;
    while (capacity < 2 * most)
        capacity *= 2;
    set->mask = (u32)capacity - 1;
    set->keys = set->nearby;
    if (capacity > COUNT_OF(set->nearby))
        set->keys = parser->scratch = reallocate(parser->scratch, capacity * sizeof(u64));
    memset(set->keys, 0, capacity * sizeof(u64));
}

static u64 *key_set_probe(const KeySet *set, u64 key)
{
    u32 index = (u32)((key ^ key >> 29) * GOLDEN_RATIO >> 32);
    while (set->keys[index & set->mask] && set->keys[index & set->mask] != key)
        index++;
    return &set->keys[index & set->mask];
}

bool key_set_add(KeySet *set, u64 key)
{
    u64 *place = key_set_probe(set, key);
    bool absent = *place == 0;
    *place = key;
    return absent;
}

bool key_set_has(const KeySet *set, u64 key)
{
    return *key_set_probe(set, key) != 0;
}

static void parse_version(Parser *parser)
{
    const u8 *header = take(parser, 8);
    REQUIRE(read_u32(header) == 0xCAFEBABE, "Incompatible magic value %u", read_u32(header));
    u32 minor = parser->file->minor_version = read_u16(header + 4);
    u32 major = parser->file->major_version = read_u16(header + 6);
    const char *name = parser->name;

    parser->error->unsupported_version = true;
    if (major < VERSION_OLDEST)
        parse_fail(parser, "%s (class file version %u.%u) was compiled with an invalid major version", name,
                   major, minor);
    if (major > VERSION_NEWEST)
        parse_fail(parser,
                   "%s has been compiled by a more recent version of the Java Runtime (class file version "
                   "%u.%u), this version of the Java Runtime only recognizes class file versions up to %u.0",
                   name, major, minor, VERSION_NEWEST);
    if (major >= VERSION_12 && minor != 0) {
        if (minor != PREVIEW_MINOR_VERSION)
            parse_fail(parser,
                       "%s (class file version %u.%u) was compiled with an invalid non-zero minor version",
                       name, major, minor);
        if (major != VERSION_NEWEST)
            parse_fail(parser,
                       "%s (class file version %u.%u) was compiled with preview features that are "
                       "unsupported. This version of the Java Runtime only recognizes preview features for "
                       "class file version %u.%u",
                       name, major, minor, VERSION_NEWEST, PREVIEW_MINOR_VERSION);
        if (!parser->request->preview_enabled)
            parse_fail(parser,
                       "Preview features are not enabled for %s (class file version %u.%u). Try running "
                       "with '--enable-preview'",
                       name, major, minor);
    }
    parser->error->unsupported_version = false;
}

static void parse_identity(Parser *parser)
{
    ClassFile *file = parser->file;
    const u8 *identity = take(parser, 8);
    u32 access = read_u16(identity) & (CLASS_ACCESS | (since(parser, VERSION_9) ? ACC_MODULE : 0));
    if (access & ACC_INTERFACE && !since(parser, VERSION_6))
        access |= ACC_ABSTRACT;
    check_class_flags(parser, access);
    file->access = (u16)access;
    REQUIRE(!parser->module_tag, "Unknown constant tag %u", parser->module_tag);

    file->this_index = read_u16(identity + 2);
    REQUIRE(has_tag(parser, file->this_index, POOL_CLASS), "Invalid this class index %u in constant pool",
            file->this_index);
    const Symbol *name = pool_name(file, file->this_index);
    REQUIRE(name->text[0] != '[', "Bad class name");
    if (!parser->request->name || !parser->request->hidden)
        parser->name = name->text;

    file->super_index = read_u16(identity + 4);
    if (file->super_index != 0 || name != SYMBOL("java/lang/Object")) {
        REQUIRE(has_tag(parser, file->super_index, POOL_CLASS), "Invalid superclass index %u",
                file->super_index);
        REQUIRE(!starts_with(class_name_at(parser, file->super_index), '['), "Bad superclass name");
    }
    file->interface_count = read_u16(identity + 6);
}

static void parse_interfaces(Parser *parser)
{
    ClassFile *file = parser->file;
    file->interfaces = position(parser);
    KeySet names;
    key_set_init(parser, &names, file->interface_count);
    for (u32 number = 0; number < file->interface_count; number++) {
        u32 index = take_u16(parser);
        REQUIRE(has_tag(parser, index, POOL_CLASS), "Interface name has bad constant pool index %u", index);
        const Symbol *name = pool_name(file, index);
        REQUIRE(name->text[0] != '[', "Bad interface name");
        REQUIRE(key_set_add(&names, (uintptr_t)name), "Duplicate interface name \"%s\"", name->text);
    }
}

/* Indexes the members, if they are many, and refuses a duplicate. */
static u16 *index_members(Parser *parser, Members members, const char *kind)
{
    u32 capacity = member_index_capacity(members.count);
    if (capacity)
        members.index = realm_allocate(parser->request->realm, capacity * sizeof(u16));
    for (u32 number = 0; number < members.count; number++) {
        MemberKey key = member_key(members, number);
        u16 *entry = capacity ? member_index_probe(members, key) : NULL;
        if (entry && !*entry)
            *entry = (u16)(number + 1);
        else if (parser->checking)
            REQUIRE(member_find(members, key) == (i32)number,
                    "Duplicate %s name \"%s\" with signature \"%s\"", kind, key.name->text,
                    key.descriptor->text);
    }
    return members.index;
}

typedef struct Injection {
    KnownClass holder;
    const char *name, *descriptor;
} Injection;

static const Injection injections[] = {
#define INJECT(holder, name, descriptor) {KNOWN_##holder, #name, descriptor},
#include "jdk/known.def"
};

static ALWAYS_INLINE bool is_named(KnownClass id, const Symbol *symbol)
{
    switch (id) {
#define CLASS(id, name) \
    case KNOWN_##id:    \
        return symbol->length == sizeof(name) - 1 && strcmp(symbol->text, name) == 0;
#include "jdk/known.def"
    default: return false;
    }
}

/* One bit for each of `injections` that applies to this class. */
static u64 injections_for(const Parser *parser)
{
    _Static_assert(COUNT_OF(injections) <= 64, "injections fit a word");
    const Symbol *name = pool_name(parser->file, parser->file->this_index);
    u64 set = 0, bit = 1;
#define INJECT(holder, field, descriptor)            \
    set |= is_named(KNOWN_##holder, name) ? bit : 0; \
    bit <<= 1;
#include "jdk/known.def"
    return parser->request->inject_fields ? set : 0;
}

static void parse_field(Parser *parser, Field *field)
{
    const ClassFile *file = parser->file;
    const u8 *header = take(parser, 6);
    u32 name = read_u16(header + 2), descriptor = read_u16(header + 4);
    field->access = read_u16(header) & FIELD_ACCESS;
    if (parser->checking)
        check_field_access(parser, field->access);
    REQUIRE(has_tag(parser, name, POOL_UTF8), "Invalid constant pool index %u for field name", name);
    if (parser->checking)
        check_field_name(parser, pool_bytes(file, name));
    REQUIRE(has_tag(parser, descriptor, POOL_UTF8), "Invalid constant pool index %u for field signature",
            descriptor);
    if (parser->checking)
        check_field_descriptor(parser, pool_bytes(file, name), pool_bytes(file, descriptor));
    field->name = pool_utf8(file, name);
    field->descriptor = pool_utf8(file, descriptor);
    field->type = (u8)type_of_letter(field->descriptor->text[0]);
    field->attributes = parse_field_attributes(parser, field);
}

/* A count is believed only as far as the file has room, so a short file cannot claim much memory. */
static u32 take_member_count(Parser *parser)
{
    u32 count = take_u16(parser), smallest_member = 8;
    return (u32)MIN(count, (size_t)(parser->end - parser->next) / smallest_member + 1);
}

/* Interning a name mostly waits for a cache miss in the symbol table. Looking ahead lets those of all the
 * members overlap. A fault merely ends it. */
static void prefetch_member_symbols(const Parser *parser, u32 count)
{
    const ClassFile *file = parser->file;
    for (size_t at = position(parser); count > 0 && at + 8 <= file->length; count--) {
        const u8 *header = file->bytes + at;
        for (const u8 *index = header + 2; index <= header + 4; index += 2) {
            if (has_tag(parser, read_u16(index), POOL_UTF8)) {
                Bytes text = pool_bytes(file, read_u16(index));
                symbol_prefetch((const char *)text.start, text.length);
            }
        }
        at += 8;
        for (u32 attributes = read_u16(header + 6); attributes > 0 && at + 6 <= file->length; attributes--)
            at += 6 + (size_t)read_u32(file->bytes + at + 2);
    }
}

static void parse_fields(Parser *parser)
{
    ClassFile *file = parser->file;
    u32 declared = take_member_count(parser);
    prefetch_member_symbols(parser, declared);
    u64 injected = injections_for(parser);
    file->field_count = (u16)(declared + (u32)__builtin_popcountll(injected));
    file->fields = realm_allocate(parser->request->realm, file->field_count * sizeof(Field));
    Field *field = file->fields;
    while (field < file->fields + declared)
        parse_field(parser, field++);
    for (; injected; injected &= injected - 1) {
        const Injection *injection = &injections[__builtin_ctzll(injected)];
        *field++ = (Field){.name = symbol_of(injection->name),
                           .descriptor = symbol_of(injection->descriptor),
                           .access = ACC_PRIVATE,
                           .type = (u8)type_of_letter(injection->descriptor[0]),
                           .injected = true};
    }
    file->field_index = index_members(parser, fields_of(file), "field");
}

/* JVMS 2.9.3. */
static Polymorphic polymorphic_kind(const ClassFile *file, const Method *method)
{
    static const char names[][16] = {
        [POLYMORPHIC_INVOKE_BASIC] = "invokeBasic",          [POLYMORPHIC_LINK_TO_STATIC] = "linkToStatic",
        [POLYMORPHIC_LINK_TO_SPECIAL] = "linkToSpecial",     [POLYMORPHIC_LINK_TO_VIRTUAL] = "linkToVirtual",
        [POLYMORPHIC_LINK_TO_INTERFACE] = "linkToInterface", [POLYMORPHIC_LINK_TO_NATIVE] = "linkToNative"};
    const Symbol *holder = pool_name(file, file->this_index);
    if (!is_named(KNOWN_MethodHandle, holder) && !is_named(KNOWN_VarHandle, holder))
        return POLYMORPHIC_NONE;
    for (Polymorphic kind = POLYMORPHIC_INVOKE_BASIC; kind < COUNT_OF(names); kind++)
        if (strcmp(method->name->text, names[kind]) == 0)
            return kind;
    return POLYMORPHIC_GENERIC;
}

static u32 method_access(Parser *parser, u32 access, Bytes name)
{
    if (!BYTES_ARE(name, "<clinit>")) {
        if (parser->checking)
            check_method_access(parser, access, name);
        return access & METHOD_ACCESS;
    }
    if (!since(parser, VERSION_7))
        return ACC_STATIC;
    REQUIRE(access & ACC_STATIC, "Method <clinit> is not static");
    return access & (ACC_STATIC | (since(parser, VERSION_17) ? 0 : ACC_STRICT));
}

static void parse_method(Parser *parser, Method *method)
{
    ClassFile *file = method->file = parser->file;
    const u8 *header = take(parser, 6);
    u32 name_index = read_u16(header + 2), descriptor_index = read_u16(header + 4);
    REQUIRE(has_tag(parser, name_index, POOL_UTF8), "Illegal constant pool index %u for method name",
            name_index);
    Bytes name = pool_bytes(file, name_index);
    if (parser->checking)
        check_method_name(parser, name);
    REQUIRE(has_tag(parser, descriptor_index, POOL_UTF8),
            "Illegal constant pool index %u for method signature", descriptor_index);
    method->access = (u16)method_access(parser, read_u16(header), name);
    if (file->access & ACC_INTERFACE && BYTES_ARE(name, "<init>"))
        parse_fail(parser, "Interface cannot have a method named <init>, class file %s", parser->name);
    method->name = pool_utf8(file, name_index);
    method->descriptor = pool_utf8(file, descriptor_index);

    u32 slots = !(method->access & ACC_STATIC);
    if (parser->checking) {
        Bytes descriptor = pool_bytes(file, descriptor_index);
        bool is_void = descriptor.length > 0 && descriptor.start[descriptor.length - 1] == 'V';
        if ((starts_with(name, '<') && !is_void) ||
            (BYTES_ARE(name, "<clinit>") && since(parser, VERSION_7) && !BYTES_ARE(descriptor, "()V")))
            fail_descriptor(parser, "Method", name, descriptor);
        slots += check_method_descriptor(parser, name, descriptor);
    } else {
        slots += descriptor_parameter_slots(method->descriptor);
    }
    REQUIRE(slots <= MAX_PARAMETER_SLOTS, "Too many arguments in method signature");
    method->argument_slots = (u8)slots;
    method->result = (u8)type_of_letter(*descriptor_result(method->descriptor));
    method->hidden = parser->request->hidden;
    if ((method->access & (ACC_NATIVE | ACC_VARARGS)) == (ACC_NATIVE | ACC_VARARGS) && file->privileged)
        method->polymorphic = (u8)polymorphic_kind(file, method);
    method->attributes = parse_method_attributes(parser, method);
}

static void parse_methods(Parser *parser)
{
    ClassFile *file = parser->file;
    file->method_count = (u16)take_member_count(parser);
    prefetch_member_symbols(parser, file->method_count);
    file->methods = realm_allocate(parser->request->realm, file->method_count * sizeof(Method));
    for (u32 number = 0; number < file->method_count; number++)
        parse_method(parser, &file->methods[number]);
    file->method_index = index_members(parser, methods_of(file), "method");
}

static void parse_class(Parser *parser)
{
    ClassFile *file = parser->file;
    parse_version(parser);
    parse_pool(parser);
    parse_identity(parser);
    parse_interfaces(parser);
    parse_fields(parser);
    parse_methods(parser);
    file->attributes = parse_class_attributes(parser);
    REQUIRE(file->bootstrap_offsets || parser->bootstraps_needed == 0, "Missing BootstrapMethods attribute");
    if (parser->next != parser->end)
        parse_fail(parser, "Extra bytes at the end of class file %s", parser->name);
    if (file->super_index == 0)
        REQUIRE(file->interface_count == 0, "java.lang.Object cannot implement an interface");
    else if (file->access & ACC_INTERFACE)
        REQUIRE(pool_name(file, file->super_index) == SYMBOL("java/lang/Object"),
                "Interfaces must have java.lang.Object as superclass");
}

/* Apart from its caller, so that the long jump leaves no variable of theirs undefined. */
static NOINLINE bool try_parse(Parser *parser)
{
    if (_setjmp(parser->failure))
        return false;
    parse_class(parser);
    return true;
}

ClassFile *class_file_parse(const ParseRequest *request, ParseError *error)
{
    ClassFile *file = realm_allocate(request->realm, sizeof(ClassFile));
    file->bytes = request->bytes.start;
    file->length = request->bytes.length;
    file->privileged = request->privileged;
    *error = (ParseError){0};
    Parser parser = {.next = file->bytes,
                     .end = file->bytes + file->length,
                     .file = file,
                     .request = request,
                     .checking = !request->trusted,
                     .name = request->name ? request->name : "<Unknown>",
                     .error = error};
    bool parsed = try_parse(&parser);
    free(parser.scratch);
    return parsed ? file : NULL;
}
