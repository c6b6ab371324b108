/* members.c: what agents ask about fields and methods. They are ACTIVE meanwhile, so that no redefinition
 * comes between reading a member's file and its offsets there. */
#include "agent/classes.h"

#include "classfile/attributes.h"
#include "interp/code.h"
#include "link/redefine.h"

/* These declare `field` or `method`. */
#define ENTER_WITH_FIELD(id)                  \
    REQUIRE(id, INVALID_FIELDID);             \
    const Field *const field = (Field *)(id); \
    AGENT_ENTER()
#define ENTER_WITH_METHOD(id)                    \
    const Method *const method = (Method *)(id); \
    AGENT_ENTER();                               \
    REQUIRE(method_is_loaded(method), INVALID_METHODID)
/* Also declares `code`, which is empty for an abstract method. */
#define ENTER_WITH_BYTECODE(id)                             \
    ENTER_WITH_METHOD(id);                                  \
    REQUIRE(!(method->access & ACC_NATIVE), NATIVE_METHOD); \
    const Bytecode code = bytecode_or_empty(method)

/* Profilers ask about the methods in their samples long afterwards. One whose class has been unloaded must
 * not crash them, though another may have taken its place. */
__attribute__((no_sanitize("address"))) static bool method_is_loaded(const Method *method)
{
    return low_space_holds(method, sizeof *method) && low_space_holds(method->holder, sizeof(Class)) &&
           low_space_holds(method->holder->file, sizeof(ClassFile)) &&
           method->holder->file->holder == method->holder &&
           low_space_holds(method->file, sizeof(ClassFile)) && method->file->holder == method->holder;
}

static Bytecode bytecode_or_empty(const Method *method)
{
    return method->code_attribute ? bytecode_at(method->file, method->code_attribute) : (Bytecode){0};
}

static bool is_synthetic(const ClassFile *file, u32 attributes, u32 access)
{
    return access & ACC_SYNTHETIC || attribute_find(file, attributes, "Synthetic").start;
}

static jvmtiError get_field_name(jvmtiEnv *env, jclass cls, jfieldID id, char **name, char **signature,
                                 char **generic)
{
    ENTER_WITH_FIELD(id);
    return_text(name, field->name->text);
    return_text(signature, field->descriptor->text);
    if (generic)
        *generic = attribute_text(field->holder->file, field->attributes, "Signature");
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_field_class(jvmtiEnv *env, jclass cls, jfieldID id, jclass *result)
{
    REQUIRE_POINTERS(result);
    ENTER_WITH_FIELD(id);
    *result = jni_local_class(self, field->holder);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_field_modifiers(jvmtiEnv *env, jclass cls, jfieldID id, jint *result)
{
    REQUIRE_POINTERS(result);
    ENTER_WITH_FIELD(id);
    *result = field->access;
    return JVMTI_ERROR_NONE;
}

static jvmtiError is_field_synthetic(jvmtiEnv *env, jclass cls, jfieldID id, jboolean *result)
{
    REQUIRE_CAPABILITY(can_get_synthetic_attribute);
    REQUIRE_POINTERS(result);
    ENTER_WITH_FIELD(id);
    *result = is_synthetic(field->holder->file, field->attributes, field->access);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_method_name(jvmtiEnv *env, jmethodID id, char **name, char **signature, char **generic)
{
    ENTER_WITH_METHOD(id);
    return_text(name, method->name->text);
    return_text(signature, method->descriptor->text);
    if (generic)
        *generic = attribute_text(method->file, method->attributes, "Signature");
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_method_class(jvmtiEnv *env, jmethodID id, jclass *result)
{
    REQUIRE_POINTERS(result);
    ENTER_WITH_METHOD(id);
    *result = jni_local_class(self, method->holder);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_method_modifiers(jvmtiEnv *env, jmethodID id, jint *result)
{
    REQUIRE_POINTERS(result);
    ENTER_WITH_METHOD(id);
    *result = method->access;
    return JVMTI_ERROR_NONE;
}

static jvmtiError is_method_native(jvmtiEnv *env, jmethodID id, jboolean *result)
{
    REQUIRE_POINTERS(result);
    ENTER_WITH_METHOD(id);
    *result = (method->access & ACC_NATIVE) != 0;
    return JVMTI_ERROR_NONE;
}

static jvmtiError is_method_synthetic(jvmtiEnv *env, jmethodID id, jboolean *result)
{
    REQUIRE_CAPABILITY(can_get_synthetic_attribute);
    REQUIRE_POINTERS(result);
    ENTER_WITH_METHOD(id);
    *result = is_synthetic(method->file, method->attributes, method->access);
    return JVMTI_ERROR_NONE;
}

static jvmtiError is_method_obsolete(jvmtiEnv *env, jmethodID id, jboolean *result)
{
    REQUIRE_POINTERS(result);
    ENTER_WITH_METHOD(id);
    *result = method_is_obsolete(method);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_max_locals(jvmtiEnv *env, jmethodID id, jint *result)
{
    REQUIRE_POINTERS(result);
    ENTER_WITH_BYTECODE(id);
    *result = code.max_locals;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_arguments_size(jvmtiEnv *env, jmethodID id, jint *result)
{
    REQUIRE_POINTERS(result);
    ENTER_WITH_METHOD(id);
    REQUIRE(!(method->access & ACC_NATIVE), NATIVE_METHOD);
    *result = method->argument_slots;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_method_location(jvmtiEnv *env, jmethodID id, jlocation *start, jlocation *end)
{
    REQUIRE_POINTERS(start && end);
    ENTER_WITH_BYTECODE(id);
    *start = code.length ? 0 : -1;
    *end = (jlocation)code.length - 1;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_bytecodes(jvmtiEnv *env, jmethodID id, jint *count, unsigned char **result)
{
    REQUIRE_CAPABILITY(can_get_bytecodes);
    REQUIRE_POINTERS(count && result);
    ENTER_WITH_BYTECODE(id);
    *count = (jint)code.length;
    *result = return_bytes(code.start, code.length);
    return JVMTI_ERROR_NONE;
}

/* `entry` points at each row of every table with that name. */
#define FOR_EACH_ROW(entry, file, code, name, row_size)                                              \
    for (AttributeWalk walk = attribute_walk(file, (code).attributes); attribute_next(&walk, name);) \
        for (const u8 *(entry) = walk.body.start + 2;                                                \
             (entry) + (row_size) <= walk.body.start + walk.body.length; (entry) += (row_size))

static jvmtiError get_line_numbers(jvmtiEnv *env, jmethodID id, jint *count, jvmtiLineNumberEntry **result)
{
    REQUIRE_CAPABILITY(can_get_line_numbers);
    REQUIRE_POINTERS(count && result);
    ENTER_WITH_BYTECODE(id);
    VECTOR(jvmtiLineNumberEntry) lines = {0};
    FOR_EACH_ROW (row, method->file, code, "LineNumberTable", 4)
        vector_push(&lines, (jvmtiLineNumberEntry){read_u16(row), read_u16(row + 2)});
    REQUIRE(lines.count, ABSENT_INFORMATION);
    *count = (jint)lines.count;
    *result = lines.items;
    return JVMTI_ERROR_NONE;
}

/* The layout of a row in both tables of variables. */
enum { VARIABLE_LENGTH = 2, VARIABLE_NAME = 4, VARIABLE_TYPE = 6, VARIABLE_SLOT = 8, VARIABLE_SIZE = 10 };

static char *generic_type(const ClassFile *file, const Bytecode *code, const u8 *variable)
{
    FOR_EACH_ROW (row, file, *code, "LocalVariableTypeTable", VARIABLE_SIZE) {
        if (read_u32(row) == read_u32(variable) &&
            read_u16(row + VARIABLE_SLOT) == read_u16(variable + VARIABLE_SLOT))
            return pool_text(file, read_u16(row + VARIABLE_TYPE));
    }
    return NULL;
}

/* A compiler leaves out the table of a method that has no variables. */
static bool describes_variables(const ClassFile *file)
{
    for (const Method *method = file->methods; method < file->methods + file->method_count; method++) {
        if (method->code_attribute &&
            attribute_find(file, bytecode_at(file, method->code_attribute).attributes, "LocalVariableTable")
                .start)
            return true;
    }
    return false;
}

jvmtiError find_variable(const Code *code, u32 slot, u32 bci, const char **descriptor)
{
    Bytecode bytecode = bytecode_at(code->file, code->code_attribute);
    bool is_described = false;
    *descriptor = NULL;
    FOR_EACH_ROW (row, code->file, bytecode, "LocalVariableTable", VARIABLE_SIZE) {
        is_described = true;
        if (read_u16(row + VARIABLE_SLOT) == slot && bci - read_u16(row) <= read_u16(row + VARIABLE_LENGTH) &&
            (!*descriptor || bci - read_u16(row) < read_u16(row + VARIABLE_LENGTH)))
            *descriptor = pool_utf8(code->file, read_u16(row + VARIABLE_TYPE))->text;
    }
    return *descriptor || !is_described ? JVMTI_ERROR_NONE : JVMTI_ERROR_INVALID_SLOT;
}

static jvmtiError get_variables(jvmtiEnv *env, jmethodID id, jint *count, jvmtiLocalVariableEntry **result)
{
    REQUIRE_CAPABILITY(can_access_local_variables);
    REQUIRE_POINTERS(count && result);
    ENTER_WITH_BYTECODE(id);
    const ClassFile *file = method->file;
    REQUIRE(describes_variables(method->holder->file), ABSENT_INFORMATION);
    VECTOR(jvmtiLocalVariableEntry) variables = {0};
    FOR_EACH_ROW (row, file, code, "LocalVariableTable", VARIABLE_SIZE) {
        jvmtiLocalVariableEntry variable = {
            .start_location = read_u16(row),
            .length = read_u16(row + VARIABLE_LENGTH),
            .name = pool_text(file, read_u16(row + VARIABLE_NAME)),
            .signature = pool_text(file, read_u16(row + VARIABLE_TYPE)),
            .generic_signature = generic_type(file, &code, row),
            .slot = read_u16(row + VARIABLE_SLOT),
        };
        vector_push(&variables, variable);
    }
    *count = (jint)variables.count;
    *result = variables.items;
    return JVMTI_ERROR_NONE;
}

/* Prefixes of native methods */

static jvmtiError set_prefixes(jvmtiEnv *env, jint count, char **prefixes)
{
    REQUIRE_CAPABILITY(can_set_native_method_prefix);
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE_POINTERS(prefixes || count == 0);
    mutex_lock(&agent_lock);
    while (env_of(env)->native_prefixes.count)
        free(vector_pop(&env_of(env)->native_prefixes));
    for (jint i = 0; i < count; i++)
        vector_push(&env_of(env)->native_prefixes, format_string("%s", prefixes[i] ?: ""));
    mutex_unlock(&agent_lock);
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_prefix(jvmtiEnv *env, const char *prefix)
{
    return set_prefixes(env, prefix != NULL, (char **)&prefix);
}

const Method *agent_unprefixed_method(const Method *method)
{
    const Method *wrapper = NULL;
    mutex_lock(&agent_lock);
    FOR_EACH_ENV (env) {
        VECTOR_FOR_EACH (prefix, &env->native_prefixes) {
            size_t length = strlen(*prefix);
            if (!wrapper && length && !env->disposed && strncmp(method->name->text, *prefix, length) == 0)
                wrapper = class_declared_method(method->holder, symbol_of(method->name->text + length),
                                                method->descriptor);
        }
    }
    mutex_unlock(&agent_lock);
    return wrapper;
}

Method *agent_prefixed_method(Method *method)
{
    const ClassFile *file = method->holder->file;
    for (Method *native = file->methods; native < file->methods + file->method_count; native++) {
        const Method *wrapper = native->access & ACC_NATIVE ? agent_unprefixed_method(native) : NULL;
        while (wrapper && wrapper != method)
            wrapper = agent_unprefixed_method(wrapper);
        if (wrapper)
            return native;
    }
    return method;
}

void add_member_functions(FunctionTable *table)
{
    table->GetFieldName = get_field_name;
    table->GetFieldDeclaringClass = get_field_class;
    table->GetFieldModifiers = get_field_modifiers;
    table->IsFieldSynthetic = is_field_synthetic;
    table->GetMethodName = get_method_name;
    table->GetMethodDeclaringClass = get_method_class;
    table->GetMethodModifiers = get_method_modifiers;
    table->IsMethodNative = is_method_native;
    table->IsMethodSynthetic = is_method_synthetic;
    table->IsMethodObsolete = is_method_obsolete;
    table->GetMaxLocals = get_max_locals;
    table->GetArgumentsSize = get_arguments_size;
    table->GetMethodLocation = get_method_location;
    table->GetBytecodes = get_bytecodes;
    table->GetLineNumberTable = get_line_numbers;
    table->GetLocalVariableTable = get_variables;
    table->SetNativeMethodPrefix = set_prefix;
    table->SetNativeMethodPrefixes = set_prefixes;
}
