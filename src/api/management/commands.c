/* commands.c: heap dumps and diagnostic commands, as the management beans ask for them. */
#include "tools/commands.h"
#include "api/management/management.h"
#include "link/strings.h"
#include "tools/heap_dump.h"

#include <errno.h>

/* These two are laid out as libmanagement_ext expects. */
typedef struct JmmCommand {
    const char *name, *description, *impact;
    const char *permission[3]; /* unused since the security manager went */
    int parameter_count;
    jboolean enabled;
} JmmCommand;

typedef struct JmmParameter {
    const char *name, *description, *type, *initial;
    jboolean mandatory, option, multiple;
    int position;
} JmmParameter;

/* For free(). Throws for null. */
static char *required_text(Thread *self, const Object *string)
{
    if (!string)
        throw_null_pointer(self);
    return string_to_utf8(string);
}

jint jmm_dump_heap(JNIEnv *env, jstring file, jboolean live_only)
{
    JNI_ENTER(env);
    AUTO_FREE char *path = required_text(self, jni_object(file));
    if (path && heap_dump(self, (DumpRequest){path, .live_only = live_only}) < 0)
        throw_new(self, KNOWN_IOException, "%s", strerror(errno));
    return has_exception(self) ? -1 : 0;
}

jobjectArray jmm_get_commands(JNIEnv *env)
{
    JNI_ENTER(env);
    u32 count;
    AUTO_FREE const Command **commands = commands_sorted(&count);
    Object *names = management_new_array(self, KNOWN_String, (i32)count);
    for (u32 i = 0; i < count && !has_exception(self); i++)
        array_set(names, (i32)i, string_new(self, commands[i]->name));
    return jni_local(self, names);
}

static const Command *command_named(Thread *self, const Object *string)
{
    AUTO_FREE char *name = required_text(self, string);
    const Command *command = name ? command_find(name) : NULL;
    if (name && !command)
        throw_new(self, KNOWN_IllegalArgumentException, "Unknown diagnostic command");
    return command;
}

void jmm_describe_commands(JNIEnv *env, jobjectArray names, JmmCommand *infos)
{
    JNI_ENTER(env);
    for (i32 i = 0; i < array_length(jni_object(names)); i++) {
        const Command *command = command_named(self, array_get(jni_object(names), i));
        if (!command)
            return;
        infos[i] = (JmmCommand){command->name, command->help, command->impact,
                                .parameter_count = (int)command->parameter_count, .enabled = true};
    }
}

void jmm_describe_parameters(JNIEnv *env, jstring name, JmmParameter *infos, jint count)
{
    JNI_ENTER(env);
    const Command *command = command_named(self, jni_object(name));
    for (jint i = 0; command && i < count; i++) {
        const CommandParameter *parameter = &command->parameters[i];
        bool option = parameter->kind > PARAMETER_OPTIONAL_ARGUMENT;
        infos[i] = (JmmParameter){parameter->name,
                                  parameter->help,
                                  command_parameter_type(parameter),
                                  .mandatory = parameter->kind == PARAMETER_ARGUMENT,
                                  .option = option,
                                  .position = option ? -1 : i};
    }
}

jstring jmm_run_command(JNIEnv *env, jstring command)
{
    JNI_ENTER(env);
    AUTO_FREE char *line = required_text(self, jni_object(command));
    if (!line)
        return NULL;
    AUTO_FREE char *text = NULL;
    size_t length;
    FILE *out = open_text_stream(&text, &length);
    command_run(self, out, line, true);
    fclose(out);
    return has_exception(self) ? NULL : jni_local(self, string_from_utf8(self, text, length));
}

/* The set of commands never changes. */
void jmm_enable_command_notifications(JNIEnv *env, jboolean enabled)
{
}
