#include "jfr/constants.h"

#include "jfr/encode.h"
#include "jfr/storage.h"
#include "link/module.h"
#include "link/strings.h"
#include "record/stack_table.h"
#include "thread/platform_thread.h"

enum { STACK_TABLE_LIMIT = 64 * MB, ADDRESS_BITS = 28, TEXT_KEY_BITS = 56 };
#define SERVICE_THREAD_KEYS (UINT64_C(1) << 48)

/* Some readers take these keys for granted. */
typedef enum FrameType { TYPE_INTERPRETED, TYPE_COMPILED, TYPE_INLINED, TYPE_NATIVE } FrameType;
static const char frame_type_names[][16] = {"Interpreted", "JIT compiled", "Inlined", "Native"};

typedef struct Pool {
    Map known; /* the keys of this epoch, plus one */
    ByteVector entries;
    u32 count; /* of the entries, which have not been taken */
} Pool;

u32 constants_epoch;
static StackTable *stacks;

/* It is not held while a constant is encoded, so two threads may both do that. */
static Mutex lock = {.rank = RANK_LEAF};
static Pool *pools; /* by the id of their type */
static size_t size;

static bool is_known(const JfrType *type, u64 key)
{
    mutex_lock(&lock);
    bool known = map_get(&pools[type->id].known, (void *)(key + 1));
    mutex_unlock(&lock);
    return known;
}

/* Frees the value. */
static void add_encoded(const JfrType *type, u64 key, ByteVector *value)
{
    Pool *pool = &pools[type->id];
    mutex_lock(&lock);
    if (type->id && !map_get(&pool->known, (void *)(key + 1))) {
        map_put(&pool->known, (void *)(key + 1), pool);
        put_varint(&pool->entries, key);
        put_bytes(&pool->entries, value->items, value->count);
        pool->count++;
        store_relaxed(&size, size + value->count + 2 * sizeof(MapEntry));
    }
    mutex_unlock(&lock);
    vector_free(value);
    storage_note_constants(constants_size());
}

static void add(const JfrType *type, u64 key, const Datum *data)
{
    ByteVector value = {0};
    put_fields(&value, type, data, NULL);
    add_encoded(type, key, &value);
}

/* The data are evaluated only if the key is new. */
#define CONSTANT(type, key, ...)                \
    ({                                          \
        u64 key_ = key;                         \
        if (!is_known(type, key_))              \
            add(type, key_, DATA(__VA_ARGS__)); \
        key_;                                   \
    })

/* Texts */

static u64 hash_text(u64 hash, const char *text)
{
    do {
        hash = (hash ^ (u8)*text) * GOLDEN_RATIO;
        hash ^= hash >> 29;
    } while (*text++);
    return hash >> (64 - TEXT_KEY_BITS) ?: 1;
}

u64 text_key(const JfrType *type, const char *text)
{
    return CONSTANT(type, hash_text(0, text), {type->fields[0].name, .text = text});
}

void constants_add_string(u64 key, const Object *string)
{
    ByteVector value = {0};
    put_java_string(&value, string);
    add_encoded(jfr_type(JFR_String), key, &value);
}

/* Metadata */

static u64 serial_of(u32 *serial)
{
    static u32 last;
    if (!load_relaxed(serial))
        compare_and_set(serial, 0, fetch_add(&last, 1) + 1);
    return load_relaxed(serial);
}

static u64 metadata_id(Realm *realm, const void *metadata)
{
    return serial_of(&realm->serial) << ADDRESS_BITS | low_pointer(metadata) / 8;
}

static const char *text_of(const Symbol *symbol)
{
    return symbol ? symbol->text : NULL;
}

u64 class_id(const Class *cls)
{
    return JFR_ID_LIMIT + serial_of(&((Class *)cls)->serial);
}

u64 loader_key(const Loader *loader)
{
    u64 key = serial_of(&loader->realm->serial);
    if (is_known(jfr_type(JFR_ClassLoader), key))
        return key;
    const Object *object = decode(loader->object);
    AUTO_FREE char *name = object ? string_to_utf8(get_object(object, offsets.ClassLoader_name)) : NULL;
    add(jfr_type(JFR_ClassLoader), key,
        DATA({"type", .number = object ? class_key(class_of(object)) : 0},
             {"name", .text = object ? name : "bootstrap"}));
    return key;
}

static u64 module_key(const Module *module)
{
    return CONSTANT(jfr_type(JFR_Module), metadata_id(module->loader->realm, module),
                    {"name", .text = text_of(module->name)}, {"version", .text = text_of(module->version)},
                    {"location", .text = text_of(module->location)},
                    {"classLoader", .number = loader_key(module->loader)});
}

static u64 package_key(const Package *package)
{
    const Module *module = package->module;
    if (!package->name->length)
        return 0;
    return CONSTANT(jfr_type(JFR_Package), metadata_id(module->loader->realm, package),
                    {"name", .text = package->name->text}, {"module", .number = module_key(module)},
                    {"exported", .number = !module->name || module->open || package->exported_to_all ||
                                           package->exported_to_all_unnamed || package->exported_to.count});
}

static u64 class_constant(const Class *cls, u16 modifiers)
{
    return CONSTANT(jfr_type(JFR_Class), class_id(cls), {"classLoader", .number = loader_key(cls->loader)},
                    {"name", .text = cls->name->text},
                    {"package", .number = class_is_primitive(cls) ? 0 : package_key(cls->package)},
                    {"modifiers", .number = modifiers}, {"hidden", .number = cls->hidden});
}

u64 class_key(const Class *cls)
{
    return cls ? class_constant(cls, FIELD_AT(u16, class_mirror(cls), offsets.Class_modifiers)) : 0;
}

u64 unloaded_class_key(const Class *cls)
{
    const Loader *loader = cls->loader;
    if (realm_survives(cls->realm))
        return class_key(cls);
    if (!realm_survives(loader->realm))
        CONSTANT(jfr_type(JFR_ClassLoader), serial_of(&loader->realm->serial),
                 {"type", .number = unloaded_class_key(loader->cls)});
    return class_constant(cls, cls->access & ~ACC_SUPER);
}

u64 method_key(const Method *method)
{
    if (!method)
        return 0;
    return CONSTANT(jfr_type(JFR_Method), metadata_id(method->holder->realm, method),
                    {"type", .number = class_key(method->holder)}, {"name", .text = method->name->text},
                    {"descriptor", .text = method->descriptor->text}, {"modifiers", .number = method->access},
                    {"hidden", .number = method->hidden});
}

/* Stacks */

static u64 describe_method(Method *method, void *unused)
{
    return method_key(method);
}

static FrameType frame_type(const KeptFrame *frame)
{
    return frame->method->is_native          ? TYPE_NATIVE
           : frame->tier == TIER_INTERPRETED ? TYPE_INTERPRETED
           : frame->tier == TIER_INLINED     ? TYPE_INLINED
                                             : TYPE_COMPILED;
}

u64 stack_key(const Stack *stack)
{
    KeptStack *kept = stack->count ? stack_table_intern(stacks, stack, 0) : NULL;
    if (!kept)
        return 0;
    if (!load_acquire(&kept->weight)) {
        ByteVector frames = {0};
        for (const KeptFrame *frame = kept->frames; frame < kept->frames + kept->count; frame++)
            put_fields(&frames, jfr_type(JFR_StackFrame),
                       DATA({"method", .number = frame->method->token}, {"lineNumber", .number = frame->line},
                            {"bytecodeIndex", .number = frame->bci}, {"type", .number = frame_type(frame)}),
                       NULL);
        add(jfr_type(JFR_StackTrace), kept->id,
            DATA({"truncated", .number = kept->truncated},
                 {"frames", .number = kept->count, .items = &frames}));
        vector_free(&frames);
        store_release(&kept->weight, 1);
    }
    return kept->id;
}

/* Threads */

static u64 named_group_key(u64 parent, const char *name)
{
    return CONSTANT(jfr_type(JFR_ThreadGroup), hash_text(parent, name ?: ""), {"parent", .number = parent},
                    {"name", .text = name});
}

static u64 group_key(const Object *group)
{
    if (!group)
        return 0;
    AUTO_FREE char *name = string_to_utf8(get_object(group, offsets.ThreadGroup_name));
    return named_group_key(group_key(get_object(group, offsets.ThreadGroup_parent)), name);
}

u64 thread_key(const EventThread *thread)
{
    u64 key = thread->id ? (u64)thread->id : SERVICE_THREAD_KEYS + (u32)thread->os_id;
    if (is_known(jfr_type(JFR_Thread), key))
        return key;
    AUTO_FREE char *own_name = thread_name_text(thread->object);
    const char *name = own_name ?: thread->name ?: "";
    const Object *holder = thread->object ? get_object(thread->object, offsets.Thread_holder) : NULL;
    u64 group = thread->is_virtual ? named_group_key(0, "VirtualThreads")
                : holder           ? group_key(get_object(holder, offsets.FieldHolder_group))
                                   : 0;
    add(jfr_type(JFR_Thread), key,
        DATA({"osName", .text = thread->is_virtual ? NULL : name},
             {"osThreadId", .number = thread->is_virtual ? 0 : thread->os_id},
             {"javaName", .text = thread->id ? name : NULL}, {"javaThreadId", .number = thread->id},
             {"group", .number = group}, {"virtual", .number = thread->is_virtual}));
    return key;
}

void constants_add_live_threads(void)
{
    LIST_FOR_EACH (PlatformThread, platform, &live_threads) {
        Object *object = handle_get(platform->object);
        thread_key(&(EventThread){.id = FIELD_AT(i64, object, offsets.Thread_tid),
                                  .os_id = platform->thread ? platform->thread->os_id : 0,
                                  .object = object});
    }
}

/* Epochs */

bool constants_take(ByteVector *out)
{
    mutex_lock(&lock);
    u32 count = 0;
    for (u32 id = 0; id < JFR_ID_LIMIT; id++)
        count += pools[id].count > 0;
    put_varint(out, count);
    for (u32 id = 0; id < JFR_ID_LIMIT; id++) {
        Pool *pool = &pools[id];
        if (!pool->count)
            continue;
        put_varint(out, id);
        put_varint(out, pool->count);
        put_bytes(out, pool->entries.items, pool->entries.count);
        vector_free(&pool->entries);
        pool->count = 0;
    }
    mutex_unlock(&lock);
    return count > 0;
}

size_t constants_size(void)
{
    return load_relaxed(&size) + stack_table_size(stacks);
}

void constants_begin_epoch(void)
{
    if (constants_epoch++)
        stack_table_free(stacks);
    else
        pools = allocate(JFR_ID_LIMIT * sizeof(Pool));
    stacks = stack_table_new(STACK_TABLE_LIMIT, describe_method, NULL);
    for (u32 id = 0; id < JFR_ID_LIMIT; id++) {
        map_free(&pools[id].known);
        vector_free(&pools[id].entries);
        pools[id] = (Pool){0};
    }
    size = 0;
    for (u32 type = 0; type < COUNT_OF(frame_type_names); type++)
        add(jfr_type(JFR_FrameType), type, DATA({"description", .text = frame_type_names[type]}));
    /* This makes the library add its strings again. */
    FIELD_AT(i16, class_mirror(known_classes[KNOWN_StringPool]), offsets.StringPool_generation)++;
}
