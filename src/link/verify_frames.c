/* verify_frames.c: the frames of a StackMapTable (JVMS 4.7.4), and the checks where control reaches one. */
#include "link/verifier.h"

enum {
    SAME_WITH_ITEM = 64,
    RESERVED = 128,
    SAME_WITH_ITEM_EXTENDED = 247,
    SAME_EXTENDED = 251, /* the three below it chop locals, and the three above append */
    FULL = 255,
};

enum { ITEM_OBJECT = 7, ITEM_UNINITIALIZED };

typedef struct MapReader {
    Verifier *verifier;
    const u8 *next, *end;
} MapReader;

static _Noreturn void fail_map(const MapReader *reader, const char *fault)
{
    reader->verifier->map_is_unreadable = true;
    verify_fail_format(reader->verifier, "StackMapTable format error: %s", fault);
}

static _Noreturn void fail_frame(const MapReader *reader, const char *fault)
{
    verify_fail_format_in_method(reader->verifier, "StackMapTable format error: %s", fault);
}

static u32 read_number(MapReader *reader, u32 size)
{
    if (reader->end - reader->next < size)
        fail_map(reader, "access beyond the end of attribute");
    reader->next += size;
    return size == 1 ? reader->next[-1] : read_u16(reader->next - 2);
}

static Type read_type(MapReader *reader)
{
    static const Type simple[ITEM_OBJECT] = {
        T_TOP, T_INT, T_FLOAT, T_DOUBLE, T_LONG, T_NULL, T_UNINITIALIZED_THIS};
    const Verifier *verifier = reader->verifier;
    u32 item = read_number(reader, 1);
    if (item < ITEM_OBJECT)
        return simple[item];
    if (item > ITEM_UNINITIALIZED)
        fail_map(reader, "bad verification type");
    u32 operand = read_number(reader, 2);
    if (item == ITEM_OBJECT) {
        if (pool_tag(verifier->file, operand) != POOL_CLASS)
            fail_map(reader, "bad class index");
        return class_type_at(verifier, operand);
    }
    if (operand >= verifier->code.length || !(verifier->marks[operand] & STARTS_INSTRUCTION) ||
        verifier->code.start[operand] != BC_NEW)
        fail_frame(reader, "bad offset for Uninitialized");
    return UNINITIALIZED_TAG | operand;
}

/* Replaces *types with a copy that has `items` more. */
static void append_types(MapReader *reader, TypeFrame *frame, Type **types, u32 *count, u32 items, u32 limit)
{
    if (items == 0)
        return;
    size_t room = *count + 2 * MIN(items, (size_t)(reader->end - reader->next));
    Type *longer = ARENA_ARRAY(&reader->verifier->method_arena, Type, room);
    if (*count > 0)
        memcpy(longer, *types, *count * sizeof(Type));
    while (items-- > 0) {
        Type type = read_type(reader);
        longer[(*count)++] = type;
        if (is_wide_type(type))
            longer[(*count)++] = type + 1;
        frame->this_uninitialized |= type == T_UNINITIALIZED_THIS;
    }
    if (*count > limit)
        fail_frame(reader, "bad type array size");
    *types = longer;
}

static void chop_locals(MapReader *reader, TypeFrame *frame, u32 items)
{
    for (; items > 0; items--) {
        if (frame->local_count == 0)
            fail_frame(reader, "bad type array size");
        Type last = frame->locals[--frame->local_count];
        frame->local_count -= last == T_LONG_HALF || last == T_DOUBLE_HALF;
    }
    if (frame->this_uninitialized) {
        frame->this_uninitialized = false;
        for (u32 index = 0; index < frame->local_count; index++)
            frame->this_uninitialized |= frame->locals[index] == T_UNINITIALIZED_THIS;
    }
}

/* Turns the previous frame into the next, and returns the distance between them. Frames share their locals.
 */
static u32 read_frame(MapReader *reader, TypeFrame *frame)
{
    const Bytecode *code = &reader->verifier->code;
    u32 kind = read_number(reader, 1), stack_items = 0;
    u32 delta = kind < RESERVED ? kind % SAME_WITH_ITEM : read_number(reader, 2);
    if (kind >= RESERVED && kind < SAME_WITH_ITEM_EXTENDED)
        fail_map(reader, "reserved frame type");
    if (kind <= SAME_WITH_ITEM_EXTENDED) {
        stack_items = kind >= SAME_WITH_ITEM;
    } else if (kind < SAME_EXTENDED) {
        chop_locals(reader, frame, SAME_EXTENDED - kind);
    } else if (kind < FULL) {
        append_types(reader, frame, &frame->locals, &frame->local_count, kind - SAME_EXTENDED,
                     code->max_locals);
    } else {
        *frame = (TypeFrame){0};
        append_types(reader, frame, &frame->locals, &frame->local_count, read_number(reader, 2),
                     code->max_locals);
        stack_items = read_number(reader, 2);
    }
    frame->depth = 0;
    append_types(reader, frame, &frame->stack, &frame->depth, stack_items, code->max_stack);
    return delta;
}

static void copy_types(Type *to, const Type *from, u32 count)
{
    if (count > 0)
        memcpy(to, from, count * sizeof(Type));
}

void read_stack_map(Verifier *verifier)
{
    Bytes table = attribute_find(verifier->file, verifier->code.attributes, "StackMapTable");
    if (table.length == 0)
        return;
    MapReader reader = {verifier, table.start, table.start + table.length};
    u32 count = read_number(&reader, 2);
    if (count == 0)
        return;
    verifier->frames = ARENA_ARRAY(&verifier->method_arena, TypeFrame, MIN(count, table.length));
    TypeFrame frame = verifier->frame;
    frame.locals = ARENA_ARRAY(&verifier->method_arena, Type, frame.local_count);
    copy_types(frame.locals, verifier->frame.locals, frame.local_count);
    for (u32 number = 0, bci = 0; number < count; number++, bci++) {
        if (reader.next == reader.end)
            fail_map(&reader, "wrong attribute size");
        bci += read_frame(&reader, &frame);
        if (bci >= verifier->code.length || !(verifier->marks[bci] & STARTS_INSTRUCTION))
            verify_fail(verifier, "StackMapTable error: bad offset");
        verifier->frames[number] = frame;
        verifier->frame_number[bci] = (u16)(number + 1);
    }
    if (reader.next != reader.end)
        fail_map(&reader, "wrong attribute size");
}

static bool are_assignable(Verifier *verifier, const Type *from, const Type *to, u32 count)
{
    for (u32 index = 0; index < count; index++) {
        if (!is_assignable(verifier, from[index], to[index])) {
            explain_mismatch(verifier, from[index], to[index]);
            return false;
        }
    }
    return true;
}

/* `from` has the current locals, which go up to max_locals. */
static bool flows_into(Verifier *verifier, const TypeFrame *from, const TypeFrame *to)
{
    return from->depth == to->depth && are_assignable(verifier, from->locals, to->locals, to->local_count) &&
           are_assignable(verifier, from->stack, to->stack, to->depth) &&
           (to->this_uninitialized || !from->this_uninitialized);
}

static const TypeFrame *target_frame(Verifier *verifier, u32 bci)
{
    if (bci >= verifier->code.length || !verifier->frame_number[bci])
        verify_fail(verifier, "Expecting a stackmap frame at branch target %d", (i32)bci);
    return &verifier->frames[verifier->frame_number[bci] - 1];
}

void enter_frame(Verifier *verifier, bool falls_through)
{
    TypeFrame *frame = &verifier->frame;
    const TypeFrame *target = target_frame(verifier, verifier->bci);
    if (falls_through && !flows_into(verifier, frame, target))
        verify_fail(verifier, "Instruction type does not match stack map");
    copy_types(frame->locals, target->locals, target->local_count);
    copy_types(frame->stack, target->stack, target->depth);
    for (u32 index = target->local_count; index < frame->local_count; index++)
        frame->locals[index] = T_TOP;
    frame->local_count = target->local_count;
    frame->depth = target->depth;
    frame->this_uninitialized = target->this_uninitialized;
    verifier->locals_version++;
}

void check_jump(Verifier *verifier, i32 offset)
{
    u32 target = verifier->bci + (u32)offset;
    if (offset < -UINT16_MAX || offset > UINT16_MAX)
        verify_fail(verifier, "Illegal target of jump or branch (bci %u + offset %d)", verifier->bci, offset);
    if (!flows_into(verifier, &verifier->frame, target_frame(verifier, target)))
        verify_fail(verifier, "Inconsistent stackmap frames at branch target %u", target);
}

static Type caught_type(const Verifier *verifier, HandlerBytes handler)
{
    return handler.class_index ? class_type_at(verifier, handler.class_index)
                               : low_pointer(SYMBOL("java/lang/Throwable"));
}

static void check_handler_bci(Verifier *verifier, const char *column, u32 bci)
{
    if (!(verifier->marks[bci] & STARTS_INSTRUCTION))
        verify_fail_format_in_method(verifier, "Illegal exception table %s %u", column, bci);
}

void check_handler_table(Verifier *verifier)
{
    for (u32 number = 0; number < verifier->code.handler_count; number++) {
        HandlerBytes handler = handler_bytes(&verifier->code, number);
        check_handler_bci(verifier, "start_pc", handler.start);
        check_handler_bci(verifier, "end_pc", handler.end);
        check_handler_bci(verifier, "handler_pc", handler.target);
        if (!is_assignable(verifier, caught_type(verifier, handler),
                           low_pointer(SYMBOL("java/lang/Throwable"))))
            verify_fail(verifier, "Catch type is not a subclass of Throwable in exception handler %u",
                        handler.target);
        verifier->marks[handler.start] |= STARTS_TRY_BLOCK;
    }
}

/* Most instructions change no local, so a handler is checked again only if one has changed. */
void check_handlers(Verifier *verifier, bool this_uninitialized)
{
    verifier->handlers_version = verifier->locals_version;
    for (u32 number = 0; number < verifier->code.handler_count; number++) {
        HandlerBytes handler = handler_bytes(&verifier->code, number);
        if (verifier->bci < handler.start || verifier->bci >= handler.end ||
            verifier->handler_versions[number] == verifier->locals_version)
            continue;
        verifier->handler_versions[number] = verifier->locals_version;
        Type caught = caught_type(verifier, handler);
        TypeFrame thrown = {.locals = verifier->frame.locals,
                            .stack = &caught,
                            .depth = 1,
                            .this_uninitialized = this_uninitialized};
        if (!flows_into(verifier, &thrown, target_frame(verifier, handler.target)))
            verify_fail(verifier, "Stack map does not match the one at exception handler %u", handler.target);
    }
}
