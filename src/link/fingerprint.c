#include "link/fingerprint.h"

#include "base/vector.h"
#include "classfile/bytecodes.h"

#include <string.h>

typedef struct Hasher {
    const ClassFile *file;
    u64 hash;
    VECTOR(const Method *) methods; /* in the order in which they were first mentioned */
} Hasher;

/* Dynamic constants may refer to each other in a cycle. */
enum { MAX_POOL_DEPTH = 16 };

static void add(Hasher *hasher, u64 value)
{
    u64 mixed = (hasher->hash ^ value) * 0x9E3779B97F4A7C15;
    hasher->hash = mixed ^ mixed >> 29;
}

static void add_bytes(Hasher *hasher, Bytes bytes)
{
    add(hasher, bytes.length);
    for (u32 at = 0; at < bytes.length; at++)
        add(hasher, bytes.start[at]);
}

static bool has_text(const Symbol *symbol, Bytes text)
{
    return symbol->length == text.length && !memcmp(symbol->text, text.start, text.length);
}

/* NULL unless the entry names a method that this file has bytecode for. */
static const Method *own_method(const ClassFile *file, u32 index)
{
    if (pool_member_class_index(file, index) != file->this_index)
        return NULL;
    Bytes name = pool_bytes(file, pool_member_name_index(file, index));
    Bytes descriptor = pool_bytes(file, pool_member_descriptor_index(file, index));
    for (const Method *method = file->methods; method < file->methods + file->method_count; method++)
        if (method->code_attribute && has_text(method->name, name) &&
            has_text(method->descriptor, descriptor))
            return method;
    return NULL;
}

/* By number, since the name of a lambda's body depends on the rest of its class. */
static void add_own_method(Hasher *hasher, const Method *method)
{
    u32 number = 0;
    while (number < hasher->methods.count && hasher->methods.items[number] != method)
        number++;
    if (number == hasher->methods.count)
        vector_push(&hasher->methods, method);
    add(hasher, number);
}

static void add_entry(Hasher *hasher, u32 index, u32 depth);

static void add_entries(Hasher *hasher, const u8 *indices, u32 count, u32 depth)
{
    for (u32 i = 0; i < count && depth < MAX_POOL_DEPTH; i++)
        add_entry(hasher, read_u16(indices + 2 * (size_t)i), depth + 1);
}

static void add_entry(Hasher *hasher, u32 index, u32 depth)
{
    const ClassFile *file = hasher->file;
    PoolTag tag = pool_tag(file, index);
    add(hasher, tag);
    if (tag == POOL_INVALID)
        return;
    const u8 *entry = pool_entry(file, index);
    const Method *own = tag == POOL_METHOD || tag == POOL_INTERFACE_METHOD ? own_method(file, index) : NULL;
    switch (tag) {
    case POOL_UTF8: add_bytes(hasher, pool_bytes(file, index)); break;
    case POOL_INTEGER ... POOL_DOUBLE: add(hasher, pool_number_bits(file, index)); break;
    case POOL_FIELD ... POOL_NAME_AND_TYPE:
        if (own)
            add_own_method(hasher, own);
        else
            add_entries(hasher, entry, 2, depth);
        break;
    case POOL_METHOD_HANDLE:
        add(hasher, entry[0]);
        add_entries(hasher, entry + 1, 1, depth);
        break;
    case POOL_DYNAMIC:
    case POOL_INVOKE_DYNAMIC: {
        const u8 *bootstrap = file->bytes + file->bootstrap_offsets[read_u16(entry)];
        add_entries(hasher, bootstrap, 1, depth);
        add_entries(hasher, bootstrap + 4, read_u16(bootstrap + 2), depth);
        add_entries(hasher, entry + 2, 1, depth);
        break;
    }
    default: add_entries(hasher, entry, 1, depth);
    }
}

/* `numbers` gives each bci the number of its instruction. */
static void add_instruction(Hasher *hasher, const Bytecode *code, u32 bci, const u32 *numbers)
{
    const u8 *at = code->start + bci;
    Opcode opcode = *at;
    u32 length = bytecode_length(code, bci);
    add(hasher, opcode == BC_LDC_W ? BC_LDC : opcode == BC_GOTO_W ? BC_GOTO : opcode);
    if (opcode == BC_LDC) {
        add_entry(hasher, at[1], 0);
    } else if (bytecode_has_pool_index(opcode)) {
        add_entry(hasher, read_u16(at + 1), 0);
        add_bytes(hasher, (Bytes){at + 3, length - 3});
    } else if ((opcode >= BC_IFEQ && opcode <= BC_JSR) || opcode == BC_IFNULL || opcode == BC_IFNONNULL) {
        add(hasher, numbers[bci + (u32)(i16)read_u16(at + 1)]);
    } else if (opcode == BC_GOTO_W) {
        add(hasher, numbers[bci + read_u32(at + 1)]);
    } else if (opcode == BC_TABLESWITCH || opcode == BC_LOOKUPSWITCH) {
        SwitchBytes cases = switch_bytes(code, bci);
        for (u32 i = 0; i <= cases.count; i++) {
            add(hasher, i < cases.count ? (u32)switch_bytes_key(&cases, i) : 0);
            add(hasher, numbers[bci + (u32)switch_bytes_offset(&cases, i)]);
        }
    } else {
        add_bytes(hasher, (Bytes){at + 1, length - 1});
    }
}

static void add_body(Hasher *hasher, const Method *method)
{
    Bytecode code = bytecode_at(hasher->file, method->code_attribute);
    AUTO_FREE u32 *numbers = allocate((code.length + 1) * sizeof(u32));
    u32 count = 0;
    for (u32 bci = 0; bci < code.length; bci += bytecode_length(&code, bci))
        numbers[bci] = count++;
    numbers[code.length] = count;

    add(hasher, method->access & (ACC_STATIC | ACC_SYNCHRONIZED));
    add_bytes(hasher, (Bytes){(const u8 *)method->descriptor->text, method->descriptor->length});
    for (u32 bci = 0; bci < code.length; bci += bytecode_length(&code, bci))
        add_instruction(hasher, &code, bci, numbers);
    for (u32 i = 0; i < code.handler_count; i++) {
        HandlerBytes handler = handler_bytes(&code, i);
        add(hasher, (u64)numbers[handler.start] << 32 | numbers[handler.end] << 16 | numbers[handler.target]);
        add_entry(hasher, handler.class_index, 0);
    }
}

u64 method_fingerprint(const ClassFile *file, const Method *method)
{
    Hasher hasher = {.file = file};
    add_own_method(&hasher, method);
    for (u32 number = 0; number < hasher.methods.count; number++)
        add_body(&hasher, hasher.methods.items[number]);
    vector_free(&hasher.methods);
    return hasher.hash;
}
