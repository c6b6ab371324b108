#include "image/statics.h"

#include "base/text.h"
#include "classfile/bytecodes.h"
#include "image/format.h"
#include "link/initialize.h"
#include "link/module.h"
#include "link/nest.h"
#include "link/reviewed.h"
#include "thread/upcall.h"

#include <stdio.h>

typedef struct FieldName {
    const char *holder, *name; /* a NULL name stands for all */
} FieldName;

static const char *const kept_classes[] = {
#define KEEP(name) name,
#define SET_UP KEEP
#include "jdk/kept.def"
};

static const FieldName kept_fields[] = {
#define KEEP_FIELD(holder, name) {holder, name},
#include "jdk/kept.def"
};

static const FieldName repeatable_fields[] = {
#define MAY_REPEAT(holder, name) {holder, name},
#include "jdk/kept.def"
};

static const char *const repeatable_classes[] = {
#define MAY_REPEAT_ALL(name) name,
#include "jdk/kept.def"
};

/* From an object to a static Field that held it, or still does. */
static Map forgotten, retained;

static bool is_named(const Class *cls, const char *const *names, size_t count)
{
    for (size_t index = 0; index < count; index++)
        if (strcmp(names[index], cls->name->text) == 0)
            return true;
    return false;
}

static bool has_reviewed_initializer(const Class *cls)
{
    static Map changed, unchanged;
    const Method *initializer = class_declared_method(cls, SYMBOL("<clinit>"), SYMBOL("()V"));
    if (!map_get(&changed, cls) && !map_get(&unchanged, cls))
        map_put(!initializer || method_is_reviewed(initializer) ? &unchanged : &changed, cls, (void *)cls);
    return map_get(&unchanged, cls);
}

static bool is_kept(const Class *cls)
{
    return is_named(cls, kept_classes, COUNT_OF(kept_classes)) && has_reviewed_initializer(cls);
}

bool statics_are_as_reviewed(void)
{
    FOR_EACH_CLASS (cls)
        if (is_named(cls, kept_classes, COUNT_OF(kept_classes)) && !is_kept(cls))
            return false;
    return true;
}

static bool is_made_by_kept_class(const Object *object)
{
    const Class *host = peek_nest_host(class_of(object));
    return is_kept(class_of(object)) || (host && is_kept(host));
}

static bool is_among(const Field *field, const FieldName *names, size_t count)
{
    for (const FieldName *name = names; name < names + count; name++)
        if (strcmp(name->holder, field->holder->name->text) == 0 &&
            (!name->name || strcmp(name->name, field->name->text) == 0))
            return true;
    return false;
}

static void reset_loader(Thread *self, Object *loader)
{
    call_library(self, CALL_resetLoader, &(Value){.l = loader});
    call_library(self, CALL_resetBuiltinLoader, &(Value){.l = loader});
}

void statics_prepare(Thread *self)
{
    for (size_t index = 0; index < COUNT_OF(kept_classes); index++) {
        Class *cls = class_load(self, boot_loader, symbol_of(kept_classes[index]));
        if (!cls || !class_initialize(self, cls))
            return;
    }
    Value layer = call_library(self, CALL_bootLayer, NULL);
    call_library(self, CALL_archiveBootLayer, &layer);
    Object *loader = call_library(self, CALL_appClassLoader, NULL).l;
    for (; loader; loader = get_object(loader, offsets.ClassLoader_parent))
        reset_loader(self, loader);
    reset_loader(self, call_library(self, CALL_bootLoader, NULL).l);
}

static bool is_set_by_initializer(const Field *field)
{
    const Method *initializer = class_initializer(field->holder);
    if (field->access & ACC_FINAL || !initializer)
        return field->access & ACC_FINAL;
    const ClassFile *file = initializer->file;
    Bytecode code = bytecode_at(file, initializer->code_attribute);
    for (u32 bci = 0; bci < code.length; bci += bytecode_length(&code, bci))
        if (code.start[bci] == BC_PUTSTATIC &&
            pool_member_name(file, read_u16(code.start + bci + 1)) == field->name)
            return true;
    return false;
}

static bool is_retained(const Field *field, const Object *value, bool holder_is_kept)
{
    /* A class hands over its accessor in its initialiser, so the two are kept or forgotten together. */
    if (field->holder->name == SYMBOL("jdk/internal/access/SharedSecrets"))
        return value && is_made_by_kept_class(value);
    return attribute_find(field->holder->file, field->attributes, "ConstantValue").start ||
           (holder_is_kept && is_set_by_initializer(field)) ||
           is_among(field, kept_fields, COUNT_OF(kept_fields));
}

static void forget_class(Class *cls)
{
    bool kept = is_kept(cls);
    if (!kept)
        cls->state = CLASS_LINKED;
    for (Field *field = cls->file->fields; field < cls->file->fields + cls->file->field_count; field++) {
        if (!(field->access & ACC_STATIC))
            continue;
        void *address = &FIELD_AT(u8, class_mirror(cls), field->offset);
        Object *value = field->type == TYPE_OBJECT ? decode(*(Ref *)address) : NULL;
        bool stays = is_retained(field, value, kept);
        if (!stays)
            store_slot(field->type, address, 0);
        if (value && (stays || !is_among(field, repeatable_fields, COUNT_OF(repeatable_fields))))
            map_put(stays ? &retained : &forgotten, value, field);
    }
}

/* All that the VM does not set is a cache. */
static void forget_mirror_caches(Object *mirror)
{
    const ClassFile *file = known_classes[KNOWN_Class]->file;
    const u32 own[] = {offsets.Class_classLoader, offsets.Class_module, offsets.Class_protectionDomain,
                       offsets.Class_componentType, offsets.Class_classData};
    for (const Field *field = file->fields; field < file->fields + file->field_count; field++) {
        bool is_cache = field->type == TYPE_OBJECT && !(field->access & ACC_STATIC);
        for (size_t index = 0; index < COUNT_OF(own); index++)
            is_cache &= field->offset != own[index];
        if (is_cache)
            set_object(mirror, field->offset, NULL);
    }
}

/* What javac adds for `assert`, if the initialiser does nothing else: eight instructions. */
static Field *lone_assertion_flag(Class *cls)
{
    enum { INITIALIZER_LENGTH = 18 };
    const Method *initializer = class_initializer(cls);
    if (cls->loader != boot_loader || !initializer ||
        bytecode_at(cls->file, initializer->code_attribute).length > INITIALIZER_LENGTH)
        return NULL;
    return class_declared_field(cls, SYMBOL("$assertionsDisabled"), SYMBOL("Z"));
}

/* Initialises a class, and first its supertypes, if that takes no code. */
static void initialize_trivially(Thread *self, Class *cls)
{
    if (cls->state != CLASS_LINKED)
        return;
    if (cls->super)
        initialize_trivially(self, cls->super);
    for (u32 index = 0; index < cls->interface_count; index++)
        initialize_trivially(self, cls->interfaces[index]);
    const Field *flag = lone_assertion_flag(cls);
    if (flag && !class_next_prerequisite(self, cls)) {
        FIELD_AT(u8, class_mirror(cls), flag->offset) = true;
        cls->state = CLASS_INITIALIZED;
    }
    class_try_initialize(self, cls);
}

const char *statics_forget(Thread *self)
{
    const Class *lambda_form = known_classes[KNOWN_LambdaForm];
    if (lambda_form && lambda_form->state > CLASS_LINKED)
        return "method handles have been used";
    boot_loader->unnamed_module->object = 0;
    FOR_EACH_CLASS (cls) {
        forget_mirror_caches(class_mirror(cls));
        if (cls->file)
            forget_class(cls);
    }
    FOR_EACH_CLASS (cls)
        initialize_trivially(self, cls);
    FOR_EACH_CLASS (cls) {
        const Class *missing = cls->file && is_kept(cls) ? class_next_prerequisite(self, cls) : NULL;
        if (missing)
            return format_string("%s is kept, but not its supertype %s", cls->name->text,
                                 missing->name->text);
    }
    return NULL;
}

static bool belongs_to_process(const Object *object)
{
    return is_instance(object, known_classes[KNOWN_Thread]) ||
           is_instance(object, known_classes[KNOWN_Reference]);
}

/* Whether it does not matter that a forgotten field held the object too. */
static bool may_be_shared(const Object *object)
{
    const Class *cls = class_of(object);
    return cls == known_classes[KNOWN_String] || cls->shape == SHAPE_MIRROR ||
           (map_get(&retained, object) && is_made_by_kept_class(object)) ||
           is_named(cls, repeatable_classes, COUNT_OF(repeatable_classes));
}

static void print_referrers(FILE *out, const Immortals *immortals, const Object *object)
{
    for (; object; object = map_get(&immortals->referrers, object))
        fprintf(out, " < %s",
                class_external_name(class_of(object)->shape == SHAPE_MIRROR ? mirror_class(object)
                                                                            : class_of(object)));
}

const char *statics_check(const Immortals *immortals)
{
    char *text;
    size_t length;
    FILE *out = open_text_stream(&text, &length);
    VECTOR_FOR_EACH (object, &immortals->originals) {
        const Field *field = map_get(&forgotten, *object);
        if (field && !may_be_shared(*object))
            fprintf(out, "\n  it would keep the value of %s.%s", field->holder->name->text,
                    field->name->text);
        else if (belongs_to_process(*object))
            fprintf(out, "\n  it would keep part of this process");
        else
            continue;
        print_referrers(out, immortals, *object);
    }
    fclose(out);
    return length ? text : NULL;
}
