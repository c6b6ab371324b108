#include "link/shortcuts/class_writer.h"

#include "classfile/attributes.h"
#include "link/boxing.h"
#include "link/loader.h"
#include "link/members.h"
#include "link/nest.h"

#include <stdio.h>

/* The constant pool */

static u16 find_preset(ClassWriter *writer, const void *target, const Class *named)
{
    VECTOR_FOR_EACH (preset, &writer->presets) {
        if (preset->target == target && preset->named == named)
            return preset->index;
    }
    return 0;
}

static u16 add_preset(ClassWriter *writer, const void *target, const Class *named, u16 index)
{
    vector_push(&writer->presets, (Preset){index, target, named});
    return index;
}

/* An entry that holds one index, or two. */
static u16 add_entry(ClassWriter *writer, PoolTag tag, u16 first, u16 second)
{
    put_u8(&writer->pool, tag);
    put_u16(&writer->pool, first);
    if (second)
        put_u16(&writer->pool, second);
    return writer->pool_count++;
}

static u16 utf8_index(ClassWriter *writer, const Symbol *text)
{
    u16 index = find_preset(writer, text, NULL);
    if (index)
        return index;
    index = add_entry(writer, POOL_UTF8, (u16)text->length, 0);
    put_bytes(&writer->pool, text->text, text->length);
    return add_preset(writer, text, NULL, index);
}

static u16 class_index(ClassWriter *writer, const Class *cls)
{
    u16 index = find_preset(writer, cls, NULL);
    return index ? index
                 : add_preset(writer, cls, NULL,
                              add_entry(writer, POOL_CLASS, utf8_index(writer, cls->name), 0));
}

static u16 add_member(ClassWriter *writer, PoolTag tag, u16 cls, const Symbol *name, const Symbol *descriptor)
{
    u16 name_index = utf8_index(writer, name), descriptor_index = utf8_index(writer, descriptor);
    return add_entry(writer, tag, cls, add_entry(writer, POOL_NAME_AND_TYPE, name_index, descriptor_index));
}

static u16 member_index(ClassWriter *writer, PoolTag tag, const Class *named, const void *member,
                        const Symbol *name, const Symbol *descriptor)
{
    u16 index = find_preset(writer, member, named);
    return index ? index
                 : add_preset(writer, member, named,
                              add_member(writer, tag, class_index(writer, named), name, descriptor));
}

/* The class and its members */

static void mark_presets(const SymbolHolder *holder)
{
    const ClassWriter *writer = (const ClassWriter *)holder;
    symbols_mark(writer->presets.items, writer->presets.count * sizeof(Preset));
}

void writer_begin(ClassWriter *writer, Thread *self, Class *host, const char *suffix)
{
    char *name = format_string("%s$$%s", host->name->text, suffix);
    *writer = (ClassWriter){.holder = {.mark = mark_presets},
                            .self = self,
                            .host = host,
                            .name = symbol_of(name),
                            .super = known_classes[KNOWN_Object],
                            .pool_count = 1};
    free(name);
    symbol_holder_add(&writer->holder);
    writer->this_index = add_entry(writer, POOL_CLASS, utf8_index(writer, writer->name), 0);
}

static void put_member(ClassWriter *writer, ByteVector *out, u16 access, Symbol *name, Symbol *descriptor,
                       u16 attribute_count)
{
    put_u16(out, access);
    put_u16(out, utf8_index(writer, name));
    put_u16(out, utf8_index(writer, descriptor));
    put_u16(out, attribute_count);
}

u16 writer_add_field(ClassWriter *writer, u16 access, Symbol *name, Symbol *descriptor)
{
    writer->field_count++;
    put_member(writer, &writer->fields, access, name, descriptor, 0);
    return add_member(writer, POOL_FIELD, writer->this_index, name, descriptor);
}

/* The fixed part of a Code attribute, after its name. */
enum { CODE_SIZE = 0, CODE_MAX_STACK = 4, CODE_MAX_LOCALS = 6, CODE_LENGTH = 8, CODE_START = 12 };

void writer_begin_method(ClassWriter *writer, u16 access, Symbol *name, Symbol *descriptor)
{
    writer->method_count++;
    put_member(writer, &writer->methods, access, name, descriptor, 1);
    put_u16(&writer->methods, utf8_index(writer, SYMBOL("Code")));
    writer->code_attribute = writer->methods.count;
    put_bytes(&writer->methods, (u8[CODE_START]){0}, CODE_START);
}

void writer_end_method(ClassWriter *writer, u32 max_stack, u32 max_locals)
{
    ByteVector *out = &writer->methods;
    u32 start = writer->code_attribute;
    patch_u16(out, start + CODE_MAX_STACK, max_stack);
    patch_u16(out, start + CODE_MAX_LOCALS, max_locals);
    patch_u32(out, start + CODE_LENGTH, out->count - (start + CODE_START));
    put_u16(out, 0); /* handlers */
    put_u16(out, 0); /* attributes */
    patch_u32(out, start + CODE_SIZE, out->count - (start + CODE_MAX_STACK));
}

static ByteVector assemble(ClassWriter *writer, Class *const *interfaces, u32 interface_count)
{
    u16 super_index = class_index(writer, writer->super);
    for (u32 i = 0; i < interface_count; i++)
        class_index(writer, interfaces[i]);
    ByteVector out = {0};
    put_bytes(&out, (u8[]){0xCA, 0xFE, 0xBA, 0xBE, 0, 0, 0, VERSION_NEWEST}, 8);
    put_u16(&out, writer->pool_count);
    put_bytes(&out, writer->pool.items, writer->pool.count);
    put_u16(&out, ACC_SUPER | ACC_FINAL | ACC_SYNTHETIC);
    put_u16(&out, writer->this_index);
    put_u16(&out, super_index);
    put_u16(&out, interface_count);
    for (u32 i = 0; i < interface_count; i++)
        put_u16(&out, class_index(writer, interfaces[i]));
    put_u16(&out, writer->field_count);
    put_bytes(&out, writer->fields.items, writer->fields.count);
    put_u16(&out, writer->method_count);
    put_bytes(&out, writer->methods.items, writer->methods.count);
    put_u16(&out, 0); /* attributes */
    return out;
}

/* Other text comes from class files, and the authors bound their code. */
static bool fits(const ClassWriter *writer)
{
    return writer->name->length <= UINT16_MAX;
}

Class *writer_define(ClassWriter *writer, Class *const *interfaces, u32 interface_count)
{
    Thread *self = writer->self;
    ByteVector bytes = assemble(writer, interfaces, interface_count);
    Definition definition = {
        .loader = writer->host->loader,
        .name = writer->name,
        .bytes = {bytes.items, bytes.count},
        .source = writer->host->name->text,
        .protection_domain = get_object(class_mirror(writer->host), offsets.Class_protectionDomain),
        .hidden = true,
        .strong = !writer->subject,
        .class_data = writer->subject ? class_mirror(writer->subject) : NULL,
        .generated = true,
        .nest_host = has_exception(self) ? NULL : class_nest_host(self, writer->host),
    };
    Class *cls = definition.nest_host && fits(writer) ? class_define(self, &definition) : NULL;
    for (u32 i = 0; cls && i < writer->presets.count; i++)
        store_release(&cls->file->resolved[writer->presets.items[i].index],
                      low_pointer(writer->presets.items[i].target));
    vector_free(&bytes);
    writer_abandon(writer);
    return cls;
}

void writer_abandon(ClassWriter *writer)
{
    symbol_holder_remove(&writer->holder);
    vector_free(&writer->pool);
    vector_free(&writer->fields);
    vector_free(&writer->methods);
    vector_free(&writer->presets);
}

/* Instructions */

void emit(ClassWriter *writer, Opcode opcode)
{
    put_u8(&writer->methods, opcode);
}

void emit_indexed(ClassWriter *writer, Opcode opcode, u16 index)
{
    emit(writer, opcode);
    put_u16(&writer->methods, index);
}

void emit_int(ClassWriter *writer, i16 value)
{
    emit_indexed(writer, BC_SIPUSH, (u16)value);
}

void emit_string(ClassWriter *writer, Symbol *text)
{
    emit_indexed(writer, BC_LDC_W, add_entry(writer, POOL_STRING, utf8_index(writer, text), 0));
}

/* The instructions for int, long, float, double and references follow one another. */
static Opcode typed(Opcode for_int, BasicType type)
{
    static const u8 distance[TYPE_COUNT] = {
        [TYPE_LONG] = 1, [TYPE_FLOAT] = 2, [TYPE_DOUBLE] = 3, [TYPE_OBJECT] = 4, [TYPE_VOID] = 5};
    return for_int + distance[type];
}

static void emit_local(ClassWriter *writer, Opcode opcode, u32 slot)
{
    VM_ASSERT(slot <= UINT8_MAX, "local %u needs a wide instruction", slot);
    emit(writer, opcode);
    put_u8(&writer->methods, slot);
}

void emit_typed_load(ClassWriter *writer, BasicType type, u32 slot)
{
    emit_local(writer, typed(BC_ILOAD, type), slot);
}

void emit_typed_store(ClassWriter *writer, BasicType type, u32 slot)
{
    emit_local(writer, typed(BC_ISTORE, type), slot);
}

void emit_typed_return(ClassWriter *writer, BasicType type)
{
    emit(writer, typed(BC_IRETURN, type));
}

u32 emit_branch(ClassWriter *writer, Opcode opcode)
{
    u32 branch = writer->methods.count;
    emit_indexed(writer, opcode, 0);
    return branch;
}

void emit_target(ClassWriter *writer, u32 branch)
{
    patch_u16(&writer->methods, branch + 1, writer->methods.count - branch);
}

void emit_class(ClassWriter *writer, Opcode opcode, const Class *cls)
{
    emit_indexed(writer, opcode, class_index(writer, cls));
}

void emit_get_field(ClassWriter *writer, const Field *field)
{
    emit_indexed(writer, BC_GETFIELD,
                 member_index(writer, POOL_FIELD, field->holder, field, field->name, field->descriptor));
}

void emit_call(ClassWriter *writer, const Class *named, const Method *method)
{
    bool interface = class_is_interface(named);
    Opcode opcode = method->access & ACC_STATIC     ? BC_INVOKESTATIC
                    : method_is_constructor(method) ? BC_INVOKESPECIAL
                    : interface                     ? BC_INVOKEINTERFACE
                                                    : BC_INVOKEVIRTUAL;
    emit_indexed(writer, opcode,
                 member_index(writer, interface ? POOL_INTERFACE_METHOD : POOL_METHOD, named, method,
                              method->name, method->descriptor));
    if (opcode == BC_INVOKEINTERFACE)
        put_u16(&writer->methods, (u32)method->argument_slots << 8);
}

void emit_known_call(ClassWriter *writer, KnownClass holder, const char *name, const char *descriptor)
{
    Class *cls = has_exception(writer->self) ? NULL : known_class(writer->self, holder);
    if (!cls)
        return;
    const Method *method = find_method(cls, symbol_of(name), symbol_of(descriptor));
    VM_CHECK(method, "the class library lacks %s.%s%s", cls->name->text, name, descriptor);
    emit_call(writer, cls, method);
}

void emit_box(ClassWriter *writer, BasicType type)
{
    const Class *wrapper =
        has_exception(writer->self) ? NULL : known_class(writer->self, wrapper_class(type));
    if (!wrapper)
        return;
    char descriptor[32];
    snprintf(descriptor, sizeof descriptor, "(%c)L%s;", type_facts[type].letter, wrapper->name->text);
    emit_known_call(writer, wrapper_class(type), "valueOf", descriptor);
}

void emit_unbox(ClassWriter *writer, KnownClass holder, BasicType type)
{
    char name[16], descriptor[] = {'(', ')', type_facts[type].letter, 0};
    snprintf(name, sizeof name, "%sValue", type_facts[type].keyword);
    emit_known_call(writer, holder, name, descriptor);
}

void emit_own_constructor_call(ClassWriter *writer, Symbol *descriptor)
{
    emit_indexed(writer, BC_INVOKESPECIAL,
                 add_member(writer, POOL_METHOD, writer->this_index, SYMBOL("<init>"), descriptor));
}
