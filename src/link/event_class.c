#include "link/event_class.h"

#include "base/byte_vector.h"
#include "classfile/bytecodes.h"
#include "link/define.h"

enum { POOL_COUNT_OFFSET = 8, MEMBER_HEADER_SIZE = 6, CODE_OVERHEAD = 12 };

typedef struct Member {
    char name[20], descriptor[20];
    u16 access;
} Member;

static const Member added_fields[] = {
    {"eventConfiguration", "Ljava/lang/Object;", ACC_PRIVATE | ACC_STATIC},
    {"startTime", "J", ACC_PRIVATE | ACC_TRANSIENT},
    {"duration", "J", ACC_PRIVATE | ACC_TRANSIENT},
};
static const Member added_methods[] = {
    {"begin", "()V", ACC_PUBLIC},     {"end", "()V", ACC_PUBLIC},          {"commit", "()V", ACC_PUBLIC},
    {"isEnabled", "()Z", ACC_PUBLIC}, {"shouldCommit", "()Z", ACC_PUBLIC},
};
enum { ADDED_CONSTANTS = 1 + 2 * (COUNT_OF(added_fields) + COUNT_OF(added_methods)) };

static bool is_among(const Member *members, u32 count, const Symbol *name, const Symbol *descriptor)
{
    for (const Member *member = members; member < members + count; member++)
        if (!strcmp(member->name, name->text) && !strcmp(member->descriptor, descriptor->text))
            return true;
    return false;
}

/* Whether it declares one of the added methods, but for those with any of the `ignored` flags. */
static bool declares_method(const ClassFile *file, u16 ignored)
{
    for (const Method *method = file->methods; method < file->methods + file->method_count; method++)
        if (!(method->access & ignored) &&
            is_among(added_methods, COUNT_OF(added_methods), method->name, method->descriptor))
            return true;
    return false;
}

static bool can_complete(const ClassFile *file, const Class *super)
{
    u32 largest_count = MAX(file->pool_count, MAX(file->field_count, file->method_count));
    if (file->access & ACC_ABSTRACT || largest_count + ADDED_CONSTANTS > UINT16_MAX ||
        declares_method(file, 0))
        return false;
    for (const Field *field = file->fields; field < file->fields + file->field_count; field++)
        if (is_among(added_fields, COUNT_OF(added_fields), field->name, field->descriptor))
            return false;
    for (; super->loader != boot_loader; super = super->super)
        if (declares_method(super->file, ACC_SYNTHETIC))
            return false;
    return true;
}

/* The offset past a count of fields or methods, and past those. */
static u32 skip_members(const ClassFile *file, u32 at)
{
    u32 count = read_u16(file->bytes + at);
    for (at += 2; count--;) {
        u32 attributes = read_u16(file->bytes + at + MEMBER_HEADER_SIZE);
        for (at += MEMBER_HEADER_SIZE + 2; attributes--;)
            at += 6 + read_u32(file->bytes + at + 2);
    }
    return at;
}

static void put_utf8(ByteVector *out, const char *text)
{
    put_u8(out, POOL_UTF8);
    put_u16(out, (u32)strlen(text));
    put_bytes(out, text, (u32)strlen(text));
}

static void put_names(ByteVector *out, const Member *members, u32 count)
{
    for (u32 i = 0; i < count; i++) {
        put_utf8(out, members[i].name);
        put_utf8(out, members[i].descriptor);
    }
}

/* Copies the bytes from a count up to `end`, with the count raised. */
static void copy_list(ByteVector *out, const ClassFile *file, u32 start, u32 end, u32 added)
{
    put_u16(out, read_u16(file->bytes + start) + added);
    put_bytes(out, file->bytes + start + 2, end - start - 2);
}

static void put_member(ByteVector *out, const Member *member, u32 *next_constant, u32 attribute_count)
{
    put_u16(out, member->access | ACC_SYNTHETIC);
    put_u16(out, (*next_constant)++);
    put_u16(out, (*next_constant)++);
    put_u16(out, attribute_count);
}

static void put_empty_code(ByteVector *out, u32 attribute_name, bool returns_false)
{
    u32 length = 1 + returns_false;
    put_u16(out, attribute_name);
    put_u32(out, CODE_OVERHEAD + length);
    put_u16(out, returns_false); /* max_stack */
    put_u16(out, 1);             /* max_locals */
    put_u32(out, length);
    put_bytes(out, returns_false ? (const u8[]){BC_ICONST_0, BC_IRETURN} : (const u8[]){BC_RETURN}, length);
    put_u32(out, 0); /* no handlers and no attributes */
}

/* New constants and members go last in their lists, so no index changes. */
static ByteVector completed_bytes(const ClassFile *file)
{
    u32 pool_end = file->interfaces - 8; /* flags, this class, superclass and a count lie between */
    u32 fields = file->interfaces + 2u * file->interface_count;
    u32 methods = skip_members(file, fields), methods_end = skip_members(file, methods);
    u32 code_name = file->pool_count, next_constant = code_name + 1;

    ByteVector out = {0};
    put_bytes(&out, file->bytes, POOL_COUNT_OFFSET);
    copy_list(&out, file, POOL_COUNT_OFFSET, pool_end, ADDED_CONSTANTS);
    put_utf8(&out, "Code");
    put_names(&out, added_fields, COUNT_OF(added_fields));
    put_names(&out, added_methods, COUNT_OF(added_methods));
    put_bytes(&out, file->bytes + pool_end, fields - pool_end);
    copy_list(&out, file, fields, methods, COUNT_OF(added_fields));
    for (u32 i = 0; i < COUNT_OF(added_fields); i++)
        put_member(&out, &added_fields[i], &next_constant, 0);
    copy_list(&out, file, methods, methods_end, COUNT_OF(added_methods));
    for (u32 i = 0; i < COUNT_OF(added_methods); i++) {
        put_member(&out, &added_methods[i], &next_constant, 1);
        put_empty_code(&out, code_name, !strcmp(added_methods[i].descriptor, "()Z"));
    }
    put_bytes(&out, file->bytes + methods_end, file->length - methods_end);
    return out;
}

ClassFile *event_class_complete(Thread *self, const Definition *definition, Realm *realm, ClassFile *file,
                                const Class *super)
{
    /* Its methods are final so that only the VM overrides them. */
    if (definition->loader == boot_loader && pool_name(file, file->this_index) == SYMBOL("jdk/jfr/Event"))
        for (u32 i = 0; i < file->method_count; i++)
            file->methods[i].access &= ~ACC_FINAL;
    if (!can_complete(file, super))
        return file;
    ByteVector bytes = completed_bytes(file);
    Definition completed = *definition;
    completed.bytes = (Bytes){bytes.items, bytes.count};
    if (completed.in_place) /* so they must last */
        completed.bytes.start = memcpy(realm_allocate(realm, bytes.count), bytes.items, bytes.count);
    file = define_parse(self, &completed, realm);
    vector_free(&bytes);
    return file;
}

Field *event_class_configuration(const Class *cls)
{
    if (!load_relaxed(&cls->event_state))
        return NULL;
    Field *field = class_declared_field(cls, SYMBOL("eventConfiguration"), SYMBOL("Ljava/lang/Object;"));
    return field && field->access == (added_fields[0].access | ACC_SYNTHETIC) ? field : NULL;
}
