#include "link/link_errors.h"

#include "base/text.h"
#include "link/module.h"
#include "link/nest.h"

#include <stdio.h>

/* A message that is printed piece by piece. */
typedef struct Message {
    FILE *out;
    char *text;
    size_t length;
} Message;

static FILE *message_open(Message *message)
{
    message->out = open_text_stream(&message->text, &message->length);
    return message->out;
}

static void message_throw(Thread *self, KnownClass error, Message *message)
{
    fclose(message->out);
    throw_new(self, error, "%s", message->text);
    free(message->text);
}

static void print_and_free(FILE *out, char *text)
{
    fputs(text, out);
    free(text);
}

/* void wait(long, int) */
static void print_signature(FILE *out, const Symbol *name, const Symbol *descriptor)
{
    fputs(descriptor_source_name(descriptor_result(descriptor)), out);
    fprintf(out, " %s(", name->text);
    for (const char *type = descriptor->text + 1; *type != ')'; type = descriptor_next(type)) {
        if (type != descriptor->text + 1)
            fputs(", ", out);
        fputs(descriptor_source_name(type), out);
    }
    fputc(')', out);
}

static const char *modifier(u32 access, u32 flag, const char *keyword)
{
    return access & flag ? keyword : "";
}

const char *method_ref_name(const MemberRef *ref)
{
    return signature_external_name(ref->named, ref->name, ref->descriptor);
}

void throw_no_such_constructor(Thread *self, const MemberRef *ref)
{
    if (!self)
        return;
    Message message;
    FILE *out = message_open(&message);
    fprintf(out, "%s: method '", class_external_name(ref->named));
    print_signature(out, ref->name, ref->descriptor);
    fputs("' not found", out);
    message_throw(self, KNOWN_NoSuchMethodError, &message);
}

void throw_handle_kind(Thread *self, const MemberRef *ref, u32 index)
{
    Message message;
    FILE *out = message_open(&message);
    fprintf(out, "Inconsistent constant pool data in classfile for class %s. Method '",
            ref->named->name->text);
    print_signature(out, ref->name, ref->descriptor);
    fprintf(out, "' at index %u is CONSTANT_%sMethodRef and should be CONSTANT_%sMethodRef", index,
            ref->interface_ref ? "Interface" : "", ref->interface_ref ? "" : "Interface");
    message_throw(self, KNOWN_IncompatibleClassChangeError, &message);
}

/* Where the two classes come from and, for a private member, why either has lost its nest. */
static void print_access_context(FILE *out, const Class *user, const Class *holder, u32 access)
{
    fputs(" (", out);
    print_and_free(out, class_describe_origins(user, holder, false));
    fputc(')', out);
    const char *first = class_nest_error(user), *second = class_nest_error(holder);
    if (access & ACC_PRIVATE && (first || second))
        fprintf(out, ", (%s%s%s)", first ? first : "", first && second ? ", " : "", second ? second : "");
}

static void print_access_attempt(FILE *out, const Class *user, u32 access)
{
    fprintf(out, "class %s tried to access %s%s%s", class_external_name(user),
            modifier(access, ACC_ABSTRACT, "abstract "), modifier(access, ACC_PROTECTED, "protected "),
            modifier(access, ACC_PRIVATE, "private "));
}

void throw_field_access(Thread *self, const Class *user, const Field *field)
{
    if (!self)
        return;
    Message message;
    FILE *out = message_open(&message);
    print_access_attempt(out, user, field->access);
    fprintf(out, "field %s.%s", class_external_name(field->holder), field->name->text);
    print_access_context(out, user, field->holder, field->access);
    message_throw(self, KNOWN_IllegalAccessError, &message);
}

void throw_method_access(Thread *self, const Class *user, const Method *method)
{
    if (!self)
        return;
    Message message;
    FILE *out = message_open(&message);
    print_access_attempt(out, user, method->access);
    fprintf(out, "method '%s'", method_external_name(method));
    print_access_context(out, user, method->holder, method->access);
    message_throw(self, KNOWN_IllegalAccessError, &message);
}

static void print_both_loaders(FILE *out, const Class *user, const char *user_name, const Class *holder)
{
    fputs(" the class loader ", out);
    print_and_free(out, loader_describe(user->loader));
    fprintf(out, " of the current class, %s, and the class loader ", user_name);
    print_and_free(out, loader_describe(holder->loader));
}

static void print_both_origins(FILE *out, const Class *user, const Class *holder)
{
    fputs(" (", out);
    print_and_free(out, class_describe_origin(user, true));
    fputs("; ", out);
    print_and_free(out, class_describe_origin(holder, true));
    fputc(')', out);
}

void throw_field_constraint(Thread *self, const MemberRef *ref, const Field *field, const Symbol *type)
{
    if (!self)
        return;
    Message message;
    FILE *out = message_open(&message);
    fprintf(out, "loader constraint violation: when resolving field \"%s\" of type %s,", field->name->text,
            symbol_external_name(type));
    print_both_loaders(out, ref->user, class_external_name(ref->user), field->holder);
    fprintf(out, " for the field's defining %s, %s, have different Class objects for type %s",
            class_describe_kind(field->holder), class_external_name(field->holder),
            symbol_external_name(type));
    print_both_origins(out, ref->user, field->holder);
    message_throw(self, KNOWN_LinkageError, &message);
}

void throw_method_constraint(Thread *self, const MemberRef *ref, const Method *method, const Symbol *type)
{
    if (!self)
        return;
    Message message;
    FILE *out = message_open(&message);
    fprintf(out, "loader constraint violation: when resolving %smethod '%s'",
            class_is_interface(ref->named) ? "interface " : "", method_ref_name(ref));
    print_both_loaders(out, ref->user, ref->user->name->text, method->holder);
    fprintf(out,
            " for the method's defining class, %s, have different Class objects for the type %s used in the "
            "signature",
            method->holder->name->text, type->text);
    print_both_origins(out, ref->user, method->holder);
    message_throw(self, KNOWN_LinkageError, &message);
}

void throw_missing_implementation(Thread *self, const Class *receiver, const Method *resolved,
                                  const Method *selected)
{
    if (!self)
        return;
    Message message;
    FILE *out = message_open(&message);
    if (receiver)
        fprintf(out, "Receiver class %s does not define or inherit an implementation of the",
                class_external_name(receiver));
    else
        fputs("Missing implementation of", out);
    fprintf(out, " resolved method '%s", modifier(resolved->access, ACC_ABSTRACT, "abstract "));
    print_signature(out, resolved->name, resolved->descriptor);
    fprintf(out, "' of %s %s.", class_describe_kind(resolved->holder), class_external_name(resolved->holder));
    if (selected && selected != resolved)
        fprintf(out, " Selected method is 'abstract %s'.", method_external_name(selected));
    message_throw(self, KNOWN_AbstractMethodError, &message);
}

void throw_receiver_check(Thread *self, const Class *receiver, const Class *interface, Opcode opcode)
{
    if (opcode == BC_INVOKESPECIAL)
        throw_new(self, KNOWN_IllegalAccessError,
                  "Receiver class %s must be the current class or a subtype of interface %s",
                  class_external_name(receiver), class_external_name(interface));
    else
        throw_new(self, KNOWN_IncompatibleClassChangeError,
                  "Class %s does not implement the requested interface %s", class_external_name(receiver),
                  class_external_name(interface));
}
