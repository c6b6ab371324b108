/* heap_dump.c: the HPROF format, version 1.0.2.
 *
 * An object's id is its offset in the heap, a class's that of its mirror, and a name's the address of its
 * Symbol. This is the one place where a file is written with the world stopped. Rejected: writing from a
 * forked copy, which may double the memory of a process that has just run out of it. */
#include "tools/heap_dump.h"

#include "heap/host.h"
#include "heap/root_set.h"
#include "interp/stack.h"
#include "link/loader.h"
#include "thread/safepoint.h"
#include "tools/dump_file.h"

#include <inttypes.h>
#include <time.h>

enum RecordTag { TAG_TEXT = 1, TAG_LOAD_CLASS, TAG_FRAME = 4, TAG_TRACE, TAG_SEGMENT = 0x1C, TAG_END = 0x2C };

enum ItemTag {
    ITEM_HANDLE_ROOT = 1,
    ITEM_FRAME_ROOT = 3,
    ITEM_CLASS_ROOT = 5,
    ITEM_THREAD_ROOT = 8,
    ITEM_CLASS = 0x20,
    ITEM_INSTANCE,
    ITEM_OBJECT_ARRAY,
    ITEM_PRIMITIVE_ARRAY,
};

enum {
    ID = 8,           /* bytes */
    HPROF_OBJECT = 2, /* the other types are numbered as in BasicType */
    EMPTY_TRACE = 1,  /* where every object says it was allocated */
    LINE_NATIVE = -3,
    UNKNOWN_FRAME = -1,
};

/* A segment's length has 32 bits, so longer arrays are cut short. */
#define LONGEST_ARRAY (3 * GB)

typedef struct Dump {
    RootVisitor visitor;
    DumpFile file;
    /* The file cannot be rewritten, so a segment stays here until its length is known. */
    u8 *buffer;
    size_t buffered, capacity;
    size_t segment; /* where in the buffer its contents begin */
    Map names;      /* that have been written */
    u64 frames;
    u32 thread_number; /* whose roots are being visited, from 1; 0 for the handles */
} Dump;

/* Output */

static void flush(Dump *dump)
{
    dump_file_write(&dump->file, dump->buffer, dump->buffered);
    dump->buffered = 0;
}

static bool has_block(const Dump *dump)
{
    return dump->buffered >= DUMP_BLOCK_SIZE / 2;
}

/* The low `size` bytes, the most significant first. */
static inline void put(Dump *dump, size_t size, u64 value)
{
    if (UNLIKELY(dump->buffered + sizeof value > dump->capacity))
        dump->buffer = reallocate(dump->buffer, dump->capacity += DUMP_BLOCK_SIZE);
    value = htobe64(value << (64 - 8 * size));
    memcpy(dump->buffer + dump->buffered, &value, sizeof value);
    dump->buffered += size;
}

static void put_ref(Dump *dump, Ref ref)
{
    put(dump, ID, (u64)ref << REF_SHIFT);
}

static void put_bytes(Dump *dump, const char *bytes, size_t size)
{
    while (size--)
        put(dump, 1, (u8)*bytes++);
}

static size_t value_size(BasicType type)
{
    return type == TYPE_OBJECT ? ID : (size_t)1 << type_facts[type].shift;
}

static void put_type(Dump *dump, BasicType type)
{
    put(dump, 1, type == TYPE_OBJECT ? HPROF_OBJECT : type);
}

static void put_value(Dump *dump, BasicType type, const void *address)
{
    put(dump, value_size(type), load_slot(type, address) << (type == TYPE_OBJECT ? REF_SHIFT : 0));
}

static void begin_record(Dump *dump, enum RecordTag tag, size_t length)
{
    if (has_block(dump))
        flush(dump);
    put(dump, 1, tag);
    put(dump, 4, 0); /* microseconds since the header's time */
    put(dump, 4, length);
}

static void begin_segment(Dump *dump)
{
    begin_record(dump, TAG_SEGMENT, 0);
    dump->segment = dump->buffered;
}

/* `to_come` more bytes belong to it. */
static void end_segment(Dump *dump, size_t to_come)
{
    u32 length = htobe32((u32)(dump->buffered - dump->segment + to_come));
    memcpy(dump->buffer + dump->segment - sizeof length, &length, sizeof length);
}

static void begin_item(Dump *dump, enum ItemTag tag, Ref subject)
{
    if (has_block(dump)) {
        end_segment(dump, 0);
        begin_segment(dump);
    }
    put(dump, 1, tag);
    put_ref(dump, subject);
}

/* What comes before the heap: names, classes and stacks */

static uintptr_t declare_name(Dump *dump, Symbol *name)
{
    if (!map_get(&dump->names, name)) {
        map_put(&dump->names, name, name);
        begin_record(dump, TAG_TEXT, ID + name->length);
        put(dump, ID, (uintptr_t)name);
        put_bytes(dump, name->text, name->length);
    }
    return (uintptr_t)name;
}

/* `field` points at each field that the class declares, static or not as asked. */
#define FOR_EACH_FIELD(field, cls, statics)                                        \
    for (const Field *field = (cls)->file ? (cls)->file->fields : NULL;            \
         field && field < (cls)->file->fields + (cls)->file->field_count; field++) \
        if (!field->injected && (bool)(field->access & ACC_STATIC) == (statics))

static void for_each_class(Dump *dump, void (*function)(Dump *, const Class *))
{
    for (const Realm *realm = realms; realm; realm = realm->next) {
        for (const Class *cls = realm->classes; cls; cls = cls->next_in_realm) {
            if (cls->mirror && !class_is_primitive(cls))
                function(dump, cls);
        }
    }
}

static void declare_class(Dump *dump, const Class *cls)
{
    for (u32 i = 0; cls->file && i < cls->file->field_count; i++)
        declare_name(dump, cls->file->fields[i].name);
    uintptr_t name = declare_name(dump, cls->name);
    begin_record(dump, TAG_LOAD_CLASS, 4 + ID + 4 + ID);
    put(dump, 4, low_pointer(cls));
    put_ref(dump, cls->mirror);
    put(dump, 4, EMPTY_TRACE);
    put(dump, ID, name);
}

static void declare_frame(Dump *dump, const Method *method, i32 bci)
{
    Symbol *source = class_file_source_name(method->file);
    uintptr_t names[] = {declare_name(dump, method->name), declare_name(dump, method->descriptor),
                         declare_name(dump, source ?: SYMBOL("Unknown Source"))};
    begin_record(dump, TAG_FRAME, 4 * ID + 4 + 4);
    put(dump, ID, ++dump->frames);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        put(dump, ID, names[i]);
    put(dump, 4, low_pointer(method->holder));
    put(dump, 4,
        (u32)(bci == BCI_NATIVE ? LINE_NATIVE
                                : bytecode_line(method->file, method->code_attribute, (u32)bci)));
}

/* Thread 0 is none, and has the empty trace. */
static void declare_trace(Dump *dump, u32 thread_number)
{
    u64 first = dump->frames;
    if (thread_number) {
        for (StackWalk walk = stack_walk(threads.items[thread_number - 1]); stack_walk_next(&walk);)
            declare_frame(dump, walk.method, walk.bci);
    }
    begin_record(dump, TAG_TRACE, 3 * 4 + (dump->frames - first) * ID);
    put(dump, 4, EMPTY_TRACE + thread_number);
    put(dump, 4, thread_number);
    put(dump, 4, dump->frames - first);
    while (first < dump->frames)
        put(dump, ID, ++first);
}

/* The heap */

static size_t instance_bytes(const Class *cls)
{
    size_t size = 0;
    for (; cls; cls = cls->super) {
        FOR_EACH_FIELD (field, cls, false)
            size += value_size(field->type);
    }
    return size;
}

static void dump_fields(Dump *dump, const Class *cls, bool statics)
{
    u32 count = 0;
    FOR_EACH_FIELD (field, cls, statics)
        count++;
    put(dump, 2, count);
    FOR_EACH_FIELD (field, cls, statics) {
        put(dump, ID, (uintptr_t)field->name);
        put_type(dump, field->type);
        if (statics)
            put_value(dump, field->type, (u8 *)class_mirror(cls) + field->offset);
    }
}

static void dump_class(Dump *dump, const Class *cls)
{
    if (cls->realm->permanent)
        begin_item(dump, ITEM_CLASS_ROOT, cls->mirror);
    begin_item(dump, ITEM_CLASS, cls->mirror);
    put(dump, 4, EMPTY_TRACE);
    put_ref(dump, cls->super ? cls->super->mirror : 0);
    const u32 links[] = {offsets.Class_classLoader, offsets.Class_signers, offsets.Class_protectionDomain};
    for (size_t i = 0; i < COUNT_OF(links); i++)
        put_value(dump, TYPE_OBJECT, (u8 *)class_mirror(cls) + links[i]);
    put(dump, ID, 0); /* two are reserved */
    put(dump, ID, 0);
    put(dump, 4, instance_bytes(cls));
    put(dump, 2, 0); /* constants */
    dump_fields(dump, cls, true);
    dump_fields(dump, cls, false);
}

static void dump_array(Dump *dump, Object *array)
{
    const Class *cls = class_of(array);
    BasicType type = class_component(cls)->type;
    size_t length = MIN((size_t)array_length(array), LONGEST_ARRAY / value_size(type));
    begin_item(dump, type == TYPE_OBJECT ? ITEM_OBJECT_ARRAY : ITEM_PRIMITIVE_ARRAY, encode(array));
    put(dump, 4, EMPTY_TRACE);
    put(dump, 4, length);
    if (type == TYPE_OBJECT)
        put_ref(dump, cls->mirror);
    else
        put_type(dump, type);
    bool is_long = length * value_size(type) > DUMP_BLOCK_SIZE / 2;
    if (is_long)
        end_segment(dump, length * value_size(type));
    for (size_t i = 0; i < length; i++) {
        put_value(dump, type, (u8 *)array_data(array) + (i << cls->element_shift));
        if (is_long && has_block(dump))
            flush(dump);
    }
    if (is_long)
        begin_segment(dump);
}

static void dump_object(Object *object, void *context)
{
    Dump *dump = context;
    const Class *cls = class_of(object);
    if (class_is_array(cls)) {
        dump_array(dump, object);
    } else if (cls->shape != SHAPE_MIRROR || !mirror_class(object) ||
               class_is_primitive(mirror_class(object))) {
        begin_item(dump, ITEM_INSTANCE, encode(object));
        put(dump, 4, EMPTY_TRACE);
        put_ref(dump, cls->mirror);
        put(dump, 4, instance_bytes(cls));
        for (; cls; cls = cls->super) {
            FOR_EACH_FIELD (field, cls, false)
                put_value(dump, field->type, (u8 *)object + field->offset);
        }
    }
}

static void dump_root(RootVisitor *visitor, Ref *root)
{
    Dump *dump = (Dump *)visitor;
    Ref ref;
    memcpy(&ref, root, sizeof ref);
    if (!ref)
        return;
    begin_item(dump, dump->thread_number ? ITEM_FRAME_ROOT : ITEM_HANDLE_ROOT, ref);
    if (dump->thread_number) {
        put(dump, 4, dump->thread_number);
        put(dump, 4, (u32)UNKNOWN_FRAME);
    } else {
        put(dump, ID, (uintptr_t)root);
    }
}

static void dump_roots(Dump *dump)
{
    roots_visit_handles(&dump->visitor, false);
    for (dump->thread_number = 1; dump->thread_number <= threads.count; dump->thread_number++) {
        Thread *thread = threads.items[dump->thread_number - 1];
        if (!thread->carrier)
            continue;
        begin_item(dump, ITEM_THREAD_ROOT, thread->carrier);
        put(dump, 4, dump->thread_number);
        put(dump, 4, EMPTY_TRACE + dump->thread_number);
        host_visit_thread(thread, &dump->visitor);
    }
}

static void dump_everything(void *argument)
{
    static const char signature[] = "JAVA PROFILE 1.0.2";
    Dump *dump = argument;
    put_bytes(dump, signature, sizeof signature);
    put(dump, 4, ID);
    put(dump, 8, (u64)time(NULL) * 1000);
    declare_trace(dump, 0);
    for_each_class(dump, declare_class);
    for (u32 number = 1; number <= threads.count; number++)
        declare_trace(dump, number);

    begin_segment(dump);
    for_each_class(dump, dump_class);
    heap_for_each_object(dump_object, dump);
    dump_roots(dump);
    end_segment(dump, 0);
    begin_record(dump, TAG_END, 0);
    flush(dump);
}

i64 heap_dump(Thread *self, DumpRequest request)
{
    Dump dump = {.visitor = {.visit = dump_root}};
    if (!dump_file_open(&dump.file, request.path, request.overwrite, request.gzip_level))
        return -1;
    if (request.live_only)
        heap_collect(self, "Heap Dump Initiated GC");
    if (safepoint_world_is_stopped())
        dump_everything(&dump);
    else
        safepoint_run(self, "HeapDump", dump_everything, &dump);
    free(dump.buffer);
    map_free(&dump.names);
    return dump_file_close(&dump.file);
}

void heap_dump_and_report(Thread *self, FILE *out, DumpRequest request)
{
    fprintf(out, "Dumping heap to %s ...\n", request.path);
    fflush(out);
    i64 start = os_nanos(), size = heap_dump(self, request);
    if (size < 0)
        fprintf(out, "Unable to create %s: %m\n", request.path);
    else
        fprintf(out, "Heap dump file created [%" PRId64 " bytes in %.3f secs]\n", size,
                (double)(os_nanos() - start) / NANOS_PER_SECOND);
    fflush(out);
}
