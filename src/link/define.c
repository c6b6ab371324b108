/* define.c: creating classes, array classes and primitive types (JVMS 5.3.3, 5.3.5).
 *
 * A Class ends in its vtable, whose length is known last. So it is worked out as a draft on the C stack, and
 * then copied to its realm. Whatever a failed definition allocated stays in the realm, unreachable; so a
 * loader that keeps failing has its definitions rehearsed first. */
#include "link/define.h"

#include "base/activity.h"
#include "base/launch.h"
#include "base/log.h"
#include "base/options.h"
#include "base/os.h"
#include "base/persistent.h"
#include "classfile/bytecodes.h"
#include "classfile/parser.h"
#include "heap/host.h"
#include "link/boot_path.h"
#include "link/dictionary.h"
#include "link/event_class.h"
#include "link/hidden_names.h"
#include "link/hierarchy.h"
#include "link/layout.h"
#include "link/metadata_room.h"
#include "link/mirror.h"
#include "link/training.h"
#include "link/vtable.h"
#include "thread/agent_hooks.h"
#include "thread/record_hooks.h"
#include "thread/upcall.h"

ClassTotals class_totals PERSISTENT;

static bool mirrors_are_possible PERSISTENT;
static Class **array_interfaces PERSISTENT;
enum { ARRAY_INTERFACE_COUNT = 2, WASTE_LIMIT = 1 * MB };

static bool is_identifier_character(void *self, u32 character, bool first)
{
    KnownMethod test = first ? KNOWN_Character_isJavaIdentifierStart : KNOWN_Character_isJavaIdentifierPart;
    return call_known(self, test, &(Value){.i = (i32)character}).i;
}

static const Bytes *keep_bytes(Realm *realm, Bytes bytes)
{
    Bytes *kept = realm_allocate(realm, sizeof(Bytes) + bytes.length);
    *kept = (Bytes){memcpy(kept + 1, bytes.start, bytes.length), bytes.length};
    return kept;
}

ClassFile *define_parse(Thread *self, const Definition *definition, Realm *realm)
{
    const Loader *loader = definition->loader;
    Bytes bytes = definition->bytes;
    if ((!definition->in_place || sections_are_open) && bytes.length)
        bytes.start =
            memcpy(realm_allocate_in(realm, SECTION_BYTES, bytes.length), bytes.start, bytes.length);
    ParseRequest request = {
        .realm = realm,
        .bytes = bytes,
        .name = definition->name ? definition->name->text : NULL,
        /* The boot loader's hidden classes are spun by java.lang.invoke. */
        .trusted = definition->generated ||
                   ((definition->in_place || (loader == boot_loader && definition->hidden)) &&
                    !options.BytecodeVerificationLocal),
        .privileged = definition->privileged || loader_is_privileged(loader),
        .may_pad = !options.RestrictContended,
        .hidden = definition->hidden,
        .preview_enabled = launch.preview_enabled,
        .inject_fields = loader == boot_loader && !definition->hidden,
        .is_identifier_character = is_identifier_character,
        .context = self,
    };
    ParseError error = {0};
    ClassFile *file = class_file_parse(&request, &error);
    if (!file) {
        VM_CHECK(mirrors_are_possible, "the class library is damaged: %s", error.message);
        throw_new(self,
                  error.unsupported_version ? KNOWN_UnsupportedClassVersionError
                  : error.module_info       ? KNOWN_NoClassDefFoundError
                                            : KNOWN_ClassFormatError,
                  "%s", error.message);
        free(error.message);
    } else if (definition->untransformed.start) {
        file->untransformed = keep_bytes(realm, definition->untransformed);
    }
    return file;
}

/* The name without a hidden class's suffix. */
static Symbol *checked_name(Thread *self, const Definition *definition, const ClassFile *file)
{
    Symbol *declared = pool_name(file, file->this_index);
    Symbol *name = definition->name ? definition->name : declared;
    if (name != declared && !definition->hidden) {
        throw_new(self, KNOWN_NoClassDefFoundError, "%s (wrong name: %s)", name->text, declared->text);
        return NULL;
    }
    if (!loader_is_privileged(definition->loader) && strncmp(name->text, "java/", 5) == 0) {
        AUTO_FREE char *loader = loader_describe(definition->loader);
        throw_new(self, KNOWN_SecurityException,
                  "Class loader (instance of): %s tried to load prohibited package name: %.*s", loader,
                  (int)(strrchr(name->text, '/') - name->text), symbol_external_name(name));
        return NULL;
    }
    return name;
}

static Shape shape_of(const Class *cls, KnownClass known)
{
    switch (known) {
    case KNOWN_Class: return SHAPE_MIRROR;
    case KNOWN_ClassLoader: return SHAPE_LOADER;
    case KNOWN_StackChunk: return SHAPE_STACK_CHUNK;
    case KNOWN_SoftReference: return SHAPE_SOFT_REFERENCE;
    case KNOWN_WeakReference: return SHAPE_WEAK_REFERENCE;
    case KNOWN_FinalReference: return SHAPE_FINAL_REFERENCE;
    case KNOWN_PhantomReference: return SHAPE_PHANTOM_REFERENCE;
    default: return cls->super ? cls->super->shape : SHAPE_PLAIN;
    }
}

static bool needs_finalizing(const Class *cls)
{
    const Method *finalize = class_declared_method(cls, SYMBOL("finalize"), SYMBOL("()V"));
    if (!finalize || finalize->vtable_index == NO_VTABLE_INDEX)
        return cls->super && cls->super->has_finalizer;
    if (launch.finalization_disabled)
        return false;
    if (!finalize->code_attribute)
        return true;
    Bytecode code = bytecode_at(cls->file, finalize->code_attribute);
    return code.length != 1 || code.start[0] != BC_RETURN;
}

static void set_traits(Class *cls, KnownClass known)
{
    cls->shape = shape_of(cls, known);
    cls->has_finalizer = needs_finalizing(cls);
    if (known == KNOWN_Event)
        cls->event_state = EVENT_CLASS;
    for (u32 index = 0; index < cls->all_interface_count; index++)
        cls->cloneable |= cls->all_interfaces[index] == known_classes[KNOWN_Cloneable];
    cls->record = cls->super && cls->super == known_classes[KNOWN_Record] && cls->access & ACC_FINAL &&
                  attribute_find(cls->file, cls->file->attributes, "Record").start;
}

static Class *build(Thread *self, const Definition *definition, Realm *realm, KnownClass *known)
{
    ClassFile *file = define_parse(self, definition, realm);
    Symbol *name = file ? checked_name(self, definition, file) : NULL;
    if (!name)
        return NULL;
    Loader *loader = definition->loader;
    Class draft = {
        .lookup = class_empty_lookup(),
        .realm = realm,
        .access = file->access,
        .type = TYPE_OBJECT,
        .hidden = definition->hidden,
        .trusted = definition->in_place || (loader == boot_loader && !definition->transformed),
        .generated = definition->generated,
        .name = definition->hidden ? hidden_name_new(name) : name,
        .file = file,
        .loader = loader,
        .package = package_of_class(loader, name),
    };
    if (!hierarchy_load_supertypes(self, &draft))
        return NULL;
    if (UNLIKELY(draft.super && load_relaxed(&draft.super->event_state))) {
        draft.event_state = EVENT_CLASS;
        draft.file = file = event_class_complete(self, definition, realm, file, draft.super);
    }
    Class *cls = file ? vtable_complete(self, &draft) : NULL;
    if (!cls)
        return NULL;

    *known = class_is_of_the_jdk(cls) && !cls->hidden ? known_class_id(name) : KNOWN_CLASS_COUNT;
    hierarchy_set_display(cls);
    layout_instance(cls, *known);
    set_traits(cls, *known);
    file->resolved[file->this_index] = low_pointer(cls);
    if (cls->hidden)
        cls->nest_host = definition->nest_host ? definition->nest_host : cls;
    if (boot_path_is_embedded(definition->bytes))
        for (u32 number = 0; number < file->method_count; number++)
            file->methods[number].hidden = true;
    return cls;
}

static Class *define_again(Thread *self, const Definition *definition, Class *first)
{
    if (definition->yields)
        return first;
    AUTO_FREE char *loader = loader_describe(definition->loader);
    AUTO_FREE char *origin = class_describe_origin(first, true);
    throw_new(self, KNOWN_LinkageError, "loader %s attempted duplicate %s definition for %s. (%s)", loader,
              class_describe_kind(first), class_external_name(first), origin);
    return NULL;
}

/* As build, but also throws if the loader already has, or must have, another class of that name. */
static Class *build_new(Thread *self, const Definition *definition, Realm *realm, KnownClass *known)
{
    Class *cls = build(self, definition, realm, known);
    if (!cls || cls->hidden)
        return cls;
    Class *first = dictionary_find_rival(self, cls);
    if (first && !definition->yields)
        return define_again(self, definition, first);
    return has_exception(self) ? NULL : cls;
}

/* Builds the class in a realm that is thrown away. A program cannot tell: the supertypes are loaded once. */
static bool rehearse(Thread *self, const Definition *definition)
{
    Realm *scratch = realm_new(boot_loader, true); /* listed, so that its symbols are kept */
    bool built = build_new(self, definition, scratch, &(KnownClass){0});
    arena_free(&scratch->arena);
    store_release(&scratch->permanent, false);
    return built;
}

static Class *define(Thread *self, const Definition *definition, Realm *realm)
{
    if (load_relaxed(&realm->wasted) > WASTE_LIMIT && !rehearse(self, definition))
        return NULL;
    KnownClass known;
    i64 start = event_clock(EVENT_CLASS_LOAD);
    Class *cls = build_new(self, definition, realm, &known);
    if (!cls) {
        fetch_add(&realm->wasted, sizeof(ClassFile) + definition->bytes.length);
        return NULL;
    }
    if (mirrors_are_possible &&
        !mirror_create(self, cls, definition->protection_domain, definition->class_data))
        return NULL;
    /* A host that is hidden itself may have nothing else to keep it. */
    if (definition->nest_host && definition->nest_host->hidden)
        heap_keep(realm, realm_allocate(realm, sizeof(Ref)), class_mirror(definition->nest_host));
    hierarchy_add(self, cls);
    Class *entry = cls->hidden ? cls : dictionary_record(self, cls->loader, cls, known);
    if (entry != cls)
        return entry ? define_again(self, definition, entry) : NULL;

    mirror_enlist(cls);
    if (definition->yields && cls->loader == boot_loader)
        store_release(&cls->package->boot_location, definition->source);
    if (definition->in_place) {
        store_relaxed(&cls->package->has_class_from_image, true);
        heap_keep(realm, &class_module(cls)->protection_domain, definition->protection_domain);
    }
    fetch_add(&class_totals.loaded, 1);
    fetch_add(&class_totals.loaded_bytes, cls->file->length);
    activity_note();
    log_info(LOG_CLASS_LOAD, "%s source: %s", class_external_name(cls),
             definition->source ? definition->source : "instance of a class loader");
    if (start)
        record_class_load(self, cls, start);
    TELL_AGENTS(agent_on_class_load(self, cls));
    return cls;
}

static Class *define_in_its_realm(Thread *self, const Definition *definition)
{
    if (!metadata_admit_class(self, definition->loader))
        return NULL;
    Loader *loader = definition->loader;
    if (definition->hidden && !definition->strong) {
        /* Nothing keeps the realm alive until the caller has the mirror. */
        Realm *realm = realm_new(loader, true);
        Class *cls = define(self, definition, realm);
        if (!cls)
            realm->loader = boot_loader; /* with no mirror, it may outlast its own */
        store_release(&realm->permanent, false);
        return cls;
    }
    Object *lock = definition->hidden ? NULL : loader_lock(self, loader);
    Class *cls = define(self, definition, loader->realm);
    loader_unlock(self, lock);
    return cls;
}

Class *class_define(Thread *self, const Definition *definition)
{
    return UNLIKELY(load_relaxed(&agents_present)) ? agent_define_class(self, definition, define_in_its_realm)
                                                   : define_in_its_realm(self, definition);
}

static Symbol *array_name(const Class *component)
{
    AUTO_FREE char *text = class_is_primitive(component)
                               ? format_string("[%c", type_facts[component->type].letter)
                           : class_is_array(component) ? format_string("[%s", component->name->text)
                                                       : format_string("[L%s;", component->name->text);
    return symbol_of(text);
}

/* The supertypes of T[] are Object and the arrays of T's supertypes. */
static bool set_array_display(Thread *self, Class *array, Class *component)
{
    array->display[0] = low_pointer(array->super);
    array->depth = NOT_IN_DISPLAY;
    for (u32 depth = 1; depth < DISPLAY_SIZE && component->display[depth - 1]; depth++) {
        Class *super = low_address(component->display[depth - 1]);
        if (super == component)
            array->depth = (u8)depth;
        Class *super_array = super == component ? array : class_array_of(self, super);
        if (!super_array)
            return false;
        array->display[depth] = low_pointer(super_array);
    }
    return true;
}

static NOINLINE Class *define_array(Thread *self, Class *component)
{
    Class *object = known_classes[KNOWN_Object];
    size_t vtable_size = object->vtable_length * sizeof(LowPointer);
    Class *array = realm_allocate_in(component->realm, SECTION_CLASSES, sizeof(Class) + vtable_size);
    u8 shift = type_facts[component->type].shift;
    *array = (Class){
        .instance_size = array_base_offset(shift),
        .shape = class_is_primitive(component) ? SHAPE_PRIMITIVE_ARRAY : SHAPE_OBJECT_ARRAY,
        .element_shift = shift,
        .state = CLASS_INITIALIZED,
        .lookup = class_empty_lookup(),
        .component = low_pointer(component),
        .realm = component->realm,
        .access = (component->access & ACC_PUBLIC) | ACC_ABSTRACT | ACC_FINAL,
        .type = TYPE_OBJECT,
        .cloneable = true,
        .name = array_name(component),
        .super = object,
        .interface_count = ARRAY_INTERFACE_COUNT,
        .all_interface_count = ARRAY_INTERFACE_COUNT,
        .interfaces = array_interfaces,
        .all_interfaces = array_interfaces,
        .loader = component->loader,
        .package = component->package,
        .nest_host = array,
        .vtable_length = object->vtable_length,
    };
    memcpy(array->vtable, object->vtable, vtable_size);
    if (!set_array_display(self, array, component) ||
        (mirrors_are_possible && !mirror_create(self, array, NULL, NULL)))
        return NULL;
    Class *first = compare_and_exchange(&component->array_class, NULL, array);
    if (first)
        return first;
    mirror_enlist(array);
    training_note_class(array->loader, array);
    return array;
}

Class *class_array_of(Thread *self, Class *component)
{
    Class *array = load_acquire(&component->array_class);
    return LIKELY(array) ? array : define_array(self, component);
}

static Class *define_primitive(BasicType type)
{
    Class *cls = realm_allocate(boot_loader->realm, sizeof(Class));
    *cls = (Class){
        .state = CLASS_INITIALIZED,
        .lookup = class_empty_lookup(),
        .realm = boot_loader->realm,
        .access = ACC_PUBLIC | ACC_ABSTRACT | ACC_FINAL,
        .type = type,
        .name = symbol_of(type_facts[type].keyword),
        .loader = boot_loader,
        .package = known_classes[KNOWN_Object]->package,
        .nest_host = cls,
    };
    hierarchy_set_display(cls);
    mirror_enlist(cls);
    return cls;
}

void define_basic_types(Thread *self)
{
    array_interfaces = realm_allocate(boot_loader->realm, ARRAY_INTERFACE_COUNT * sizeof(Class *));
    array_interfaces[0] = known_classes[KNOWN_Cloneable];
    array_interfaces[1] = known_classes[KNOWN_Serializable];
    for (BasicType type = TYPE_NONE + 1; type < TYPE_COUNT; type++) {
        if (type != TYPE_OBJECT)
            primitive_classes[type] = define_primitive(type);
        if (type != TYPE_VOID)
            array_classes[type] = class_array_of(self, type == TYPE_OBJECT ? known_classes[KNOWN_Object]
                                                                           : primitive_classes[type]);
    }
}

/* Oldest first, so that an array class finds its component's mirror. */
static bool create_mirrors(Thread *self, Class *newest)
{
    if (!newest)
        return true;
    if (!create_mirrors(self, newest->next_in_realm) || !mirror_create(self, newest, NULL, NULL))
        return false;
    KnownClass known = known_class_id(newest->name);
    if (known != KNOWN_CLASS_COUNT)
        known_register(known, newest); /* again, for its static fields */
    return true;
}

bool define_first_mirrors(Thread *self)
{
    mirrors_are_possible = true;
    return create_mirrors(self, boot_loader->realm->classes);
}
