/* class_writer.h: writing and defining a hidden class that the VM trusts.
 *
 * The class refers to classes and members that its author has already resolved, and starts with them in its
 * pool. So it is neither verified nor subject to access checks, and running it asks no loader for anything.
 *
 * A step that throws leaves the exception pending, and the later ones are harmless; writer_define fails. */
#ifndef WEFT_CLASS_WRITER_H
#define WEFT_CLASS_WRITER_H
#include "base/byte_vector.h"
#include "classfile/bytecodes.h"
#include "thread/thread.h"

typedef struct Preset {
    u16 index;
    const void *target; /* a Symbol, Class, Field or Method */
    const Class *named; /* through which a member is reached */
} Preset;

typedef struct ClassWriter {
    SymbolHolder holder; /* of its presets */
    Thread *self;
    Class *host;
    Symbol *name;
    /* The author may set these. */
    Class *super; /* Object at first */
    Class
        *subject; /* if there is one, the class keeps it alive, and is itself unloaded when no longer used */

    ByteVector pool, fields, methods;
    VECTOR(Preset) presets;
    u16 pool_count, field_count, method_count, this_index;
    u32 code_attribute; /* where the open method's begins in `methods` */
} ClassWriter;

/* The class is named after `host`, and joins its loader, package and nest. */
void writer_begin(ClassWriter *writer, Thread *self, Class *host, const char *suffix);
/* Either ends the writer. The class is not yet initialised. */
Class *writer_define(ClassWriter *writer, Class *const *interfaces, u32 interface_count);
void writer_abandon(ClassWriter *writer);

/* Returns the pool index of a reference to the field. */
u16 writer_add_field(ClassWriter *writer, u16 access, Symbol *name, Symbol *descriptor);
void writer_begin_method(ClassWriter *writer, u16 access, Symbol *name, Symbol *descriptor);
void writer_end_method(ClassWriter *writer, u32 max_stack, u32 max_locals);

void emit(ClassWriter *writer, Opcode opcode);
void emit_indexed(ClassWriter *writer, Opcode opcode, u16 index);
void emit_int(ClassWriter *writer, i16 value);
void emit_string(ClassWriter *writer, Symbol *text);
void emit_typed_load(ClassWriter *writer, BasicType type, u32 slot);
void emit_typed_store(ClassWriter *writer, BasicType type, u32 slot);
void emit_typed_return(ClassWriter *writer, BasicType type);
/* A branch forward, to wherever emit_target is called with its result. */
u32 emit_branch(ClassWriter *writer, Opcode opcode);
void emit_target(ClassWriter *writer, u32 branch);

/* new, anewarray, checkcast, instanceof or ldc_w. */
void emit_class(ClassWriter *writer, Opcode opcode, const Class *cls);
void emit_get_field(ClassWriter *writer, const Field *field);
/* The invoke instruction that suits the method and the class. */
void emit_call(ClassWriter *writer, const Class *named, const Method *method);
void emit_known_call(ClassWriter *writer, KnownClass holder, const char *name, const char *descriptor);
/* valueOf, and intValue or the like of a wrapper or Number. */
void emit_box(ClassWriter *writer, BasicType type);
void emit_unbox(ClassWriter *writer, KnownClass holder, BasicType type);
void emit_own_constructor_call(ClassWriter *writer, Symbol *descriptor);
#endif
