/* Parses a class file and verifies it. If it is accepted, decodes its methods and maps their references.
 *
 * Other classes are made up from their names, and have the members of this one. */
#include "harness.h"

#include "classfile/parser.h"
#include "interp/ref_map.h"
#include "link/module.h"
#include "link/native.h"
#include "link/resolve.h"
#include "link/verifier.h"
#include "link/verify.h"

static Class subject;
static Map others;

static Class *made_up(Symbol *name)
{
    Class *cls = map_get(&others, name);
    if (cls)
        return cls;
    map_put(&others, name, cls = realm_allocate(subject.realm, sizeof(Class)));
    bool is_root = name == SYMBOL("java/lang/Object");
    *cls = (Class){.name = name,
                   .type = TYPE_OBJECT,
                   .file = subject.file,
                   .access = name->hash % 4 == 0 && !is_root ? ACC_INTERFACE : 0,
                   .super = is_root ? NULL : made_up(SYMBOL("java/lang/Object"))};
    return cls;
}

/* Exceptions must be Throwable, or little real code would pass. */
Class *class_load(Thread *self, Loader *loader, Symbol *name)
{
    if (name->length % 61 == 0)
        return NULL;
    Class *cls = made_up(name);
    if (strstr(name->text, "Exception") || strstr(name->text, "Error"))
        cls->super = made_up(SYMBOL("java/lang/Throwable"));
    return cls;
}

Field *find_field(Class *cls, const Symbol *name, const Symbol *descriptor)
{
    return class_declared_field(cls, name, descriptor);
}

bool verify_by_inference(Thread *self, Class *cls, const Verifier *failed)
{
    return false;
}

const Builtin *builtin_find(const Method *method)
{
    return NULL;
}

void training_note_method(const Method *method)
{
}

static void adopt(Realm *realm, ClassFile *file)
{
    static Package own_package;
    subject = (Class){.name = pool_name(file, file->this_index),
                      .type = TYPE_OBJECT,
                      .access = file->access,
                      .file = file,
                      .realm = realm,
                      .package = &own_package};
    subject.super = file->super_index ? made_up(pool_name(file, file->super_index)) : NULL;
    /* Instructions hold it in 32 bits. */
    file->holder = memcpy(realm_allocate(realm, sizeof(Class)), &subject, sizeof(Class));
    for (u32 number = 0; number < file->field_count; number++)
        file->fields[number].holder = subject.super ?: file->holder;
    for (u32 number = 0; number < file->method_count; number++) {
        file->methods[number].holder = file->holder;
        file->methods[number].file = file;
    }
}

static void prepare_to_run(Method *method)
{
    Code *code = code_decode(method);
    ref_map(code, 0);
    bytecode_line(method->file, method->code_attribute, code->origins[code->insn_count - 1].bci);
}

void fuzz(Thread *self, Bytes input)
{
    VM_CHECK(code_space || low_space_init(), "no low space");
    Realm *realm = realm_new(NULL, false);
    ParseError error = {0};
    ClassFile *file = class_file_parse(
        &(ParseRequest){.realm = realm, .bytes = input, .privileged = input.length % 2}, &error);
    VM_CHECK(!file == !!error.message, "a refusal, and nothing else, has a message");
    if (file) {
        adopt(realm, file);
        if (class_verify(self, file->holder))
            for (u32 number = 0; number < file->method_count; number++)
                prepare_to_run(&file->methods[number]);
    }
    free(error.message);
    map_free(&others);
    realms = NULL;
    realm_free(realm);
}
