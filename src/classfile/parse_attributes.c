/* parse_attributes.c: the attributes of a class, its members and their code (JVMS 4.7). Whoever finds one
 * later may trust its length and the pool indices that are checked here. Annotations and stack maps are left
 * to their readers. */
#include "base/map.h"
#include "classfile/parsing.h"

/* What a list of attributes describes, and what has been found in it so far. */
typedef struct Owner {
    Place place;
    u32 seen; /* one bit for each AttributeKind */
    Field *field;
    Method *method;
    u32 code_length, max_locals;
    size_t variable_count; /* in both kinds of table */
} Owner;

_Static_assert(ATTRIBUTE_UNKNOWN < 32, "attribute kinds fit a word");

static u32 parse_attributes(Parser *parser, Owner *owner);

static bool has_seen(const Owner *owner, AttributeKind kind)
{
    return owner->seen >> kind & 1;
}

static const char *place_name(Place place)
{
    switch (place) {
    case ON_FIELD: return "field";
    case ON_METHOD: return "method";
    case ON_CODE: return "code";
    case ON_COMPONENT: return "Record component";
    default: return "classfile";
    }
}

static const char *bad_name_message(Place place)
{
    switch (place) {
    case ON_FIELD: return "Invalid field attribute index %u";
    case ON_METHOD: return "Invalid method attribute name index %u";
    case ON_CODE: return "Invalid code attribute name index %u";
    case ON_COMPONENT: return "Invalid Record attribute name index %u";
    default: return "Attribute name has bad constant pool index %u";
    }
}

static _Noreturn void fail_repeated(Parser *parser, Place place, AttributeKind kind)
{
    REQUIRE(kind != ATTRIBUTE_ConstantValue, "Duplicate ConstantValue attribute");
    bool names_place = place != ON_CLASS && attribute_facts[kind].since == VERSION_5;
    parse_fail_in_file(parser, "Multiple %s attributes%s%s", attribute_facts[kind].name,
                       names_place ? " for " : "", names_place ? place_name(place) : "");
}

/* `role` names the index in the message. */
static u32 take_index(Parser *parser, PoolTag tag, bool optional, const char *role)
{
    u32 index = take_u16(parser);
    REQUIRE((optional && index == 0) || has_tag(parser, index, tag), "%s %u has bad constant type", role,
            index);
    return index;
}

static void check_length(Parser *parser, AttributeKind kind, u32 length, size_t expected)
{
    REQUIRE(length == expected, "Wrong %s attribute length", attribute_facts[kind].name);
}

static void parse_signature(Parser *parser, Place place, u32 length)
{
    REQUIRE(length == 2,
            place == ON_CLASS    ? "Wrong Signature attribute length %u"
            : place == ON_FIELD  ? "Wrong size %u for field's Signature attribute"
            : place == ON_METHOD ? "Invalid Signature attribute length %u"
                                 : "Invalid Signature attribute length %u in Record component",
            length);
    u32 index = take_u16(parser);
    REQUIRE(has_tag(parser, index, POOL_UTF8),
            place == ON_CLASS ? "Invalid constant pool index %u in Signature attribute"
                              : "Invalid Signature attribute at constant pool index %u",
            index);
}

static void parse_source_file(Parser *parser, u32 length)
{
    check_length(parser, ATTRIBUTE_SourceFile, length, 2);
    u32 index = take_u16(parser);
    REQUIRE(has_tag(parser, index, POOL_UTF8), "Invalid SourceFile attribute at constant pool index %u",
            index);
}

static void parse_constant_value(Parser *parser, const Field *field, u32 length)
{
    REQUIRE(length == 2, "Invalid ConstantValue field attribute length %u", length);
    u32 index = take_u16(parser);
    REQUIRE(index > 0 && index < parser->file->pool_count,
            "Bad initial value index %u in ConstantValue attribute", index);
    PoolTag tag = pool_tag(parser->file, index);
    if (field->type == TYPE_OBJECT) {
        REQUIRE(field->descriptor->text[0] != '[', "Unable to set initial value %u", index);
        REQUIRE(tag == POOL_STRING && field->descriptor == SYMBOL("Ljava/lang/String;"),
                "Bad string initial value");
        return;
    }
    PoolTag expected = field->type == TYPE_LONG     ? POOL_LONG
                       : field->type == TYPE_FLOAT  ? POOL_FLOAT
                       : field->type == TYPE_DOUBLE ? POOL_DOUBLE
                                                    : POOL_INTEGER;
    REQUIRE(tag == expected, "Inconsistent constant value type");
}

static void parse_exceptions(Parser *parser, u32 length)
{
    u32 count = take_u16(parser);
    for (const u8 *entry = take(parser, 2 * count); entry < parser->next; entry += 2)
        REQUIRE(has_tag(parser, read_u16(entry), POOL_CLASS),
                "Exception name has bad type at constant pool %u", read_u16(entry));
    REQUIRE(length == 2 + 2 * count, "Exceptions attribute has wrong length");
}

static void parse_method_parameters(Parser *parser, u32 length)
{
    u32 count = *take(parser, 1);
    if (length != 1 + 4 * count)
        parse_fail(parser, "Invalid MethodParameters method attribute length %u in class file", length);
    take(parser, 4 * count);
}

static void parse_line_numbers(Parser *parser, const Owner *code, u32 length)
{
    u32 count = take_u16(parser);
    REQUIRE(length == 2 + 4 * count, "LineNumberTable attribute has wrong length");
    for (const u8 *entry = take(parser, 4 * count); entry < parser->next; entry += 4)
        REQUIRE(read_u16(entry) < code->code_length, "Invalid pc in LineNumberTable");
}

static void parse_variables(Parser *parser, Owner *code, AttributeKind kind, u32 length)
{
    const char *table = attribute_facts[kind].name;
    u32 count = take_u16(parser);
    REQUIRE(length == 2 + LOCAL_VARIABLE_SIZE * count, "%s has wrong length", table);
    code->variable_count += count;
    for (const u8 *entry = take(parser, length - 2); entry < parser->next; entry += LOCAL_VARIABLE_SIZE) {
        u32 start = read_u16(entry), span = read_u16(entry + 2), slot = read_u16(entry + 8);
        u32 name_index = read_u16(entry + 4), type_index = read_u16(entry + 6);
        REQUIRE(start < code->code_length, "Invalid start_pc %u in %s", start, table);
        REQUIRE(start + span <= code->code_length, "Invalid length %u in %s", span, table);
        REQUIRE(has_tag(parser, name_index, POOL_UTF8), "Name index %u in %s has bad constant type",
                name_index, table);
        REQUIRE(has_tag(parser, type_index, POOL_UTF8), "Signature index %u in %s has bad constant type",
                type_index, table);
        Bytes name = pool_bytes(parser->file, name_index), type = pool_bytes(parser->file, type_index);
        check_field_name(parser, name);
        bool wide = false;
        if (kind == ATTRIBUTE_LocalVariableTable) {
            check_field_descriptor(parser, name, type);
            wide = type.start[0] == 'J' || type.start[0] == 'D';
        }
        REQUIRE(slot + wide < code->max_locals, "Invalid index %u in %s", slot, table);
    }
}

/* A variable is known by its range, name and slot. No code is 65,536 bytes long, so the complement of such a
 * key, which stands for its entry in the table of types, is not itself one. */
static u64 variable_key(const u8 *entry)
{
    return (u64)read_u32(entry) << 32 | (u64)read_u16(entry + 4) << 16 | read_u16(entry + 8);
}

/* Each variable is listed once, and has at most one generic type. */
static void check_variables_are_distinct(Parser *parser, const Owner *code, u32 attributes)
{
    KeySet variables;
    key_set_init(parser, &variables, code->variable_count);
    bool any = false;
    for (AttributeKind kind = ATTRIBUTE_LocalVariableTable;; kind = ATTRIBUTE_LocalVariableTypeTable) {
        const char *table = attribute_facts[kind].name;
        bool of_types = kind == ATTRIBUTE_LocalVariableTypeTable;
        for (AttributeWalk walk = attribute_walk(parser->file, attributes); attribute_next(&walk, table);) {
            for (u32 at = 2; at < walk.body.length; at += LOCAL_VARIABLE_SIZE) {
                u64 key = variable_key(walk.body.start + at);
                Bytes name = pool_bytes(parser->file, read_u16(walk.body.start + at + 4));
                if (of_types && !key_set_has(&variables, key))
                    parse_fail(parser, "LVTT entry for '%.*s' in class file %s does not match any LVT entry",
                               TEXT_OF(name), parser->name);
                REQUIRE(key_set_add(&variables, of_types ? ~key : key),
                        "Duplicated %s attribute entry for '%.*s'", table, TEXT_OF(name));
                any = true;
            }
        }
        if (of_types || !any || !has_seen(code, ATTRIBUTE_LocalVariableTypeTable))
            return;
    }
}

static void parse_handlers(Parser *parser, u32 code_length)
{
    for (const u8 *entry = take(parser, 8u * take_u16(parser)); entry < parser->next; entry += 8) {
        u32 start = read_u16(entry), end = read_u16(entry + 2), type = read_u16(entry + 6);
        REQUIRE(start < end && end <= code_length, "Illegal exception table range");
        REQUIRE(read_u16(entry + 4) < code_length, "Illegal exception table handler");
        REQUIRE(type == 0 || has_tag(parser, type, POOL_CLASS),
                "Catch type in exception table has bad constant type");
    }
}

static void parse_code(Parser *parser, Method *method, u32 length)
{
    REQUIRE(!(method->access & (ACC_NATIVE | ACC_ABSTRACT)), "Code attribute in native or abstract methods");
    method->code_attribute = position(parser);
    if (!parser->checking) {
        take(parser, length);
        return;
    }
    const u8 *header = take(parser, 8);
    Owner code = {.place = ON_CODE, .max_locals = read_u16(header + 2), .code_length = read_u32(header + 4)};
    REQUIRE(method->argument_slots <= code.max_locals, "Arguments can't fit into locals");
    REQUIRE(code.code_length > 0 && code.code_length <= UINT16_MAX, "Invalid method Code length %u",
            code.code_length);
    take(parser, code.code_length);
    parse_handlers(parser, code.code_length);
    u32 attributes = parse_attributes(parser, &code);
    REQUIRE(position(parser) - method->code_attribute == length, "Code segment has wrong length");
    if (code.variable_count > 1 && since(parser, VERSION_5))
        check_variables_are_distinct(parser, &code, attributes);
}

/* Whether the table lists a class twice, or nests one in itself, which would send reflection in circles. */
static bool is_tangled(const ClassFile *file, const u8 *entries, u32 count)
{
    /* Maps each name to its outer class's, until a walk outwards replaces that with its own odd stamp. */
    Map outers = {0};
    for (const u8 *entry = entries; entry < entries + 8 * count; entry += 8) {
        u32 outer = read_u16(entry + 2);
        map_put(&outers, pool_name(file, read_u16(entry)), outer ? pool_name(file, outer) : (void *)1);
    }
    bool tangled = outers.count < count;
    for (uintptr_t number = 0; number < count && !tangled; number++) {
        void *stamp = (void *)(2 * number + 3), *name = pool_name(file, read_u16(entries + 8 * number)),
             *outer;
        for (; (outer = map_get(&outers, name)) && !((uintptr_t)outer & 1); name = outer)
            map_put(&outers, name, stamp);
        tangled = outer == stamp;
    }
    map_free(&outers);
    return tangled;
}

static void parse_inner_classes(Parser *parser, u32 length)
{
    const u32 known_flags = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_SUPER |
                            ACC_INTERFACE | ACC_ABSTRACT | ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM |
                            (since(parser, VERSION_9) ? ACC_MODULE : 0);
    const u8 *start = parser->next;
    u32 count = take_u16(parser);
    KeySet entries;
    key_set_init(parser, &entries, count);
    bool distinct = true;
    for (u32 number = 0; number < count; number++) {
        u64 inner = take_index(parser, POOL_CLASS, false, "inner_class_info_index");
        u64 outer = take_index(parser, POOL_CLASS, true, "outer_class_info_index");
        REQUIRE(!outer || !starts_with(class_name_at(parser, (u32)outer), '['),
                "Outer class is an array class");
        u64 name = take_index(parser, POOL_UTF8, true, "inner_name_index");
        REQUIRE(inner != outer, "Class is both outer and inner class");
        u32 access = take_u16(parser) & known_flags;
        if (access & ACC_INTERFACE && !since(parser, VERSION_6))
            access |= ACC_ABSTRACT;
        check_class_flags(parser, access);
        distinct &= key_set_add(&entries, inner << 48 | outer << 32 | name << 16 | access);
    }
    if (is_tangled(parser->file, start + 2, count))
        parser->file->void_attributes |= 1u << ATTRIBUTE_InnerClasses;
    parser->next = start;
    take(parser, length);
    if (since(parser, VERSION_5)) {
        REQUIRE(distinct, "Duplicate entry in InnerClasses attribute");
        check_length(parser, ATTRIBUTE_InnerClasses, length, 2 + 8 * count);
    }
}

static void parse_enclosing_method(Parser *parser, u32 length)
{
    REQUIRE(length == 4, "Wrong EnclosingMethod attribute length %u", length);
    u32 holder = take_u16(parser), method = take_u16(parser);
    REQUIRE(holder != 0, "Invalid class index in EnclosingMethod attribute");
    REQUIRE(has_tag(parser, holder, POOL_CLASS),
            "Invalid or out-of-bounds class index in EnclosingMethod attribute");
    REQUIRE(method == 0 || has_tag(parser, method, POOL_NAME_AND_TYPE),
            "Invalid or out-of-bounds method index in EnclosingMethod attribute");
}

static bool is_loadable(PoolTag tag)
{
    return (tag >= POOL_INTEGER && tag <= POOL_STRING) || (tag >= POOL_METHOD_HANDLE && tag <= POOL_DYNAMIC);
}

static void parse_bootstrap_methods(Parser *parser, u32 length)
{
    size_t end = (size_t)position(parser) + length;
    REQUIRE(length >= 2, "Invalid BootstrapMethods attribute length %u", length);
    u32 count = take_u16(parser);
    REQUIRE(count >= parser->bootstraps_needed, "Short length on BootstrapMethods");
    u32 *offsets = parser->file->bootstrap_offsets =
        realm_allocate(parser->request->realm, count * sizeof(u32));
    for (u32 number = 0; number < count; number++) {
        offsets[number] = position(parser);
        take_index(parser, POOL_METHOD_HANDLE, false, "bootstrap_method_index");
        u32 arguments = take_u16(parser);
        REQUIRE(position(parser) + 2 * arguments <= end,
                "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
        for (const u8 *argument = take(parser, 2 * arguments); argument < parser->next; argument += 2)
            REQUIRE(is_loadable(pool_tag(parser->file, read_u16(argument))),
                    "argument_index %u has bad constant type", read_u16(argument));
    }
    REQUIRE(position(parser) == end, "Bad length on BootstrapMethods");
}

static void parse_class_list(Parser *parser, AttributeKind kind, u32 length, const char *role)
{
    u32 count = take_u16(parser);
    for (u32 number = 0; number < count; number++)
        take_index(parser, POOL_CLASS, false, role);
    check_length(parser, kind, length, 2 + 2 * count);
}

static void parse_record(Parser *parser, u32 length)
{
    u32 start = position(parser);
    for (u32 count = take_u16(parser); count > 0; count--) {
        u32 name = take_u16(parser), descriptor = take_u16(parser);
        REQUIRE(has_tag(parser, name, POOL_UTF8),
                "Invalid constant pool index %u for name in Record attribute", name);
        check_field_name(parser, pool_bytes(parser->file, name));
        REQUIRE(has_tag(parser, descriptor, POOL_UTF8),
                "Invalid constant pool index %u for descriptor in Record attribute", descriptor);
        check_field_descriptor(parser, pool_bytes(parser->file, name), pool_bytes(parser->file, descriptor));
        parse_attributes(parser, &(Owner){.place = ON_COMPONENT});
    }
    REQUIRE(position(parser) - start == length, "Record attribute has wrong length");
}

/* For the attributes of which nothing is recorded. */
static void check_attribute(Parser *parser, Owner *owner, AttributeKind kind, u32 length)
{
    switch (kind) {
    case ATTRIBUTE_LineNumberTable: parse_line_numbers(parser, owner, length); break;
    case ATTRIBUTE_LocalVariableTable:
    case ATTRIBUTE_LocalVariableTypeTable: parse_variables(parser, owner, kind, length); break;
    case ATTRIBUTE_Signature: parse_signature(parser, owner->place, length); break;
    case ATTRIBUTE_SourceFile: parse_source_file(parser, length); break;
    case ATTRIBUTE_Exceptions: parse_exceptions(parser, length); break;
    case ATTRIBUTE_ConstantValue: parse_constant_value(parser, owner->field, length); break;
    case ATTRIBUTE_InnerClasses: parse_inner_classes(parser, length); break;
    case ATTRIBUTE_MethodParameters: parse_method_parameters(parser, length); break;
    case ATTRIBUTE_EnclosingMethod: parse_enclosing_method(parser, length); break;
    case ATTRIBUTE_Record: parse_record(parser, length); break;
    case ATTRIBUTE_NestHost:
        check_length(parser, kind, length, 2);
        REQUIRE(!has_seen(owner, ATTRIBUTE_NestMembers), "Conflicting NestMembers and NestHost attributes");
        take_index(parser, POOL_CLASS, false, "Nest-host class_info_index");
        break;
    case ATTRIBUTE_NestMembers:
        REQUIRE(!has_seen(owner, ATTRIBUTE_NestHost), "Conflicting NestHost and NestMembers attributes");
        parse_class_list(parser, kind, length, "Nest member class_info_index");
        break;
    case ATTRIBUTE_PermittedSubclasses:
        if (parser->file->access & ACC_FINAL)
            parse_fail(parser, "PermittedSubclasses attribute in final class file %s", parser->name);
        parse_class_list(parser, kind, length, "Permitted subclass class_info_index");
        break;
    case ATTRIBUTE_Deprecated:
    case ATTRIBUTE_Synthetic:
        REQUIRE(length == 0, "Invalid %s %s attribute length %u", attribute_facts[kind].name,
                place_name(owner->place), length);
        break;
    default: take(parser, length);
    }
}

static AttributeKind meaning_of(const Parser *parser, const Owner *owner, u32 name_index)
{
    AttributeKind kind = attribute_kind(pool_bytes(parser->file, name_index));
    bool applies = attribute_facts[kind].places & owner->place && since(parser, attribute_facts[kind].since);
    if (applies && kind == ATTRIBUTE_ConstantValue)
        applies = owner->field->access & ACC_STATIC;
    return applies ? kind : ATTRIBUTE_UNKNOWN;
}

static u32 parse_attributes(Parser *parser, Owner *owner)
{
    u32 start = position(parser), count = take_u16(parser);
    for (u32 number = 0; number < count; number++) {
        const u8 *header = take(parser, 6);
        u32 name_index = read_u16(header), length = read_u32(header + 2);
        REQUIRE(has_tag(parser, name_index, POOL_UTF8), bad_name_message(owner->place), name_index);
        AttributeKind kind = meaning_of(parser, owner, name_index);
        if (has_seen(owner, kind) && kind != ATTRIBUTE_UNKNOWN && !attribute_facts[kind].repeatable)
            fail_repeated(parser, owner->place, kind);
        owner->seen |= 1u << kind;

        if (kind == ATTRIBUTE_Code)
            parse_code(parser, owner->method, length);
        else if (kind == ATTRIBUTE_BootstrapMethods)
            parse_bootstrap_methods(parser, length);
        else if (kind == ATTRIBUTE_RuntimeVisibleAnnotations &&
                 (parser->file->privileged || parser->request->may_pad) && owner->place != ON_COMPONENT)
            apply_annotations(parser->file, (Bytes){take(parser, length), length}, owner->field,
                              owner->method);
        else if (parser->checking)
            check_attribute(parser, owner, kind, length);
        else
            take(parser, length);
    }
    return count ? start : 0;
}

u32 parse_class_attributes(Parser *parser)
{
    Owner owner = {.place = ON_CLASS};
    u32 attributes = parse_attributes(parser, &owner);
    /* Shrinking tools may strip only the one, and mean the class to look like a top-level one. */
    if (!has_seen(&owner, ATTRIBUTE_InnerClasses))
        parser->file->void_attributes |= 1u << ATTRIBUTE_EnclosingMethod;
    return attributes;
}

u32 parse_field_attributes(Parser *parser, Field *field)
{
    return parse_attributes(parser, &(Owner){.place = ON_FIELD, .field = field});
}

u32 parse_method_attributes(Parser *parser, Method *method)
{
    u32 attributes = parse_attributes(parser, &(Owner){.place = ON_METHOD, .method = method});
    REQUIRE(method->code_attribute || method->access & (ACC_NATIVE | ACC_ABSTRACT),
            "Absent Code attribute in method that is not native or abstract");
    return attributes;
}
