/* unsafe.c: Unsafe's layout queries, native memory and bulk operations. The library has checked most
 * arguments. Its accessors are in unsafe_access.c. */
#include "api/unsafe.h"

#include "api/bulk.h"
#include "base/options.h"
#include "check/race.h"
#include "link/initialize.h"
#include "link/reflection.h"
#include "link/strings.h"
#include "thread/upcall.h"

static Class *class_argument(Slot mirror)
{
    return mirror_class(slot_object(mirror));
}

static Field *checked_field(Thread *self, Slot reflected, bool is_static)
{
    Field *field = reflected_field(slot_object(reflected));
    if (!(field->access & ACC_STATIC) != is_static)
        return field;
    throw_new(self, KNOWN_IllegalArgumentException, NULL);
    return NULL;
}

static Slot object_field_offset(Thread *self, Slot *arguments)
{
    Field *field = checked_field(self, arguments[1], false);
    return field ? field->offset : 0;
}

static Slot static_field_offset(Thread *self, Slot *arguments)
{
    Field *field = checked_field(self, arguments[1], true);
    return field ? field->offset : 0;
}

static Slot static_field_base(Thread *self, Slot *arguments)
{
    Field *field = checked_field(self, arguments[1], true);
    return field ? field->holder->mirror : 0;
}

static Slot named_field_offset(Thread *self, Slot *arguments)
{
    const ClassFile *file = class_argument(arguments[1])->file;
    const Symbol *name = string_to_symbol(slot_object(arguments[2]));
    for (u32 i = 0; file && i < file->field_count; i++) {
        if (file->fields[i].name == name && !file->fields[i].injected)
            return file->fields[i].offset;
    }
    throw_new(self, KNOWN_InternalError, NULL);
    return 0;
}

static Class *checked_array_class(Thread *self, Slot mirror)
{
    Class *cls = class_argument(mirror);
    if (class_is_array(cls))
        return cls;
    throw_new(self, KNOWN_IllegalArgumentException, "%s is not an array class", class_external_name(cls));
    return NULL;
}

static Slot array_base(Thread *self, Slot *arguments)
{
    Class *cls = checked_array_class(self, arguments[1]);
    return cls ? cls->instance_size : 0;
}

static Slot array_scale(Thread *self, Slot *arguments)
{
    Class *cls = checked_array_class(self, arguments[1]);
    return cls ? 1u << cls->element_shift : 0;
}

static Slot should_be_initialized(Thread *self, Slot *arguments)
{
    return !class_is_initialized(class_argument(arguments[1]));
}

static Slot allocate_instance(Thread *self, Slot *arguments)
{
    Class *cls = arguments[1] ? class_argument(arguments[1]) : NULL;
    if (!cls)
        throw_null_pointer(self);
    else if (class_is_primitive(cls))
        throw_new(self, KNOWN_InstantiationException, NULL);
    else if (class_is_array(cls) || cls->access & (ACC_ABSTRACT | ACC_INTERFACE))
        throw_new(self, KNOWN_InstantiationException, "%s", class_external_name(cls));
    else if (cls->shape == SHAPE_MIRROR)
        throw_new(self, KNOWN_IllegalAccessException, "%s", class_external_name(cls));
    else if (class_is_initialized(cls) || class_initialize(self, cls))
        return encode(new_instance(self, cls));
    return 0;
}

static Slot define_class(Thread *self, Slot *arguments)
{
    Object *bytes = slot_object(arguments[2]);
    i32 offset = (i32)arguments[3], length = (i32)arguments[4];
    if (offset < 0 || length > array_length(bytes) - offset) {
        throw_new(self, KNOWN_ArrayIndexOutOfBoundsException,
                  "Array region %d..%lld out of bounds for length %d", offset, (long long)offset + length,
                  array_length(bytes));
        return 0;
    }
    char *name = string_to_utf8(slot_object(arguments[1]));
    for (char *dot = name; dot && (dot = strchr(dot, '.'));)
        *dot = '/';
    Definition definition = {
        .loader = loader_of(slot_object(arguments[5])),
        .name = name ? symbol_of(name) : NULL,
        .bytes = {ARRAY_DATA(u8, bytes) + offset, (u32)length},
        .protection_domain = slot_object(arguments[6]),
    };
    free(name);
    Class *cls = class_define(self, &definition);
    return cls ? cls->mirror : 0;
}

static Slot throw_exception(Thread *self, Slot *arguments)
{
    if (arguments[1])
        throw_object(self, slot_object(arguments[1]));
    else
        throw_null_pointer(self);
    return 0;
}

static Slot get_uncompressed_object(Thread *self, Slot *arguments)
{
    return load_slot(TYPE_OBJECT, (const void *)arguments[1]);
}

static Slot get_load_average(Thread *self, Slot *arguments)
{
    return int_slot(getloadavg(ARRAY_DATA(double, slot_object(arguments[1])), (int)arguments[2]));
}

static Slot write_back(Thread *self, Slot *arguments)
{
    throw_new(self, KNOWN_UnsupportedOperationException, "writing back cache lines is not supported");
    return 0;
}

static Slot allocate_memory(Thread *self, Slot *arguments)
{
    return (Slot)malloc(arguments[1]);
}

/* The next two may have the kernel move or unmap gigabytes, so other threads do not wait for them. */
static Slot reallocate_memory(Thread *self, Slot *arguments)
{
    void *block = (void *)arguments[1];
    size_t size = arguments[3];
    thread_become_safe(self);
    block = realloc(block, size);
    thread_become_active(self);
    return (Slot)block;
}

static Slot free_memory(Thread *self, Slot *arguments)
{
    void *block = (void *)arguments[1];
    thread_become_safe(self);
    free(block);
    thread_become_active(self);
    return 0;
}

/* In a mapped file that has shrunk. Going on would take a signal for every few bytes. */
static bool has_faulted(const Thread *self)
{
    return load_relaxed(&self->requests) & REQUEST_ACCESS_ERROR;
}

static void reverse_elements(u8 *start, size_t size, size_t element_size)
{
    for (u8 *element = start; element < start + size; element += element_size) {
        if (element_size == 2)
            *(UnalignedU16 *)element = __builtin_bswap16(*(UnalignedU16 *)element);
        else if (element_size == 4)
            *(UnalignedU32 *)element = __builtin_bswap32(*(UnalignedU32 *)element);
        else
            *(UnalignedU64 *)element = __builtin_bswap64(*(UnalignedU64 *)element);
    }
}

/* Through a buffer, so that no element is ever stored with its bytes in the wrong order. */
static void copy_reversing(u8 *to, const u8 *from, size_t size, size_t element_size)
{
    u64 buffer[SLICE / sizeof(u64)];
    atomic_copy(buffer, from, size);
    reverse_elements((u8 *)buffer, size, element_size);
    atomic_copy(to, buffer, size);
}

typedef struct Transfer {
    Thread *self;
    u8 *to;
    const u8 *from;
    size_t size;
    size_t element_size; /* whose bytes are reversed on the way; 0 to fill instead */
    u8 filler;
} Transfer;

/* Slices go in the order that is right if the two overlap. */
static void run_transfer(void *argument)
{
    const Transfer *transfer = argument;
    Thread *self = transfer->self;
    for (size_t done = 0, slice; done < transfer->size && !has_faulted(self); done += slice) {
        if (done && self->state == THREAD_ACTIVE)
            safepoint_poll(self);
        slice = MIN(transfer->size - done, (size_t)SLICE);
        size_t at = transfer->to > transfer->from ? transfer->size - done - slice : done;
        if (transfer->element_size > 1)
            copy_reversing(transfer->to + at, transfer->from + at, slice, transfer->element_size);
        else if (transfer->element_size)
            atomic_copy(transfer->to + at, transfer->from + at, slice);
        else
            atomic_fill(transfer->to + at, transfer->filler, slice);
    }
}

/* Memory outside the heap may be a mapped file, where one page fault can take seconds. So all but the
 * shortest transfers that touch any run SAFE, with the array pinned. */
static void transfer(const Slot *from, const Slot *to, Transfer whole)
{
    enum { FEW_BYTES = 64 };
    whole.from = unsafe_address(from);
    whole.to = unsafe_address(to);
    if (options.DetectRaces) {
        race_unsafe_range(whole.self, whole.element_size ? (Ref)from[0] : 0, from[1], whole.size, false);
        race_unsafe_range(whole.self, (Ref)to[0], to[1], whole.size, true);
    }
    whole.self->transferring = true;
    if ((!from[0] || !to[0]) && whole.size > FEW_BYTES)
        thread_block(whole.self, run_transfer, &whole);
    else
        run_transfer(&whole);
    whole.self->transferring = false;
}

static Slot set_memory(Thread *self, Slot *arguments)
{
    transfer(arguments + 1, arguments + 1,
             (Transfer){self, .size = arguments[4], .filler = (u8)arguments[6]});
    return 0;
}

static void copy_elements(Thread *self, const Slot *arguments, size_t element_size)
{
    transfer(arguments + 1, arguments + 4,
             (Transfer){self, .size = arguments[7], .element_size = element_size});
}

static Slot copy_memory(Thread *self, Slot *arguments)
{
    copy_elements(self, arguments, 1);
    return 0;
}

static Slot copy_swap_memory(Thread *self, Slot *arguments)
{
    copy_elements(self, arguments, arguments[9]);
    return 0;
}

/* clang-format off */
BUILTINS(unsafe, "jdk/internal/misc/Unsafe",
    LEAF("registerNatives", NULL, builtin_do_nothing),
    FRAMED("objectFieldOffset0", NULL, object_field_offset),
    FRAMED("objectFieldOffset1", NULL, named_field_offset),
    FRAMED("staticFieldOffset0", NULL, static_field_offset),
    FRAMED("staticFieldBase0", NULL, static_field_base),
    FRAMED("arrayBaseOffset0", NULL, array_base),
    FRAMED("arrayIndexScale0", NULL, array_scale),
    LEAF("shouldBeInitialized0", NULL, should_be_initialized),
    FRAMED("allocateInstance", NULL, allocate_instance),
    FRAMED("defineClass0", NULL, define_class),
    FRAMED("throwException", NULL, throw_exception),
    LEAF("getUncompressedObject", NULL, get_uncompressed_object),
    LEAF("getLoadAverage0", NULL, get_load_average),
    FRAMED("writeback0", NULL, write_back),
    FRAMED("writebackPreSync0", NULL, write_back),
    FRAMED("writebackPostSync0", NULL, write_back),
    LEAF("allocateMemory0", NULL, allocate_memory),
    FRAMED("reallocateMemory0", NULL, reallocate_memory),
    FRAMED("freeMemory0", NULL, free_memory),
    FRAMED("setMemory0", NULL, set_memory),
    FRAMED("copyMemory0", NULL, copy_memory),
    FRAMED("copySwapMemory0", NULL, copy_swap_memory));
/* clang-format on */
