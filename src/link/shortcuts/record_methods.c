/* record_methods.c: ObjectMethods, which gives a record its equals, hashCode and toString. Components are
 * visited in the library's order, since their own methods can tell. Each has its own call, and so its own
 * type profile. */
#include "link/shortcuts/shortcuts.h"

#include "link/boxing.h"
#include "link/loader.h"
#include "link/reflection.h"
#include "link/strings.h"
#include "thread/upcall.h"

typedef struct Components {
    const Symbol *names; /* with semicolons between */
    u32 count;
    Field *fields[MAX_CONCATENATED_SLOTS];
    Class *types[MAX_CONCATENATED_SLOTS];
} Components;

static bool take_components(Site *site, Components *components)
{
    if (site_take_class(site) != site->user || !(components->names = site_take_text(site, POOL_STRING)) ||
        site->argument_count > COUNT_OF(components->fields))
        return false;
    components->count = site->argument_count;
    for (u32 i = 0; i < components->count; i++) {
        ReferenceKind kind;
        MemberRef ref;
        if (!site_take_handle(site, &kind, &ref) || kind != REF_GET_FIELD || ref.named != site->user)
            return false;
        Field *field = components->fields[i] = class_declared_field(site->user, ref.name, ref.descriptor);
        if (!field || field->access & ACC_STATIC ||
            !(components->types[i] =
                  class_of_descriptor(site->self, site->user->loader, ref.descriptor->text)))
            return false;
    }
    return true;
}

static void emit_component(ClassWriter *writer, u32 record_slot, const Field *field)
{
    emit_typed_load(writer, TYPE_OBJECT, record_slot);
    emit_get_field(writer, field);
}

/* Naming a final class makes the call direct. */
static void emit_object_call(ClassWriter *writer, Class *type, Symbol *name, Symbol *descriptor)
{
    Class *object = known_classes[KNOWN_Object];
    emit_call(writer, type->access & ACC_FINAL ? type : object,
              class_declared_method(object, name, descriptor));
}

/* Returns that answer unless the branch is taken. */
static void emit_answer_unless(ClassWriter *writer, Opcode branch, bool answer)
{
    u32 onward = emit_branch(writer, branch);
    emit_int(writer, answer);
    emit_typed_return(writer, TYPE_INT);
    emit_target(writer, onward);
}

static void emit_comparison(ClassWriter *writer, const Field *field, Class *type)
{
    emit_component(writer, 0, field);
    emit_component(writer, 1, field);
    if (field->type == TYPE_OBJECT) {
        u32 same = emit_branch(writer, BC_IF_ACMPEQ);
        emit_component(writer, 0, field);
        emit_answer_unless(writer, BC_IFNONNULL, false);
        emit_component(writer, 0, field);
        emit_component(writer, 1, field);
        emit_object_call(writer, type, SYMBOL("equals"), SYMBOL("(Ljava/lang/Object;)Z"));
        emit_answer_unless(writer, BC_IFNE, false);
        emit_target(writer, same);
    } else if (type_is_floating(field->type)) {
        emit_known_call(writer, wrapper_class(field->type), "compare",
                        field->type == TYPE_FLOAT ? "(FF)I" : "(DD)I");
        emit_answer_unless(writer, BC_IFEQ, false);
    } else if (field->type == TYPE_LONG) {
        emit(writer, BC_LCMP);
        emit_answer_unless(writer, BC_IFEQ, false);
    } else {
        emit_answer_unless(writer, BC_IF_ICMPEQ, false);
    }
}

static bool link_equals(Site *site, const Components *components)
{
    ClassWriter writer;
    site_begin_adapter(site, &writer, "Equals", NULL);
    emit_typed_load(&writer, TYPE_OBJECT, 0);
    emit_typed_load(&writer, TYPE_OBJECT, 1);
    emit_answer_unless(&writer, BC_IF_ACMPNE, true);
    emit_typed_load(&writer, TYPE_OBJECT, 1);
    emit_class(&writer, BC_INSTANCEOF, site->user);
    emit_answer_unless(&writer, BC_IFNE, false);
    emit_typed_load(&writer, TYPE_OBJECT, 1);
    emit_class(&writer, BC_CHECKCAST, site->user);
    emit_typed_store(&writer, TYPE_OBJECT, 1);
    for (u32 i = components->count; i-- > 0;)
        emit_comparison(&writer, components->fields[i], components->types[i]);
    emit_int(&writer, true);
    emit_typed_return(&writer, TYPE_INT);
    return site_end_adapter(site, &writer, 4, 2);
}

/* Adds the component's hash to the int on the stack. */
static void emit_hash(ClassWriter *writer, const Field *field, Class *type)
{
    emit_component(writer, 0, field);
    if (field->type == TYPE_OBJECT) {
        u32 null = emit_branch(writer, BC_IFNULL);
        emit_component(writer, 0, field);
        emit_object_call(writer, type, SYMBOL("hashCode"), SYMBOL("()I"));
        emit(writer, BC_IADD);
        emit_target(writer, null);
        return;
    }
    if (!widen_value(field->type, TYPE_INT, &(Value){0})) {
        char descriptor[] = {'(', type_facts[field->type].letter, ')', 'I', 0};
        emit_known_call(writer, wrapper_class(field->type), "hashCode", descriptor);
    }
    emit(writer, BC_IADD);
}

static bool link_hash_code(Site *site, const Components *components)
{
    ClassWriter writer;
    site_begin_adapter(site, &writer, "HashCode", NULL);
    emit_int(&writer, 0);
    for (u32 i = 0; i < components->count; i++) {
        if (i > 0) {
            emit_int(&writer, 31);
            emit(&writer, BC_IMUL);
        }
        emit_hash(&writer, components->fields[i], components->types[i]);
    }
    emit_typed_return(&writer, TYPE_INT);
    return site_end_adapter(site, &writer, 3, 1);
}

/* "Point[x=", ", y=", "]". */
static Object *description_text(Site *site, const Components *components)
{
    Thread *self = site->self;
    Object *simple =
        call_known(self, KNOWN_Class_getSimpleName, (Value[]){{.l = class_mirror(site->user)}}).l;
    Object *constants = simple ? new_known_array(self, KNOWN_String, (i32)components->count + 1) : NULL;
    if (!constants)
        return NULL;
    char *record = string_to_utf8(simple);
    const char *name = components->names->text;
    bool well_formed = true;
    for (u32 i = 0; i <= components->count && !has_exception(self); i++) {
        int length = (int)strcspn(name, ";");
        bool last = i == components->count;
        well_formed &= last == (length == 0);
        char *text = format_string("%s%s%.*s%s", i == 0 ? record : "",
                                   i == 0 ? "["
                                   : last ? ""
                                          : ", ",
                                   length, name, last ? "]" : "=");
        array_set(constants, (i32)i, string_new(self, text));
        free(text);
        name += length + (name[length] == ';');
    }
    free(record);
    return well_formed && !*name && !has_exception(self) ? concatenation_text(self, constants) : NULL;
}

static bool link_to_string(Site *site, const Components *components)
{
    Method *join = concatenator(site->self, components->types, components->count);
    if (!join || !(site->linked.appendix = description_text(site, components)))
        return false;
    char *descriptor =
        format_string("(L%s;Ljava/lang/WeftConcat;)Ljava/lang/String;", site->user->name->text);
    ClassWriter writer;
    site_begin_adapter(site, &writer, "ToString", symbol_of(descriptor));
    free(descriptor);
    for (u32 i = 0; i < components->count; i++)
        emit_component(&writer, 0, components->fields[i]);
    emit_typed_load(&writer, TYPE_OBJECT, 1);
    emit_call(&writer, join->holder, join);
    emit_typed_return(&writer, TYPE_OBJECT);
    return site_end_adapter(site, &writer, join->argument_slots, 2);
}

bool link_record_method(Site *site)
{
    const Signature *type = &site->type;
    Components components;
    if (type->count == 0 || type->parameters[0] != site->user || !take_components(site, &components))
        return false;
    if (site->name == SYMBOL("equals"))
        return type->count == 2 && type->parameters[1] == known_classes[KNOWN_Object] &&
               type->result->type == TYPE_BOOLEAN && link_equals(site, &components);
    if (site->name == SYMBOL("hashCode"))
        return type->count == 1 && type->result->type == TYPE_INT && link_hash_code(site, &components);
    return site->name == SYMBOL("toString") && type->count == 1 &&
           type->result == known_classes[KNOWN_String] && link_to_string(site, &components);
}
