/* quicken.c: one translation serves the interpreter, which resolves, and the compilers, which only peek.
 * They pass NULL for the thread. */
#include "interp/quicken.h"

#include "interp/frame.h"
#include "interp/probe.h"
#include "interp/switch_point.h"
#include "link/boxing.h"
#include "link/initialize.h"
#include "link/loader.h"
#include "thread/upcall.h"

typedef struct Quickening {
    Thread *self;
    Code *code;
    u32 index;
    Insn insn;
    Class *to_initialize;
} Quickening;

static void become(Quickening *quickening, Op op, const void *operand)
{
    if (operand) {
        quickening->insn.op = op;
        quickening->insn.operand = low_pointer(operand);
    }
}

static Class *class_at(const Quickening *quickening, u32 index)
{
    ClassFile *file = quickening->code->file;
    return quickening->self ? resolve_class(quickening->self, file, index) : peek_class(file, index);
}

static void quicken_field(Quickening *quickening, u32 flagged_opcode, u32 index)
{
    Opcode opcode = flagged_opcode & UINT8_MAX;
    const Code *code = quickening->code;
    Field *field = quickening->self ? resolve_field(quickening->self, code->method, code->file, index, opcode)
                                    : peek_field(code->method, code->file, index, opcode);
    if (!field)
        return;
    if (flagged_opcode & SWITCH_OPCODE) {
        quickening->insn.op = OP_NOP;
        become(quickening, OP_INVOKE_STATIC, switch_point_for_field(code->method, field));
        return;
    }
    if (field->access & ACC_STATIC)
        quickening->to_initialize = field->holder;
    if (flagged_opcode & PROBE_OPCODE) {
        const Probe *probe = probe_for_field(code->method, code->origins[quickening->index].bci, field,
                                             opcode, flagged_opcode & PROBE_BEFORE);
        quickening->insn.op = OP_NOP;
        become(quickening, OP_PROBE, probe);
        return;
    }
    static const Op ops[] = {OP_GET_STATIC, OP_PUT_STATIC, OP_GET_FIELD, OP_PUT_FIELD};
    become(quickening, ops[opcode - BC_GETSTATIC], field);
    bool plain_word = type_facts[field->type].shift == 2 && !(field->access & ACC_VOLATILE);
    quickening->insn.aux = plain_word ? FIELD_PLAIN_WORD : FIELD_ANY;
}

static void quicken_call(Quickening *quickening, Opcode opcode, u32 index)
{
    Code *code = quickening->code;
    Call call;
    if (!(quickening->self ? resolve_call(quickening->self, code->file, index, opcode, &call)
                           : peek_call(code->file, index, opcode, &call)))
        return;
    static const Op ops[] = {
        [CALL_STATIC] = OP_INVOKE_STATIC,   [CALL_DIRECT] = OP_INVOKE_DIRECT,
        [CALL_VIRTUAL] = OP_INVOKE_VIRTUAL, [CALL_INTERFACE] = OP_INVOKE_INTERFACE,
        [CALL_LINKED] = OP_INVOKE_HANDLE,   [CALL_POLYMORPHIC] = OP_INVOKE_POLYMORPHIC,
    };
    if (call.receiver_check) {
        Call *kept = realm_allocate(code->method->holder->realm, sizeof(Call));
        *kept = call;
        become(quickening, OP_INVOKE_CHECKED, kept);
    } else if (call.kind == CALL_LINKED) {
        become(quickening, OP_INVOKE_HANDLE, call.linkage);
    } else if (call.method->polymorphic == POLYMORPHIC_LINK_TO_NATIVE) {
        become(quickening, OP_INVOKE_STATIC, call.method); /* a native method like any other */
    } else if (call.method->holder == known_classes[KNOWN_Object] && call.method->name == SYMBOL("<init>")) {
        become(quickening, OP_OBJECT_INIT, call.method);
    } else {
        become(quickening, ops[call.kind], call.method);
    }
    if (call.kind == CALL_STATIC)
        quickening->to_initialize = call.method->holder;
}

/* The builtin names "method", of WeftRuntime, or "Class.method" in java.lang. */
static void quicken_java_builtin(Quickening *quickening, const char *name)
{
    const char *dot = strchr(name, '.');
    char *class_name =
        dot ? format_string("%s%.*s", strchr(name, '/') ? "" : "java/lang/", (int)(dot - name), name) : NULL;
    Symbol *holder_name = class_name ? symbol_of(class_name) : SYMBOL("java/lang/WeftRuntime");
    free(class_name);
    Class *holder = quickening->self ? class_load(quickening->self, boot_loader, holder_name)
                                     : class_find_loaded(boot_loader, holder_name);
    if (!holder)
        return;
    Symbol *method_name = symbol_of(dot ? dot + 1 : name);
    for (u32 index = 0; index < holder->file->method_count; index++) {
        Method *method = &holder->file->methods[index];
        if (method->name == method_name && method->argument_slots == quickening->insn.aux) {
            become(quickening, OP_INVOKE_STATIC, method);
            quickening->to_initialize = holder;
            return;
        }
    }
    fatal("no Java method %s for %s", name, method_external_name(quickening->code->method));
}

static Slot unbox(const Object *box)
{
    Value value;
    BasicType type = unbox_value(box, &value);
    return value_to_slot(type, value);
}

static void quicken_constant(Quickening *quickening, u32 index)
{
    Code *code = quickening->code;
    if (pool_tag(code->file, index) == POOL_CLASS) {
        Class *cls = class_at(quickening, index);
        become(quickening, OP_CONST_OBJECT, cls ? &cls->mirror : NULL);
        return;
    }
    const Ref *root = quickening->self ? resolve_constant(quickening->self, code->file, index)
                                       : peek_constant(code->file, index);
    if (!root)
        return;
    Insn *insn = &quickening->insn;
    insn->aux = code->origins[quickening->index].result;
    if (insn->aux == TYPE_OBJECT && *root) {
        become(quickening, OP_CONST_OBJECT, root);
    } else if (type_facts[insn->aux].slots == 2) {
        u64 *wide = realm_allocate(code->method->holder->realm, sizeof(u64));
        *wide = unbox(decode(*root));
        become(quickening, OP_CONST_WIDE, wide);
    } else {
        insn->op = OP_CONST;
        insn->operand = *root ? (u32)unbox(decode(*root)) : 0;
    }
}

static void quicken_class_use(Quickening *quickening, Opcode opcode, u32 index)
{
    Class *cls = class_at(quickening, index);
    if (!cls)
        return;
    Thread *self = quickening->self;
    switch (opcode) {
    case BC_CHECKCAST: become(quickening, OP_CHECKCAST, cls); break;
    case BC_INSTANCEOF: become(quickening, OP_INSTANCEOF, cls); break;
    case BC_MULTIANEWARRAY: become(quickening, OP_NEW_MULTI_ARRAY, cls); break;
    case BC_ANEWARRAY:
        become(quickening, OP_NEW_ARRAY, self ? class_array_of(self, cls) : load_acquire(&cls->array_class));
        break;
    default:
        if (!(cls->access & (ACC_ABSTRACT | ACC_INTERFACE)) && cls != known_classes[KNOWN_Class]) {
            become(quickening, OP_NEW, cls);
            quickening->to_initialize = cls;
        } else if (self) {
            throw_new(self,
                      cls == known_classes[KNOWN_Class] ? KNOWN_IllegalAccessError : KNOWN_InstantiationError,
                      "%s", class_external_name(cls));
        }
    }
}

static void quicken_call_site(Quickening *quickening, u32 index)
{
    Code *code = quickening->code;
    const u8 *site =
        bytecode_at(code->file, code->code_attribute).start + code->origins[quickening->index].bci;
    become(quickening, OP_INVOKE_DYNAMIC,
           quickening->self ? resolve_call_site(quickening->self, code->file, index, site)
                            : peek_call_site(code->file, index, site));
}

/* A static method runs only on a thread that may use its class, initialised or not. */
static bool is_always_usable(const Code *code, const Class *cls)
{
    return !cls || class_is_initialized(cls) ||
           (code->method->holder == cls && code->method->access & ACC_STATIC);
}

static void store_provisional(Code *code, u32 index, Provisional contents)
{
    Provisional *provisional = realm_allocate(code->method->holder->realm, sizeof(Provisional));
    *provisional = contents;
    Insn insn = contents.unresolved;
    insn.op = OP_PROVISIONAL;
    insn.operand = low_pointer(provisional);
    store_release(&code->insns[index].bits, insn.bits);
}

static Insn quicken(Thread *self, Code *code, u32 index)
{
    const Insn stored = insn_load(&code->insns[index]);
    const Provisional *provisional = stored.op == OP_PROVISIONAL ? insn_pointer(stored) : NULL;
    if (stored.op != OP_UNRESOLVED && !(provisional && (self || class_is_initialized(provisional->cls))))
        return stored;
    const Insn before = provisional ? provisional->unresolved : stored;
    Quickening quickening = {self, code, index, before, NULL};
    Opcode opcode = unresolved_opcode(before);
    u32 pool_index = before.operand & UINT16_MAX;
    if (before.operand == CALL_OF_JAVA_BUILTIN)
        quicken_java_builtin(&quickening, code->builtin->java);
    else if (opcode == BC_LDC)
        quicken_constant(&quickening, pool_index);
    else if (opcode <= BC_PUTFIELD || (u32)opcode & (PROBE_OPCODE | SWITCH_OPCODE))
        quicken_field(&quickening, opcode, pool_index);
    else if (opcode <= BC_INVOKEINTERFACE)
        quicken_call(&quickening, opcode, pool_index);
    else if (opcode == BC_INVOKEDYNAMIC)
        quicken_call_site(&quickening, pool_index);
    else
        quicken_class_use(&quickening, opcode, pool_index);
    if (quickening.insn.op == OP_UNRESOLVED)
        return before;

    Class *cls = quickening.to_initialize;
    if (!is_always_usable(code, cls) && !(self && class_try_initialize(self, cls))) {
        Method *initialize =
            self && !has_exception(self) ? known_method(self, KNOWN_WeftRuntime_initialize) : NULL;
        if (initialize)
            frame_push(self, initialize, &(Slot){cls->mirror});
        return before;
    }
    if (is_always_usable(code, cls))
        store_release(&code->insns[index].bits, quickening.insn.bits);
    else if (!provisional)
        store_provisional(code, index, (Provisional){before, quickening.insn, cls});
    return quickening.insn;
}

Insn code_resolve(Thread *self, Code *code, u32 index)
{
    return quicken(self, code, index);
}

Insn code_peek(Code *code, u32 index)
{
    return quicken(NULL, code, index);
}
