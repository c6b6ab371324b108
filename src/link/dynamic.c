/* dynamic.c: loadable constants, call sites and signature-polymorphic calls. The VM resolves the classes and
 * members that they name, and the library's MethodHandleNatives makes the objects. */
#include "link/dynamic.h"

#include "link/boxing.h"
#include "link/initialize.h"
#include "link/link_errors.h"
#include "link/member_name.h"
#include "link/outcome.h"
#include "link/reflection.h"
#include "link/shortcuts/shortcuts.h"
#include "link/strings.h"

Object *pool_string(Thread *self, const ClassFile *file, u32 index)
{
    const u8 *entry = pool_entry(file, index);
    return string_from_utf8(self, (const char *)entry + 2, read_u16(entry));
}

/* Types */

/* The mirror of the field descriptor, or V, at `type`. */
static Object *resolve_type(Thread *self, Class *user, const char *type)
{
    Class *cls = class_of_descriptor(self, user->loader, type);
    return cls && check_class_access(self, user, cls) ? class_mirror(cls) : NULL;
}

static Object *resolve_method_type(Thread *self, Class *user, const Symbol *descriptor)
{
    Object *parameters = reflect_parameter_types(self, user->loader, descriptor);
    for (i32 i = 0; parameters && i < array_length(parameters); i++) {
        if (!check_class_access(self, user, mirror_class(array_get(parameters, i))))
            return NULL;
    }
    Object *result = parameters ? resolve_type(self, user, descriptor_result(descriptor)) : NULL;
    if (!result)
        return NULL;
    return call_known(self, KNOWN_MethodHandleNatives_findMethodHandleType,
                      (Value[]){{.l = result}, {.l = parameters}})
        .l;
}

/* A MethodType or a Class. */
static Object *resolve_descriptor(Thread *self, Class *user, const Symbol *descriptor)
{
    if (descriptor->text[0] == '(')
        return resolve_method_type(self, user, descriptor);
    return resolve_type(self, user, descriptor->text);
}

/* Method handles */

/* The library resolves the member again, but would report a failure in other words. */
static bool check_handle_member(Thread *self, MemberRef *ref, ReferenceKind kind, u32 index)
{
    if (kind <= REF_PUT_STATIC) {
        ref->check_access = false;
        return link_field(self, ref);
    }
    if (ref->interface_ref != class_is_interface(ref->named)) {
        throw_handle_kind(self, ref, index);
        return false;
    }
    Opcode opcode = reference_kind_opcode(kind);
    Method *method = link_method(self, ref, opcode);
    return method && link_call(self, ref, method, opcode, &(Call){0});
}

static Object *resolve_method_handle(Thread *self, ClassFile *file, u32 index)
{
    const u8 *entry = pool_entry(file, index);
    ReferenceKind kind = entry[0];
    MemberRef ref;
    if (!member_ref_at(self, file, read_u16(entry + 1), &ref) ||
        !check_handle_member(self, &ref, kind, index))
        return NULL;
    Object *type = resolve_descriptor(self, ref.user, ref.descriptor);
    Object *name = type ? string_of_symbol(self, ref.name) : NULL;
    if (!name)
        return NULL;
    Value arguments[] = {
        {.l = class_mirror(ref.user)}, {.i = kind}, {.l = class_mirror(ref.named)}, {.l = name}, {.l = type}};
    return call_known(self, KNOWN_MethodHandleNatives_linkMethodHandleConstant, arguments).l;
}

/* Bootstrap methods */

/* Any loadable constant, boxed. It may be null, so the caller looks for an exception. */
static Object *resolve_argument(Thread *self, ClassFile *file, u32 index)
{
    static const BasicType numbers[] = {[POOL_INTEGER] = TYPE_INT,
                                        [POOL_FLOAT] = TYPE_FLOAT,
                                        [POOL_LONG] = TYPE_LONG,
                                        [POOL_DOUBLE] = TYPE_DOUBLE};
    PoolTag tag = pool_tag(file, index);
    if (tag <= POOL_DOUBLE)
        return box_value(self, numbers[tag], (Value){.j = (i64)pool_number_bits(file, index)});
    const Ref *root = resolve_constant(self, file, index);
    return root ? decode(load_acquire(root)) : NULL;
}

/* The library takes null for no argument, a lone one as it is unless that would mislead, or an Object[]. */
static Object *resolve_arguments(Thread *self, ClassFile *file, const u8 *list)
{
    u16 count = read_u16(list);
    Object *arguments = count ? new_array(self, array_classes[TYPE_OBJECT], count) : NULL;
    for (i32 i = 0; i < count && !has_exception(self); i++)
        array_set(arguments, i, resolve_argument(self, file, read_u16(list + 2 + 2 * i)));
    Object *lone = arguments && count == 1 ? array_get(arguments, 0) : NULL;
    return lone && !class_is_array(class_of(lone)) ? lone : arguments;
}

/* Calls linkDynamicConstant, or linkCallSite with `appendix` as its last argument. */
static Object *run_bootstrap(Thread *self, ClassFile *file, u32 index, KnownMethod linker, Object *appendix)
{
    /* A constant may be its own argument, and that recursion meets no Java frame. */
    if ((uintptr_t)__builtin_frame_address(0) < self->c_stack_limit) {
        throw_stack_overflow(self);
        return NULL;
    }
    const u8 *specifier = file->bytes + file->bootstrap_offsets[read_u16(pool_entry(file, index))];
    Object *method = resolve_argument(self, file, read_u16(specifier));
    Object *name = method ? string_of_symbol(self, pool_member_name(file, index)) : NULL;
    Object *type = name ? resolve_descriptor(self, file->holder, pool_member_descriptor(file, index)) : NULL;
    Object *extra = type ? resolve_arguments(self, file, specifier + 2) : NULL;
    if (has_exception(self))
        return NULL;
    Value arguments[] = {{.l = class_mirror(file->holder)},
                         {.l = method},
                         {.l = name},
                         {.l = type},
                         {.l = extra},
                         {.l = appendix}};
    return call_known(self, linker, arguments).l;
}

/* Constants */

static const Ref *resolve_string(Thread *self, ClassFile *file, u32 index)
{
    Ref *root = &file->resolved[index];
    if (LIKELY(load_acquire(root)))
        return root;
    Object *string = self ? pool_string(self, file, read_u16(pool_entry(file, index))) : NULL;
    if (!string || !(string = string_intern(self, string)))
        return NULL;
    heap_keep(file->holder->realm, root, string);
    return root;
}

static Object *compute_constant(Thread *self, ClassFile *file, u32 index)
{
    switch (pool_tag(file, index)) {
    case POOL_METHOD_TYPE: return resolve_method_type(self, file->holder, pool_name(file, index));
    case POOL_METHOD_HANDLE: return resolve_method_handle(self, file, index);
    default: return run_bootstrap(self, file, index, KNOWN_MethodHandleNatives_linkDynamicConstant, NULL);
    }
}

/* The linkage of an outcome that was found, or NULL. */
static Linkage *replay(Thread *self, Outcome *outcome)
{
    if (outcome && outcome->failure && self)
        outcome_replay(self, outcome);
    return outcome && !outcome->failure ? &outcome->linkage : NULL;
}

const Ref *resolve_constant(Thread *self, ClassFile *file, u32 index)
{
    PoolTag tag = pool_tag(file, index);
    if (tag == POOL_STRING)
        return resolve_string(self, file, index);
    if (tag == POOL_CLASS) {
        Class *cls = resolve_class(self, file, index);
        return cls ? &cls->mirror : NULL;
    }
    Outcome *outcome = outcome_find(file, index, NULL);
    if (!outcome && self)
        outcome = outcome_settle(self, file, index, NULL, NULL, compute_constant(self, file, index));
    Linkage *linkage = replay(self, outcome);
    return linkage ? &linkage->appendix : NULL;
}

const Ref *peek_constant(ClassFile *file, u32 index)
{
    return resolve_constant(NULL, file, index);
}

/* Calls */

/* Records what linkCallSite or linkMethod has returned, or thrown. */
static Outcome *settle_linkage(Thread *self, ClassFile *file, u32 index, const u8 *site, Object *member_name,
                               Object *appendix)
{
    if (!member_name || !class_initialize(self, member_name_method(member_name)->holder))
        return outcome_settle(self, file, index, site, NULL, NULL);
    return outcome_settle(self, file, index, site, member_name_method(member_name), array_get(appendix, 0));
}

static Outcome *link_by_shortcut(Thread *self, ClassFile *file, u32 index, const u8 *site, bool *has_shortcut)
{
    Shortcut shortcut;
    *has_shortcut = shortcut_call_site(self, file, index, &shortcut);
    return *has_shortcut ? outcome_settle(self, file, index, site, shortcut.adapter, shortcut.appendix)
                         : NULL;
}

static Outcome *link_call_site(Thread *self, ClassFile *file, u32 index, const u8 *site)
{
    bool has_shortcut;
    Outcome *outcome = link_by_shortcut(self, file, index, site, &has_shortcut);
    if (has_shortcut)
        return outcome;
    Object *appendix = new_array(self, array_classes[TYPE_OBJECT], 1);
    if (!appendix)
        return NULL;
    Object *member_name = run_bootstrap(self, file, index, KNOWN_MethodHandleNatives_linkCallSite, appendix);
    return settle_linkage(self, file, index, site, member_name, appendix);
}

Linkage *resolve_call_site(Thread *self, ClassFile *file, u32 index, const u8 *site)
{
    Outcome *outcome = outcome_find(file, index, site);
    return replay(self, outcome || !self ? outcome : link_call_site(self, file, index, site));
}

Linkage *resolve_call_site_by_shortcut(Thread *self, ClassFile *file, u32 index, const u8 *site)
{
    bool has_shortcut;
    return replay(self, outcome_find(file, index, site)
                            ?: link_by_shortcut(self, file, index, site, &has_shortcut));
}

Linkage *peek_call_site(ClassFile *file, u32 index, const u8 *site)
{
    return resolve_call_site(NULL, file, index, site);
}

static Outcome *link_invoker(Thread *self, ClassFile *file, u32 index, const Method *declared)
{
    Object *type = resolve_method_type(self, file->holder, pool_member_descriptor(file, index));
    Object *name = type ? string_of_symbol(self, declared->name) : NULL;
    Object *appendix = name ? new_array(self, array_classes[TYPE_OBJECT], 1) : NULL;
    Value arguments[] = {{.l = class_mirror(file->holder)},
                         {.i = REF_INVOKE_VIRTUAL},
                         {.l = class_mirror(declared->holder)},
                         {.l = name},
                         {.l = type},
                         {.l = appendix}};
    Object *member_name =
        appendix ? call_known(self, KNOWN_MethodHandleNatives_linkMethod, arguments).l : NULL;
    return settle_linkage(self, file, index, NULL, member_name, appendix);
}

Linkage *resolve_invoker(Thread *self, ClassFile *file, u32 index, const Method *declared)
{
    Outcome *outcome = outcome_find(file, index, NULL);
    return replay(self, outcome || !self ? outcome : link_invoker(self, file, index, declared));
}
