#include "jit/opt/memory.h"

#include "jit/opt/reduce.h"
#include "link/engine.h"
#include "link/finals.h"
#include "link/loader.h"
#include "link/reflection.h"

/* A list is shared between blocks, and never changed. */
typedef struct Known {
    struct Known *next;
    Node *access;
} Known;

enum { MAX_KNOWN = 32 };

static bool is_in_package(const Class *cls, const char *package)
{
    size_t length = strlen(package);
    return !strncmp(cls->name->text, package, length) && !strchr(cls->name->text + length, '/');
}

static bool is_field_of(const Field *field, KnownClass holder, u32 offset)
{
    return field->holder == known_classes[holder] && field->offset == offset && !(field->access & ACC_STATIC);
}

/* Whether the field keeps the value that its constructor or class initialiser gave it. Reflection cannot
 * reach into the packages that are listed, and their own code does not cheat. */
static bool is_trusted_final(const Field *field)
{
    static const char *const packages[] = {
        "java/lang/",
        "java/lang/invoke/",
        "sun/invoke/",
        "java/lang/foreign/",
        "jdk/internal/foreign/",
        "jdk/internal/foreign/layout/",
        "jdk/internal/reflect/",
    };
    const Class *holder = field->holder;
    if (!(field->access & ACC_FINAL) || is_field_of(field, KNOWN_CallSite, offsets.CallSite_target) ||
        finals_are_reassigned(holder->file))
        return false;
    if (field->access & ACC_STATIC)
        return holder != known_classes[KNOWN_System] || field->descriptor->text[0] != 'L';
    if (field_is_trusted_final(field))
        return true;
    if (holder->loader != boot_loader)
        return false;
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        if (is_in_package(holder, packages[i]))
            return true;
    return is_in_package(holder, "java/util/concurrent/atomic/") &&
           strstr(holder->name->text, "FieldUpdater$");
}

static u8 field_alias(const Field *field)
{
    if (is_trusted_final(field))
        return ALIAS_FINAL;
    return ALIAS_FIRST_FIELD + (low_pointer(field) * 0x9E3779B1u >> 16) % (ALIAS_COUNT - ALIAS_FIRST_FIELD);
}

Address field_address(Graph *graph, Node *object, const Field *field)
{
    /* The collector clears a referent at any poll. */
    bool weak = is_field_of(field, KNOWN_Reference, offsets.Reference_referent);
    return (Address){
        .base = field->access & ACC_STATIC ? object_constant(graph, class_mirror(field->holder)) : object,
        .index = graph->zero,
        .offset = field->offset,
        .type = field->type,
        .alias = field_alias(field),
        .order = field->access & ACC_VOLATILE ? UNSAFE_VOLATILE
                 : weak                       ? UNSAFE_OPAQUE
                                              : UNSAFE_PLAIN,
        .field = field,
    };
}

Address element_address(Node *array, Node *index, BasicType type)
{
    u32 shift = type_facts[type].shift;
    return (Address){
        array, index, shift, array_base_offset(shift), type, element_alias(type), .order = UNSAFE_PLAIN};
}

Address thread_address(Graph *graph, size_t offset, BasicType type)
{
    return (Address){graph->thread, graph->zero,      0, (i64)offset, type, ALIAS_THREAD,
                     UNSAFE_OPAQUE, .unchecked = true};
}

const Field *field_at_offset(const Class *cls, i64 offset, u16 staticness)
{
    for (; cls && cls->file; cls = staticness ? NULL : cls->super) {
        for (u32 i = 0; i < cls->file->field_count; i++) {
            const Field *field = &cls->file->fields[i];
            if (field->offset == offset && (field->access & ACC_STATIC) == staticness)
                return field;
        }
    }
    return NULL;
}

static const Field *unsafe_field(Node *base, Stamp stamp, i64 offset)
{
    const Field *field = stamp.nonnull ? field_at_offset(stamp.cls, offset, 0) : NULL;
    if (field || base->op != IR_OBJECT || stamp.cls->shape != SHAPE_MIRROR)
        return field;
    return field_at_offset(mirror_class(handle_get(base->handle)), offset, ACC_STATIC);
}

/* Takes a constant and a scale out of an offset that is a long. */
static void split_offset(Graph *graph, Address *address, Node *offset)
{
    enum { MAX_DISPLACEMENT = 1 << 30 };
    Node *constant = is_op_by_constant(offset, IR_ADD) ? offset->inputs[1] : offset;
    if (is_constant(constant) && constant->value > -MAX_DISPLACEMENT && constant->value < MAX_DISPLACEMENT) {
        address->offset = constant->value;
        offset = constant == offset ? graph->zero : offset->inputs[0];
    }
    if (is_op_by_constant(offset, IR_SHL) && offset->inputs[1]->value <= 3) {
        address->shift = (u32)offset->inputs[1]->value;
        offset = offset->inputs[0];
    }
    if (offset->op == IR_CONVERT && offset->inputs[0]->kind == KIND_INT &&
        stamp_at(graph, offset->inputs[0]).low >= 0)
        offset = offset->inputs[0];
    address->index = offset;
}

Address unsafe_address(Graph *graph, Node *base, Node *offset, BasicType type)
{
    Stamp stamp = stamp_at(graph, base);
    if (stamp.null)
        return (Address){offset, graph->zero, .type = type, .alias = TYPE_BYTE, .unchecked = true};
    const Field *field = is_constant(offset) ? unsafe_field(base, stamp, offset->value) : NULL;
    if (field && field->type == type) {
        Address address = field_address(graph, base, field);
        address.order =
            is_field_of(field, KNOWN_Reference, offsets.Reference_referent) ? UNSAFE_OPAQUE : UNSAFE_PLAIN;
        return address;
    }

    Address address = {base, .type = type, .alias = ALIAS_ANY, .unchecked = true,
                       .nullable_base = !stamp.nonnull};
    split_offset(graph, &address, offset);
    if (stamp.cls && class_is_array(stamp.cls)) {
        u8 alias = element_alias(class_component(stamp.cls)->type);
        address.alias = stamp.nonnull || alias == TYPE_BYTE || type == TYPE_OBJECT ? alias : ALIAS_ANY;
    }
    if (type == TYPE_OBJECT && address.alias != ALIAS_ANY)
        address.nullable_base = false;
    return address;
}

Node *access_new(Graph *graph, IrOp op, Address address, Node *operand, Node *second_operand)
{
    Kind kind = op == IR_STORE ? KIND_VOID : op == IR_COMPARE_AND_SET ? KIND_INT : kind_of_type(address.type);
    Node *inputs[] = {address.base, address.index, operand, second_operand};
    Node *node = node_with_inputs(graph, op, kind, second_operand ? 4 : operand ? 3 : 2, inputs);
    node->shift = (u8)address.shift;
    node->value = address.offset;
    node->type = address.type;
    node->alias = address.alias;
    node->order = address.order;
    node->field = address.field;
    node->unchecked = address.unchecked;
    node->nullable_base = address.nullable_base;
    return node;
}

Node *add_access(Graph *graph, IrOp op, Address address, Node *operand, Node *second_operand)
{
    return reduce(graph, access_new(graph, op, address, operand, second_operand));
}

bool access_offset(const Node *access, i64 *offset)
{
    *offset = access->value + (i64)((u64)access->inputs[1]->value << access->shift);
    return is_constant(access->inputs[1]);
}

static Node *constant_in(Graph *graph, const Object *object, i64 offset, BasicType type)
{
    Slot value = load_slot(type, (const u8 *)object + offset);
    fence_acquire();
    return type == TYPE_OBJECT ? object_constant(graph, slot_object(value))
                               : constant_of(graph, kind_of_type(type), (i64)value);
}

static bool call_site_keeps_target(const void *subject, const void *argument)
{
    const Node *load = argument;
    return get_object(handle_get(load->inputs[0]->handle), offsets.CallSite_target) ==
           handle_get(load->inputs[1]->handle);
}

static Node *assume_call_site_target(Graph *graph, Node *call_site, Node *target)
{
    const void *subject = call_site_subject(graph->self, handle_get(call_site->handle));
    blob_assume(&graph->blob, subject, call_site_keeps_target,
                NODE(graph, IR_LOAD, KIND_REF, call_site, target));
    return target;
}

static Node *mark_stable(Node *value, size_t dimensions)
{
    if (value->op == IR_OBJECT)
        value->stable_dimensions = (u8)MAX(value->stable_dimensions, dimensions);
    return value;
}

static Node *fold_constant_field(Graph *graph, const Node *load, const Object *object)
{
    const Field *field = load->field;
    bool is_static = field->access & ACC_STATIC, is_final = load->alias == ALIAS_FINAL;
    bool is_target = is_field_of(field, KNOWN_CallSite, offsets.CallSite_target);
    if (!(is_final || field->stable || is_target) ||
        !(is_static ? class_is_initialized(field->holder) : is_instance(object, field->holder)))
        return NULL;
    Node *value = constant_in(graph, object, field->offset, field->type);
    if (is_constant_of(value, 0) && (!is_final || (field->stable && field->type == TYPE_OBJECT)))
        return NULL;
    if (is_target)
        return assume_call_site_target(graph, load->inputs[0], value);
    return field->stable ? mark_stable(value, strspn(field->descriptor->text, "[")) : value;
}

static Node *fold_constant_element(Graph *graph, const Node *load, const Object *array)
{
    const Class *cls = class_of(array);
    u32 dimensions = load->inputs[0]->stable_dimensions;
    i64 offset;
    if (!dimensions || !class_is_array(cls) || !access_offset(load, &offset) ||
        element_alias(class_component(cls)->type) != element_alias(load->type))
        return NULL;
    i64 index = (offset - cls->instance_size) >> cls->element_shift;
    if (index < 0 || index >= array_length(array) || offset % (1 << cls->element_shift))
        return NULL;
    Node *value = constant_in(graph, array, offset, load->type);
    return is_constant_of(value, 0) ? NULL : mark_stable(value, dimensions - 1);
}

static bool same_place(const Node *first, const Node *second)
{
    return first->inputs[0] == second->inputs[0] && first->value == second->value &&
           first->inputs[1] == second->inputs[1] && first->shift == second->shift &&
           first->type == second->type;
}

static Node *value_of(Node *access)
{
    return access->op == IR_LOAD ? access : access->inputs[2];
}

Node *memory_value_after(const Block *block, const Node *load)
{
    u32 seen = 0;
    for (const Known *known = block->known; known && !load->order && seen++ < MAX_KNOWN; known = known->next)
        if (same_place(known->access, load))
            return resolved(value_of(known->access));
    return NULL;
}

/* Whether the access is to a field of an object that has only had other fields set since it was made. */
static bool is_untouched_field(const Graph *graph, const Node *access)
{
    enum { MAX_DISTANCE = 24 };
    const Node *object = access->inputs[0];
    if (object->op != IR_NEW || object->block != graph->block || !access->field)
        return false;
    u32 distance = 0;
    for (const Node *node = object->next; node; node = node->next) {
        if (++distance > MAX_DISTANCE ||
            (node->op == IR_STORE ? !node->field || node->field == access->field || node->inputs[2] == object
                                  : memory_writes(node)))
            return false;
    }
    return true;
}

/* Whether the load is from a phi that has just chosen among objects, some of them new or constant. */
static bool loads_from_fresh_merge(Graph *graph, const Node *load)
{
    enum { MAX_DISTANCE = 16, MAX_INPUTS = 4 };
    const Node *phi = load->inputs[0];
    Block *merge = graph->block;
    if (phi->op != IR_PHI || phi->block != merge || !load->field || load->order || block_is_header(merge) ||
        phi->input_count != merge->predecessor_count || phi->input_count > MAX_INPUTS ||
        !phi->stamp.nonnull || !stamp_is_subtype(phi->stamp, load->field->holder))
        return false;
    u32 distance = 0;
    FOR_EACH_NODE (node, merge)
        if (++distance > MAX_DISTANCE || memory_writes(node) >> load->alias & 1)
            return false;
    for (u32 i = 0; i < phi->input_count; i++)
        if (phi->inputs[i]->op == IR_NEW || phi->inputs[i]->op == IR_BOX ||
            (phi->inputs[i]->op == IR_OBJECT && load->alias == ALIAS_FINAL))
            return true;
    return false;
}

/* Loading before the merge may leave the new objects without a use. */
static Node *load_before_merge(Graph *graph, const Node *load)
{
    Block *merge = graph->block;
    Node *phi = block_add_phi(graph, merge, load->kind, merge->predecessor_count);
    for (u32 i = 0; i < merge->predecessor_count; i++) {
        Node *copy = node_clone(graph, load);
        copy->inputs[0] = load->inputs[0]->inputs[i];
        graph_move_to(graph, merge->predecessors[i]);
        Stamp stamp = stamp_at(graph, phi->inputs[i] = reduce(graph, copy));
        phi->stamp = i ? stamp_union(phi->kind, phi->stamp, stamp) : stamp;
    }
    graph_move_to(graph, merge);
    return phi;
}

Node *memory_reduce(Graph *graph, Node *access)
{
    if (access->op == IR_STORE) {
        Node *value = access->inputs[2];
        if (value->op == IR_NARROW && type_facts[value->type].shift >= type_facts[access->type].shift)
            access->inputs[2] = value->inputs[0];
    }
    if (is_untouched_field(graph, access)) {
        Node *zero = constant_of(graph, kind_of_type(access->type), 0);
        if (access->op == IR_LOAD || (access->op == IR_STORE && access->inputs[2] == zero))
            return zero;
    }
    if (access->op != IR_LOAD)
        return NULL;
    if (access->inputs[0]->op == IR_BOX && access->field &&
        access->field->holder == access->inputs[0]->layout->cls)
        return resolved(access->inputs[0]->inputs[0]);
    if (access->inputs[0]->op == IR_OBJECT) {
        const Object *object = handle_get(access->inputs[0]->handle);
        Node *constant = access->field ? fold_constant_field(graph, access, object)
                                       : fold_constant_element(graph, access, object);
        if (constant)
            return constant;
    }
    Node *value = memory_value_after(graph->block, access);
    if (value)
        return add_narrow(graph, access->type, value);
    return loads_from_fresh_merge(graph, access) ? load_before_merge(graph, access) : NULL;
}

static bool may_overlap(const Node *store, const Node *access)
{
    if (store->alias == ALIAS_ANY || access->alias == ALIAS_ANY)
        return access->alias != ALIAS_FINAL;
    if (store->alias != access->alias || (store->field && store->field != access->field))
        return false;
    Node *base = store->inputs[0], *other = access->inputs[0];
    if (base->kind != KIND_REF || other->kind != KIND_REF || store->nullable_base || access->nullable_base)
        return true;
    i64 start, other_start;
    if (access_offset(store, &start) && access_offset(access, &other_start) &&
        (start + (1 << type_facts[store->type].shift) <= other_start ||
         other_start + (1 << type_facts[access->type].shift) <= start))
        return false;
    return !are_distinct_objects(base, other);
}

static Known *remember(Graph *graph, Node *access, Known *next)
{
    Known *known = NEW_IN(graph, Known);
    *known = (Known){next, access};
    return known;
}

/* The entries for which `keep` holds. Shares the tail that is kept whole. */
static ALWAYS_INLINE Known *filter(Graph *graph, Known *list, bool (*keep)(Node *, const void *),
                                   const void *context)
{
    Node *kept[MAX_KNOWN];
    u32 count = 0, copied = 0, seen = 0;
    Known *tail = list;
    for (Known *known = list; known; known = known->next) {
        bool last = ++seen > MAX_KNOWN;
        if (!last && keep(known->access, context)) {
            kept[count++] = known->access;
            continue;
        }
        copied = count;
        tail = last ? NULL : known->next;
        if (last)
            break;
    }
    while (copied)
        tail = remember(graph, kept[--copied], tail);
    return tail;
}

static bool is_outside(Node *access, const void *aliases)
{
    return !(*(const u64 *)aliases >> access->alias & 1);
}

static bool is_untouched_by(Node *access, const void *store)
{
    return !may_overlap(store, access);
}

static bool is_also_in(Node *access, const void *list)
{
    u32 seen = 0;
    for (const Known *known = list; known && seen++ < MAX_KNOWN; known = known->next)
        if (known->access == access ||
            (same_place(known->access, access) && value_of(known->access) == value_of(access)))
            return true;
    return false;
}

void memory_forget(Graph *graph, u64 aliases)
{
    graph->block->known = filter(graph, graph->block->known, is_outside, &aliases);
}

void memory_enter(Graph *graph, Block *block)
{
    block->known = block->predecessor_count ? block->predecessors[0]->known : NULL;
    if (block_is_header(block)) {
        memory_forget(graph, block->loop->writes);
        return;
    }
    for (u32 i = 1; i < block->predecessor_count; i++)
        if (block->predecessors[i]->known != block->known)
            block->known = filter(graph, block->known, is_also_in, block->predecessors[i]->known);
}

u64 memory_writes(const Node *node)
{
    if (node_has(node, WRITES_ALL))
        return ALL_BUT_FINALS;
    if (node->op == IR_STORE)
        return node->order == UNSAFE_VOLATILE || node->alias == ALIAS_ANY
                   ? ALL_BUT_FINALS | (u64)1 << node->alias
                   : (u64)1 << node->alias | (u64)1 << ALIAS_ANY;
    if (node->op == IR_COPY)
        return (u64)1 << node->alias | (u64)1 << ALIAS_ANY;
    if (node->op == IR_LOAD || node->op == IR_FENCE)
        return node->order == UNSAFE_ACQUIRE || node->order == UNSAFE_VOLATILE ? ALL_BUT_FINALS : 0;
    return node_has(node, ACCESS) ? ALL_BUT_FINALS | (u64)1 << node->alias : 0;
}

void memory_update(Graph *graph, Node *node)
{
    Block *block = graph->block;
    u64 writes = memory_writes(node);
    if (node->op == IR_STORE && node->order != UNSAFE_VOLATILE)
        block->known = filter(graph, block->known, is_untouched_by, node);
    else if (writes)
        memory_forget(graph, writes);
    if ((node->op == IR_LOAD || node->op == IR_STORE) && node->order == UNSAFE_PLAIN)
        block->known = remember(graph, node, block->known);
}
