#include "link/finals.h"

#include "classfile/attributes.h"
#include "classfile/bytecodes.h"
#include "classfile/class.h"

enum { NOT_SEARCHED, NONE_REASSIGNED, SOME_REASSIGNED };

/* The class that the entry names is not looked at, since a subclass would do as well. */
static bool may_be_own_final(const ClassFile *file, u32 index)
{
    if (pool_tag(file, index) != POOL_FIELD)
        return false;
    const Field *field = class_declared_field(file->holder, pool_member_name(file, index),
                                              pool_member_descriptor(file, index));
    return field && field->access & ACC_FINAL;
}

static bool reassigns(const ClassFile *file, const Method *method)
{
    Bytecode code = bytecode_at(file, method->code_attribute);
    for (u32 bci = 0, length; bci < code.length && (length = bytecode_length(&code, bci)); bci += length) {
        Opcode opcode = code.start[bci];
        bool is_stray = (opcode == BC_PUTSTATIC && method->name != SYMBOL("<clinit>")) ||
                        (opcode == BC_PUTFIELD && method->name != SYMBOL("<init>"));
        if (is_stray && may_be_own_final(file, read_u16(code.start + bci + 1)))
            return true;
    }
    return false;
}

bool finals_are_reassigned(ClassFile *file)
{
    if (file->major_version >= VERSION_9)
        return false;
    if (load_relaxed(&file->final_writes) == NOT_SEARCHED) {
        bool found = false;
        for (const Method *method = file->methods; !found && method < file->methods + file->method_count;
             method++)
            found = method->code_attribute && reassigns(file, method);
        store_relaxed(&file->final_writes, found ? SOME_REASSIGNED : NONE_REASSIGNED);
    }
    return load_relaxed(&file->final_writes) == SOME_REASSIGNED;
}
