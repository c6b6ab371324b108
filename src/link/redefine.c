#include "link/redefine.h"

#include "base/options.h"
#include "classfile/bytecodes.h"
#include "link/annotation_pool.h"
#include "link/define.h"
#include "link/engine.h"
#include "link/event_class.h"
#include "link/metadata_room.h"
#include "link/verify.h"
#include "thread/record_hooks.h"
#include "thread/safepoint.h"

/* Two versions of one class. */
typedef struct Versions {
    const ClassFile *old, *fresh;
} Versions;

/* Equivalence */

static bool same_bytes(Bytes a, Bytes b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.start, b.start, a.length) == 0);
}

static bool same_entry(Versions versions, u32 old_index, u32 fresh_index);

/* Compares that many pool indices, which follow one another. */
static bool same_entries(Versions versions, const u8 *old, const u8 *fresh, u32 count)
{
    for (; count > 0; count--, old += 2, fresh += 2) {
        if (!same_entry(versions, read_u16(old), read_u16(fresh)))
            return false;
    }
    return true;
}

/* A count, and then the indices. */
static bool same_lists(Versions versions, const u8 *old, const u8 *fresh)
{
    return read_u16(old) == read_u16(fresh) && same_entries(versions, old + 2, fresh + 2, read_u16(old));
}

static bool same_bootstraps(Versions versions, u32 old_number, u32 fresh_number)
{
    const u8 *old = versions.old->bytes + versions.old->bootstrap_offsets[old_number];
    const u8 *fresh = versions.fresh->bytes + versions.fresh->bootstrap_offsets[fresh_number];
    return same_entries(versions, old, fresh, 1) && same_lists(versions, old + 2, fresh + 2);
}

/* Dynamic constants may refer to themselves, and are taken to differ. */
static bool same_entry(Versions versions, u32 old_index, u32 fresh_index)
{
    PoolTag tag = pool_tag(versions.old, old_index);
    if (tag != pool_tag(versions.fresh, fresh_index))
        return false;
    if (tag == POOL_INVALID)
        return true;
    const u8 *old = pool_entry(versions.old, old_index), *fresh = pool_entry(versions.fresh, fresh_index);
    switch (tag) {
    case POOL_UTF8:
        return same_bytes(pool_bytes(versions.old, old_index), pool_bytes(versions.fresh, fresh_index));
    case POOL_INTEGER ... POOL_DOUBLE:
        return pool_number_bits(versions.old, old_index) == pool_number_bits(versions.fresh, fresh_index);
    case POOL_CLASS:
    case POOL_STRING:
    case POOL_METHOD_TYPE: return same_entries(versions, old, fresh, 1);
    case POOL_FIELD ... POOL_NAME_AND_TYPE: return same_entries(versions, old, fresh, 2);
    case POOL_METHOD_HANDLE: return *old == *fresh && same_entries(versions, old + 1, fresh + 1, 1);
    case POOL_INVOKE_DYNAMIC:
        return same_bootstraps(versions, read_u16(old), read_u16(fresh)) &&
               same_entries(versions, old + 2, fresh + 2, 1);
    default: return false;
    }
}

static bool same_instruction(Versions versions, const u8 *old, const u8 *fresh, u32 length)
{
    if (*old != *fresh)
        return false;
    if (*old == BC_LDC)
        return same_entry(versions, old[1], fresh[1]);
    if (bytecode_has_pool_index(*old))
        return same_entries(versions, old + 1, fresh + 1, 1) && memcmp(old + 3, fresh + 3, length - 3) == 0;
    return memcmp(old, fresh, length) == 0;
}

static bool same_code(const Method *old_method, const Method *fresh_method)
{
    if (!old_method->code_attribute)
        return true;
    Versions versions = {old_method->file, fresh_method->file};
    Bytecode old = bytecode_at(versions.old, old_method->code_attribute);
    Bytecode fresh = bytecode_at(versions.fresh, fresh_method->code_attribute);
    if (old.length != fresh.length || old.max_locals != fresh.max_locals ||
        old.handler_count != fresh.handler_count)
        return false;
    for (u32 at = 0; at < 8u * old.handler_count; at += 8) {
        if (memcmp(old.handlers + at, fresh.handlers + at, 6) != 0 ||
            !same_entries(versions, old.handlers + at + 6, fresh.handlers + at + 6, 1))
            return false;
    }
    for (u32 bci = 0, length; bci < old.length; bci += length) {
        length = bytecode_length(&old, bci);
        if (!length || !same_instruction(versions, old.start + bci, fresh.start + bci, length))
            return false;
    }
    return true;
}

/* What may not change */

/* The classes of a list attribute, in any order. */
static bool same_class_sets(Versions versions, const char *name)
{
    Bytes old = attribute_find(versions.old, versions.old->attributes, name);
    Bytes fresh = attribute_find(versions.fresh, versions.fresh->attributes, name);
    if (old.length != fresh.length)
        return false;
    Map names = {0};
    for (u32 at = 2; at < old.length; at += 2)
        map_put(&names, pool_name(versions.old, read_u16(old.start + at)), &names);
    bool same = true;
    for (u32 at = 2; same && at < fresh.length; at += 2)
        same = map_get(&names, pool_name(versions.fresh, read_u16(fresh.start + at)));
    map_free(&names);
    return same;
}

/* A record's components are its fields, which are compared anyway. */
static bool same_attributes(Versions versions)
{
    const u8 *old_host = attribute_find(versions.old, versions.old->attributes, "NestHost").start;
    const u8 *fresh_host = attribute_find(versions.fresh, versions.fresh->attributes, "NestHost").start;
    const u8 *old_record = attribute_find(versions.old, versions.old->attributes, "Record").start;
    const u8 *fresh_record = attribute_find(versions.fresh, versions.fresh->attributes, "Record").start;
    return (old_host && fresh_host ? same_entries(versions, old_host, fresh_host, 1)
                                   : old_host == fresh_host) &&
           (old_record && fresh_record ? read_u16(old_record) == read_u16(fresh_record)
                                       : old_record == fresh_record) &&
           same_class_sets(versions, "NestMembers") && same_class_sets(versions, "PermittedSubclasses");
}

static bool same_fields(Versions versions)
{
    if (versions.old->field_count != versions.fresh->field_count)
        return false;
    for (u32 i = 0; i < versions.old->field_count; i++) {
        const Field *old = &versions.old->fields[i], *fresh = &versions.fresh->fields[i];
        if (old->name != fresh->name || old->descriptor != fresh->descriptor || old->access != fresh->access)
            return false;
    }
    return true;
}

static Method *counterpart(const Class *cls, const Method *method)
{
    return class_declared_method(cls, method->name, method->descriptor);
}

static Refusal compare(const Class *cls, const ClassFile *file)
{
    Versions versions = {cls->file, file};
    if (pool_name(file, file->this_index) != cls->name && !cls->hidden)
        return REFUSAL_NAME;
    if (!same_entry(versions, cls->file->super_index, file->super_index) ||
        !same_lists(versions, cls->file->bytes + cls->file->interfaces - 2,
                    file->bytes + file->interfaces - 2))
        return REFUSAL_SUPERTYPES;
    if (file->access != cls->file->access)
        return REFUSAL_MODIFIERS;
    if (!same_attributes(versions))
        return REFUSAL_ATTRIBUTES;
    if (!same_fields(versions))
        return REFUSAL_FIELDS;
    for (u32 i = 0; i < file->method_count; i++) {
        const Method *old = counterpart(cls, &file->methods[i]);
        if (!old)
            return REFUSAL_METHOD_ADDED;
        if (old->access != file->methods[i].access)
            return REFUSAL_METHOD_MODIFIERS;
    }
    return file->method_count == cls->file->method_count ? REFUSAL_NONE : REFUSAL_METHOD_REMOVED;
}

ClassFile *redefinition_prepare(Thread *self, Class *cls, Bytes bytes, Bytes untransformed, Refusal *refusal)
{
    Definition definition = {.loader = cls->loader,
                             .name = cls->name,
                             .hidden = cls->hidden,
                             .bytes = bytes,
                             .untransformed = untransformed};
    /* Unlike its classes, the boot loader's versions have no bound. */
    ClassFile *file = metadata_admit_class(self, NULL) ? define_parse(self, &definition, cls->realm) : NULL;
    if (file && cls->event_state)
        file = event_class_complete(self, &definition, cls->realm, file, cls->super);
    if (!file || (*refusal = compare(cls, file)) != REFUSAL_NONE)
        return NULL;
    file->holder = cls;
    file->resolved[file->this_index] = low_pointer(cls);
    for (u32 i = 0; i < file->method_count; i++) {
        file->methods[i].holder = cls;
        file->methods[i].file = file;
    }
    return !options.BytecodeVerificationRemote || class_verify_version(self, cls, file) ? file : NULL;
}

/* Installing */

typedef struct Installation {
    ClassFile *const *versions;
    u32 count;
    void (*before)(Method *method);
    bool inlined_code_is_stale;
} Installation;

static void install_method(Installation *installation, Method *method, const Method *version)
{
    if (installation->before)
        installation->before(method);
    if (method->code && !same_code(method, version)) {
        Method *obsolete = realm_allocate(method->holder->realm, sizeof(Method));
        *obsolete = *method;
        obsolete->resolved_name = 0;
        engine_hand_over_code(method, obsolete);
        installation->inlined_code_is_stale = true;
    }
    method->file = version->file;
    method->attributes = version->attributes;
    method->code_attribute = version->code_attribute;
}

/* Makes the library drop what it has cached of the class's members, in subtypes too. */
static void count_redefinition(const Class *redefined)
{
    for (const Realm *realm = realms; realm; realm = realm->next) {
        for (const Class *cls = realm->classes; cls; cls = cls->next_in_realm) {
            bool inherits = false;
            for (const Class *super = cls; super; super = super->super)
                inherits |= super == redefined;
            for (u32 i = 0; i < cls->all_interface_count; i++)
                inherits |= cls->all_interfaces[i] == redefined;
            FIELD_AT(i32, class_mirror(cls), offsets.Class_classRedefinedCount) += inherits;
        }
    }
}

static void install_version(Installation *installation, ClassFile *file)
{
    Class *cls = file->holder;
    ClassFile *old = cls->file;
    record_redefinition(cls);
    for (u32 i = 0; i < file->method_count; i++)
        install_method(installation, counterpart(cls, &file->methods[i]), &file->methods[i]);
    for (u32 i = 0; i < file->field_count; i++)
        old->fields[i].attributes = file->fields[i].attributes;
    annotation_pool_pass_on(old, file);
    file->methods = old->methods;
    file->method_index = old->method_index;
    file->fields = old->fields;
    file->field_index = old->field_index;
    store_release(&cls->file, file);
    count_redefinition(cls);
}

static void install_all(void *argument)
{
    Installation *installation = argument;
    for (u32 i = 0; i < installation->count; i++)
        install_version(installation, installation->versions[i]);
}

void redefinition_install(Thread *self, ClassFile *const *versions, u32 count, void (*before)(Method *method))
{
    Installation installation = {versions, count, before, false};
    engine_pause_optimizer(self);
    safepoint_run(self, "RedefineClasses", install_all, &installation);
    engine_resume_optimizer(self, installation.inlined_code_is_stale);
}
