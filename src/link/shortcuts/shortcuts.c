#include "link/shortcuts/shortcuts.h"

#include "base/options.h"
#include "link/initialize.h"
#include "link/loader.h"
#include "link/reviewed.h"
#include "thread/upcall.h"

#define LOOKUP_AND_NAME "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;"
#define METHOD_TYPE "Ljava/lang/invoke/MethodType;"
#define METHOD_HANDLE "Ljava/lang/invoke/MethodHandle;"
#define RETURNS_SITE ")Ljava/lang/invoke/CallSite;"

/* Only the boot loader defines classes in these packages, so the names are proof enough. */
static const struct {
    const char *holder, *name, *descriptor;
    bool (*link)(Site *site);
    Feature feature;
} bootstraps[] = {
    {"java/lang/invoke/LambdaMetafactory", "metafactory",
     LOOKUP_AND_NAME METHOD_TYPE METHOD_TYPE METHOD_HANDLE METHOD_TYPE RETURNS_SITE, link_lambda,
     FEATURE_LAMBDAS},
    {"java/lang/invoke/LambdaMetafactory", "altMetafactory",
     LOOKUP_AND_NAME METHOD_TYPE "[Ljava/lang/Object;" RETURNS_SITE, link_extended_lambda, FEATURE_LAMBDAS},
    {"java/lang/invoke/StringConcatFactory", "makeConcatWithConstants",
     LOOKUP_AND_NAME METHOD_TYPE "Ljava/lang/String;[Ljava/lang/Object;" RETURNS_SITE, link_concatenation,
     FEATURE_CONCATENATIONS},
    {"java/lang/runtime/ObjectMethods", "bootstrap",
     LOOKUP_AND_NAME "Ljava/lang/invoke/TypeDescriptor;Ljava/lang/Class;Ljava/lang/String;[" METHOD_HANDLE
                     ")Ljava/lang/Object;",
     link_record_method, FEATURE_RECORD_METHODS},
    {"java/lang/runtime/SwitchBootstraps", "typeSwitch",
     LOOKUP_AND_NAME METHOD_TYPE "[Ljava/lang/Object;" RETURNS_SITE, link_type_switch, FEATURE_TYPE_SWITCHES},
};

/* An index in `bootstraps`, or -1. */
static int find_bootstrap(const ClassFile *file, u32 handle)
{
    const u8 *entry = pool_entry(file, handle);
    u16 method = read_u16(entry + 1);
    if (entry[0] != REF_INVOKE_STATIC || pool_tag(file, method) != POOL_METHOD)
        return -1;
    for (int i = 0; i < (int)COUNT_OF(bootstraps); i++) {
        if (strcmp(pool_member_name(file, method)->text, bootstraps[i].name) == 0 &&
            strcmp(pool_member_descriptor(file, method)->text, bootstraps[i].descriptor) == 0 &&
            strcmp(pool_name(file, pool_member_class_index(file, method))->text, bootstraps[i].holder) == 0)
            return i;
    }
    return -1;
}

bool shortcut_call_site(Thread *self, ClassFile *file, u32 index, Shortcut *shortcut)
{
    /* A hidden class may be unloaded before its loader, which keeps what is written here. */
    if (!options.BootstrapShortcuts || file->holder->hidden)
        return false;
    const u8 *specifier = file->bytes + file->bootstrap_offsets[read_u16(pool_entry(file, index))];
    int bootstrap = find_bootstrap(file, read_u16(specifier));
    if (bootstrap < 0 || !feature_is_on(bootstraps[bootstrap].feature))
        return false;
    Site site = {
        .self = self,
        .user = file->holder,
        .name = pool_member_name(file, index),
        .arguments = specifier + 4,
        .argument_count = read_u16(specifier + 2),
    };
    if (!site_signature(&site, pool_member_descriptor(file, index), &site.type) ||
        !bootstraps[bootstrap].link(&site)) {
        take_exception(self);
        return false;
    }
    *shortcut = site.linked;
    return true;
}

static Class *site_type(const Site *site, const char *type)
{
    Class *cls = class_of_descriptor(site->self, site->user->loader, type);
    return cls && check_class_access(NULL, site->user, cls) ? cls : NULL;
}

bool site_signature(const Site *site, Symbol *descriptor, Signature *signature)
{
    if (!descriptor)
        return false;
    signature->descriptor = descriptor;
    signature->count = 0;
    const char *type = descriptor->text + 1;
    for (; *type != ')'; type = descriptor_next(type)) {
        if (signature->count == COUNT_OF(signature->parameters) ||
            !(signature->parameters[signature->count++] = site_type(site, type)))
            return false;
    }
    /* A method handle takes two slots for itself when it is invoked. */
    return (signature->result = site_type(site, type + 1)) &&
           descriptor_parameter_slots(descriptor) < MAX_ARGUMENT_SLOTS - 2;
}

u16 site_take(Site *site, PoolTag tag)
{
    if (site->argument_count == 0 || pool_tag(site->user->file, read_u16(site->arguments)) != tag)
        return 0;
    site->argument_count--;
    site->arguments += 2;
    return read_u16(site->arguments - 2);
}

Symbol *site_take_text(Site *site, PoolTag tag)
{
    u16 index = site_take(site, tag);
    return index ? pool_name(site->user->file, index) : NULL;
}

Class *site_take_class(Site *site)
{
    u16 index = site_take(site, POOL_CLASS);
    return index ? resolve_class(site->self, site->user->file, index) : NULL;
}

bool site_take_handle(Site *site, ReferenceKind *kind, MemberRef *ref)
{
    u16 index = site_take(site, POOL_METHOD_HANDLE);
    if (!index)
        return false;
    const u8 *entry = pool_entry(site->user->file, index);
    *kind = entry[0];
    return member_ref_at(site->self, site->user->file, read_u16(entry + 1), ref);
}

void site_begin_adapter(Site *site, ClassWriter *writer, const char *suffix, Symbol *descriptor)
{
    writer_begin(writer, site->self, site->user, suffix);
    writer_begin_method(writer, ACC_STATIC, site->name, descriptor ? descriptor : site->type.descriptor);
}

bool site_end_adapter(Site *site, ClassWriter *writer, u32 max_stack, u32 max_locals)
{
    writer_end_method(writer, max_stack, max_locals);
    Class *cls = writer_define(writer, NULL, 0);
    if (!cls || !class_initialize(site->self, cls))
        return false;
    site->linked.adapter = &cls->file->methods[0];
    return true;
}
