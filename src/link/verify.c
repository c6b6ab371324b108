/* verify.c: chooses the verifier for a class, and turns a fault into the error that is thrown. */
#include "link/verify.h"

#include "base/text.h"
#include "classfile/attributes.h"
#include "link/verifier.h"
#include "thread/safepoint.h"
#include "thread/upcall.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

static char *describe_type(Type type)
{
    static const char *const names[FIRST_NAMED_TYPE] = {[T_TOP] = "top",
                                                        [T_INT] = "integer",
                                                        [T_FLOAT] = "float",
                                                        [T_LONG] = "long",
                                                        [T_LONG_HALF] = "long_2nd",
                                                        [T_DOUBLE] = "double",
                                                        [T_DOUBLE_HALF] = "double_2nd",
                                                        [T_VOID] = "void",
                                                        [T_UNINITIALIZED_THIS] = "uninitializedThis",
                                                        [T_NULL] = "null",
                                                        [T_ANY_REFERENCE] = "reference type"};
    if (type & UNINITIALIZED_TAG)
        return format_string("uninitialized %u", type & ~UNINITIALIZED_TAG);
    return is_named(type) ? format_string("'%s'", type_name(type)->text) : format_string("%s", names[type]);
}

void explain_mismatch(Verifier *verifier, Type actual, Type expected)
{
    char *from = describe_type(actual), *to = describe_type(expected);
    verifier->reason = format_string("Type %s is not assignable to %s", from, to);
    free(from);
    free(to);
}

static void print_types(FILE *out, const char *label, const Type *types, u32 count)
{
    fprintf(out, "    %s: {", label);
    for (u32 index = 0; index < count; index++) {
        char *text = describe_type(types[index]);
        fprintf(out, "%s %s", index ? "," : "", text);
        free(text);
    }
    fputs(" }\n", out);
}

static void print_details(FILE *out, const Verifier *verifier)
{
    fprintf(out, "\nException Details:\n  Location:\n    %s.%s%s @%u: ", verifier->cls->name->text,
            verifier->method->name->text, verifier->method->descriptor->text, verifier->bci);
    bool inside = verifier->bci < verifier->code.length;
    for (const char *name = inside ? bytecode_name(verifier->code.start[verifier->bci]) : "<invalid>"; *name;
         name++)
        fputc(tolower(*name), out);
    if (verifier->reason)
        fprintf(out, "\n  Reason:\n    %s", verifier->reason);
    fprintf(out, "\n  Current Frame:\n    bci: @%u\n    flags: {%s }\n", verifier->bci,
            verifier->frame.this_uninitialized ? " flagThisUninit" : "");
    print_types(out, "locals", verifier->frame.locals, verifier->frame.local_count);
    print_types(out, "stack", verifier->frame.stack, verifier->frame.depth);
}

static void record_failure(Verifier *verifier, KnownClass error, const char *format, va_list arguments)
{
    size_t length;
    FILE *out = open_text_stream(&verifier->message, &length);
    vfprintf(out, format, arguments);
    if (error == KNOWN_VerifyError)
        print_details(out, verifier);

    fclose(out);
    verifier->error = error;
}

void verify_fail(Verifier *verifier, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record_failure(verifier, KNOWN_VerifyError, format, arguments);
    va_end(arguments);
    _longjmp(verifier->failure, 1);
}

void verify_fail_format(Verifier *verifier, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record_failure(verifier, KNOWN_ClassFormatError, format, arguments);
    va_end(arguments);
    _longjmp(verifier->failure, 1);
}

/* Apart from its caller, so that the long jump leaves no variable of theirs undefined. */
static NOINLINE bool check_methods(Verifier *verifier)
{
    if (_setjmp(verifier->failure))
        return false;
    const ClassFile *file = verifier->file;
    for (const Method *method = file->methods; method < file->methods + file->method_count; method++) {
        if (method->code_attribute) {
            check_method(verifier, method);
            arena_free(&verifier->method_arena);
            safepoint_poll(verifier->self);
        }
    }
    return true;
}

static void mark_types(const SymbolHolder *holder)
{
    const Verifier *verifier = (const Verifier *)holder;
    arena_visit(&verifier->class_arena, symbols_mark);
    arena_visit(&verifier->method_arena, symbols_mark);
}

bool class_verify(Thread *self, Class *cls)
{
    return class_verify_version(self, cls, cls->file);
}

bool class_verify_version(Thread *self, Class *cls, const ClassFile *file)
{
    if (file->major_version < VERSION_6)
        return verify_by_inference(self, cls, NULL);

    Verifier verifier = {.holder = {.mark = mark_types},
                         .self = self,
                         .cls = cls,
                         .file = file,
                         .this_type = low_pointer(cls->name),
                         .object_type = low_pointer(SYMBOL("java/lang/Object"))};
    verifier.descriptors = ARENA_ARRAY(&verifier.class_arena, uintptr_t, file->pool_count);
    symbol_holder_add(&verifier.holder);
    bool verified = check_methods(&verifier);
    symbol_holder_remove(&verifier.holder);
    arena_free(&verifier.class_arena);
    arena_free(&verifier.method_arena);
    if (verifier.message) {
        /* Java 6 had stack maps, but its tools did not yet keep them right. */
        if (file->major_version == VERSION_6 && !verifier.map_is_unreadable)
            verified = verify_by_inference(self, cls, &verifier);
        else
            throw_new(self, verifier.error, "%s", verifier.message);
    }
    free(verifier.message);
    free(verifier.reason);
    return verified;
}
