#include "check/site.h"

#include "base/map.h"
#include "link/loader.h"

_Static_assert(sizeof(Site) == SITE_SIZE, "context_hash numbers sites by their address");

static Mutex lock = {.rank = RANK_LEAF};
static Map sources; /* by a hash of all their names */

static bool is_var_handle(const Class *cls)
{
    static const char prefix[] = "java/lang/invoke/VarHandle";
    return !strncmp(cls->name->text, prefix, sizeof(prefix) - 1);
}

static Source describe_method(const Method *method)
{
    const ClassFile *file = method->file;
    const Class *holder = method->holder;
    return (Source){
        .class_name = holder->hidden ? pool_name(file, file->this_index) : holder->name,
        .method_name = method->name,
        .descriptor = method->descriptor,
        .file_name = class_file_source_name(file),
        .application = !holder->trusted,
        .hidden = method->hidden || is_var_handle(holder),
        .initializes_enum = holder->access & ACC_ENUM && method->name == SYMBOL("<clinit>"),
    };
}

static const void *key_of(const Source *source)
{
    const Symbol *names[] = {source->class_name, source->method_name, source->descriptor, source->file_name};
    u64 hash = hash_mix(hash_mix(source->application, 0), source->hidden);
    for (size_t index = 0; index < COUNT_OF(names); index++)
        hash = hash_mix(hash, (uintptr_t)names[index]);
    return (const void *)(hash | 1);
}

Source *source_of(const Method *method)
{
    Source described = describe_method(method);
    mutex_lock(&lock);
    Source *source = map_get(&sources, key_of(&described));
    if (!source) {
        source = realm_allocate(boot_loader->realm, sizeof(Source));
        *source = described;
        map_put(&sources, key_of(source), source);
    }
    mutex_unlock(&lock);
    return source;
}

const Site *site_of(Source *source, i32 line)
{
    mutex_lock(&lock);
    Site *site = low_address(source->newest_site);
    while (site && site->line != line)
        site = low_address(site->older);
    if (!site) {
        site = realm_allocate(boot_loader->realm, sizeof(Site));
        *site = (Site){source, line, source->newest_site};
        source->newest_site = low_pointer(site);
    }
    mutex_unlock(&lock);
    return site;
}

bool probe_always_checks(const Probe *probe)
{
    return probe_site(probe)->source->application;
}
