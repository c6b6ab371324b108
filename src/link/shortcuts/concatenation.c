/* concatenation.c: StringConcatFactory. One method serves every site that joins the same basic types, so it
 * is written, profiled and compiled once; the site's own text is its appendix. It measures the result and
 * then fills it from the end, with the library's StringConcatHelper. */
#include "link/shortcuts/shortcuts.h"

#include "base/persistent.h"
#include "link/initialize.h"
#include "link/reflection.h"
#include "link/strings.h"

#include <stdio.h>

#define STRING "Ljava/lang/String;"
#define OBJECT "Ljava/lang/Object;"
#define TEXT "Ljava/lang/WeftConcat;"

static Mutex lock = {.rank = RANK_LEAF};
static Map concatenators PERSISTENT_MAP; /* by descriptor */

/* How a value arrives, and how the helper measures and writes it. Where they differ, it is made a String. */
static const struct {
    const char *parameter, *written;
} forms[TYPE_COUNT] = {
    [TYPE_BOOLEAN] = {"Z", "Z"},  [TYPE_CHAR] = {"C", "C"},      [TYPE_BYTE] = {"I", "I"},
    [TYPE_SHORT] = {"I", "I"},    [TYPE_INT] = {"I", "I"},       [TYPE_LONG] = {"J", "J"},
    [TYPE_FLOAT] = {"F", STRING}, [TYPE_DOUBLE] = {"D", STRING}, [TYPE_OBJECT] = {OBJECT, STRING},
};

static BasicType written_type(const Class *type)
{
    return type_of_letter(*forms[type->type].written);
}

static void emit_helper(ClassWriter *writer, const char *name, const char *before, const char *type,
                        const char *after)
{
    char descriptor[64];
    snprintf(descriptor, sizeof descriptor, "(%s%s%s", before, type, after);
    emit_known_call(writer, KNOWN_StringConcatHelper, name, descriptor);
}

static void emit_text_field(ClassWriter *writer, u32 slot, Symbol *name, Symbol *descriptor)
{
    emit_typed_load(writer, TYPE_OBJECT, slot);
    emit_get_field(writer, class_declared_field(known_classes[KNOWN_WeftConcat], name, descriptor));
}

static void emit_constant(ClassWriter *writer, u32 text_slot, u32 index)
{
    emit_text_field(writer, text_slot, SYMBOL("constants"), SYMBOL("[" STRING));
    emit_int(writer, (i16)index);
    emit(writer, BC_AALOAD);
}

static void emit_concatenation(ClassWriter *writer, Class *const *types, u32 count, u32 text_slot)
{
    const u32 measure_slot = text_slot + 1, bytes_slot = text_slot + 3;
    emit_text_field(writer, text_slot, SYMBOL("measure"), SYMBOL("J"));
    u32 slot = 0;
    for (u32 i = 0; i < count; slot += type_facts[types[i++]->type].slots) {
        BasicType type = types[i]->type;
        emit_typed_load(writer, type, slot);
        if (written_type(types[i]) == TYPE_OBJECT) {
            emit_helper(writer, "stringOf", "", forms[type].parameter, ")" STRING);
            emit(writer, BC_DUP);
            emit_typed_store(writer, TYPE_OBJECT, slot);
        }
        emit_helper(writer, "mix", "J", forms[type].written, ")J");
    }
    emit_typed_store(writer, TYPE_LONG, measure_slot);

    emit_constant(writer, text_slot, count);
    emit_typed_load(writer, TYPE_LONG, measure_slot);
    emit_helper(writer, "newArrayWithSuffix", STRING, "J", ")[B");
    emit(writer, BC_DUP);
    emit_typed_store(writer, TYPE_OBJECT, bytes_slot);
    emit_typed_load(writer, TYPE_LONG, measure_slot);
    for (u32 i = count; i-- > 0;) {
        slot -= type_facts[types[i]->type].slots;
        emit_typed_load(writer, TYPE_OBJECT, bytes_slot);
        emit_typed_load(writer, written_type(types[i]), slot);
        emit_constant(writer, text_slot, i);
        emit_helper(writer, "prepend", "J[B", forms[types[i]->type].written, STRING ")J");
    }
    emit_helper(writer, "newString", "[B", "J", ")" STRING);
    emit_typed_return(writer, TYPE_OBJECT);
}

static Method *write_concatenator(Thread *self, Class *const *types, u32 count, Symbol *descriptor)
{
    Class *host = known_class(self, KNOWN_WeftConcat);
    if (!host)
        return NULL;
    ClassWriter writer;
    u32 text_slot = descriptor_parameter_slots(descriptor) - 1;
    writer_begin(&writer, self, host, "Join");
    writer_begin_method(&writer, ACC_STATIC, SYMBOL("join"), descriptor);
    emit_concatenation(&writer, types, count, text_slot);
    writer_end_method(&writer, 8, text_slot + 4);
    Class *cls = writer_define(&writer, NULL, 0);
    return cls && class_initialize(self, cls) ? &cls->file->methods[0] : NULL;
}

Method *concatenator(Thread *self, Class *const *types, u32 count)
{
    char text[(MAX_CONCATENATED_SLOTS + 3) * sizeof OBJECT] = "(", *end = text + 1;
    u32 slots = 0;
    for (u32 i = 0; i < count; i++) {
        if ((slots += type_facts[types[i]->type].slots) > MAX_CONCATENATED_SLOTS)
            return NULL;
        end = stpcpy(end, forms[types[i]->type].parameter);
    }
    stpcpy(end, TEXT ")" STRING);
    Symbol *descriptor = symbol_of(text);

    mutex_lock(&lock);
    Method *method = map_get(&concatenators, descriptor);
    mutex_unlock(&lock);
    if (!method && (method = write_concatenator(self, types, count, descriptor))) {
        mutex_lock(&lock);
        map_put(&concatenators, descriptor, method);
        mutex_unlock(&lock);
    }
    return method;
}

Object *concatenation_text(Thread *self, Object *constants)
{
    Object *text = new_known_instance(self, KNOWN_WeftConcat);
    if (!text)
        return NULL;
    u64 length = 0, coder = 0;
    for (i32 i = 0, last = array_length(constants) - 1; i <= last; i++) {
        const Object *constant = array_get(constants, i);
        length += i < last ? (u64)string_length(constant) : 0;
        coder |= FIELD_AT(u8, constant, offsets.String_coder);
    }
    FIELD_AT(u64, text, offsets.WeftConcat_measure) = coder << 32 | length;
    set_object(text, offsets.WeftConcat_constants, constants);
    return length <= INT32_MAX ? text : NULL;
}

/* The recipe's tags are single bytes in modified UTF-8, and part of no other character. */
enum { TAG_VALUE = 1, TAG_CONSTANT = 2 };

/* The text from *recipe to the next value or the end, where it leaves *recipe. */
static Object *take_text(Site *site, const char **recipe)
{
    VECTOR(char) text = {0};
    bool complete = true;
    for (; complete && **recipe && **recipe != TAG_VALUE; ++*recipe) {
        const Symbol *constant = **recipe == TAG_CONSTANT ? site_take_text(site, POOL_STRING) : NULL;
        complete = constant || **recipe != TAG_CONSTANT;
        for (u32 i = 0; i < (constant ? constant->length : 1); i++)
            vector_push(&text, constant ? constant->text[i] : **recipe);
    }
    Object *string = !complete    ? NULL
                     : text.count ? string_from_utf8(site->self, text.items, text.count)
                                  : string_of_symbol(site->self, SYMBOL(""));
    vector_free(&text);
    return string;
}

bool link_concatenation(Site *site)
{
    const Symbol *whole = site_take_text(site, POOL_STRING);
    u32 count = site->type.count;
    if (!whole || site->type.result != known_classes[KNOWN_String])
        return false;
    Object *constants = new_known_array(site->self, KNOWN_String, (i32)count + 1);
    const char *recipe = whole->text;
    for (u32 i = 0; constants && i <= count; i++) {
        Object *constant = take_text(site, &recipe);
        if (!constant || *recipe++ != (i < count ? TAG_VALUE : 0))
            return false;
        array_set(constants, (i32)i, constant);
    }
    return constants && site->argument_count == 0 &&
           (site->linked.adapter = concatenator(site->self, site->type.parameters, count)) &&
           (site->linked.appendix = concatenation_text(site->self, constants));
}
