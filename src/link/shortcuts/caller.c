/* caller.c: an argument that is not plainly of its parameter's type goes to the library method that a method
 * handle would use, so that conversions and their failures are the same. */
#include "link/shortcuts/caller.h"

#include "link/boxing.h"
#include "link/initialize.h"
#include "link/loader.h"
#include "link/members.h"
#include "link/shortcuts/class_writer.h"

#include <stdio.h>

enum { RECEIVER = 1, ARGUMENTS = 2, LOCALS = 3 };

static void emit_cast(ClassWriter *writer, const Class *type)
{
    emit(writer, BC_DUP);
    emit_class(writer, BC_INSTANCEOF, type);
    u32 plain = emit_branch(writer, BC_IFNE);
    emit_class(writer, BC_LDC_W, type);
    emit(writer, BC_SWAP);
    emit_known_call(writer, KNOWN_Class, "cast", "(Ljava/lang/Object;)Ljava/lang/Object;");
    emit_target(writer, plain);
    emit_class(writer, BC_CHECKCAST, type); /* cannot fail, but tells the optimiser */
}

static void emit_unwrapping(ClassWriter *writer, BasicType type)
{
    const Class *wrapper = known_class(writer->self, wrapper_class(type));
    if (!wrapper)
        return;
    emit(writer, BC_DUP);
    emit_class(writer, BC_INSTANCEOF, wrapper);
    u32 other = emit_branch(writer, BC_IFEQ);
    emit_class(writer, BC_CHECKCAST, wrapper);
    emit_unbox(writer, wrapper_class(type), type);
    u32 done = emit_branch(writer, BC_GOTO);

    char name[32], descriptor[32];
    snprintf(name, sizeof name, "unbox%s", strrchr(wrapper->name->text, '/') + 1);
    snprintf(descriptor, sizeof descriptor, "(Ljava/lang/Object;Z)%c", type_facts[type].letter);
    emit_target(writer, other);
    emit_int(writer, false);
    emit_known_call(writer, KNOWN_ValueConversions, name, descriptor);
    emit_target(writer, done);
}

static void emit_arguments(ClassWriter *writer, const Method *target)
{
    const char *type = target->descriptor->text + 1;
    for (i16 index = 0; *type != ')' && !has_exception(writer->self); index++, type = descriptor_next(type)) {
        const Class *cls = class_of_descriptor(writer->self, target->holder->loader, type);
        emit_typed_load(writer, TYPE_OBJECT, ARGUMENTS);
        emit_int(writer, index);
        emit(writer, BC_AALOAD);
        if (cls && class_is_primitive(cls))
            emit_unwrapping(writer, cls->type);
        else if (cls && cls != known_classes[KNOWN_Object])
            emit_cast(writer, cls);
    }
}

Object *caller_new(Thread *self, const Method *target, Class *type)
{
    Class *super = known_class(self, KNOWN_WeftCaller);
    if (!super)
        return NULL;
    ClassWriter writer;
    writer_begin(&writer, self, super, "Direct");
    writer.super = super;
    writer.subject = type;
    writer_begin_method(&writer, 0, SYMBOL("call"),
                        SYMBOL("(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;"));
    if (method_is_constructor(target)) {
        emit_class(&writer, BC_NEW, type);
        emit(&writer, BC_DUP);
    } else if (!(target->access & ACC_STATIC)) {
        emit_typed_load(&writer, TYPE_OBJECT, RECEIVER);
        emit_class(&writer, BC_CHECKCAST, type);
    }
    emit_arguments(&writer, target);
    emit_call(&writer, target->holder, target);
    if (target->result == TYPE_VOID && !method_is_constructor(target))
        emit(&writer, BC_ACONST_NULL);
    else if (target->result != TYPE_VOID && target->result != TYPE_OBJECT)
        emit_box(&writer, target->result);
    emit_typed_return(&writer, TYPE_OBJECT);
    writer_end_method(&writer, target->argument_slots + 3u, LOCALS);

    Class *cls = writer_define(&writer, NULL, 0);
    Object *volatile mirror = cls ? class_mirror(cls) : NULL; /* all that keeps the class alive */
    return mirror && class_initialize(self, cls) ? new_instance(self, mirror_class(mirror)) : NULL;
}
