/* parse_annotations.c: the annotations by which the library instructs the VM. Malformed ones are no error
 * until reflection reads them, so reading simply stops there. */
#include "classfile/parsing.h"

enum { MAX_NESTING = 64 };

typedef struct Cursor {
    const u8 *next, *end;
} Cursor;

/* Past the end, everything reads as zero. */
static u32 next_number(Cursor *cursor, u32 size)
{
    if (cursor->end - cursor->next < size) {
        cursor->next = cursor->end;
        return 0;
    }
    cursor->next += size;
    return size == 1 ? cursor->next[-1] : read_u16(cursor->next - 2);
}

static void skip_values(Cursor *cursor, bool named, u32 nesting)
{
    for (u32 count = next_number(cursor, 2); count > 0 && cursor->next < cursor->end; count--) {
        if (named)
            next_number(cursor, 2);
        u32 tag = next_number(cursor, 1);
        if (tag != '[')
            next_number(cursor, 2);
        if (tag == 'e')
            next_number(cursor, 2);
        if (nesting == MAX_NESTING)
            cursor->next = cursor->end;
        else if (tag == '[' || tag == '@')
            skip_values(cursor, tag == '@', nesting + 1);
    }
}

#define IS_VM_ANNOTATION(type, name) BYTES_ARE(type, "Ljdk/internal/vm/annotation/" name ";")

static void annotate_method(Method *method, Bytes type)
{
    method->force_inline |= IS_VM_ANNOTATION(type, "ForceInline");
    method->dont_inline |= IS_VM_ANNOTATION(type, "DontInline");
    method->hidden |= IS_VM_ANNOTATION(type, "Hidden");
    method->intrinsic_candidate |= IS_VM_ANNOTATION(type, "IntrinsicCandidate");
    method->changes_current_thread |= IS_VM_ANNOTATION(type, "ChangesCurrentThread");
    method->reserved_stack |= IS_VM_ANNOTATION(type, "ReservedStackAccess");
    method->caller_sensitive |= BYTES_ARE(type, "Ljdk/internal/reflect/CallerSensitive;");
    method->lambda_form |= BYTES_ARE(type, "Ljava/lang/invoke/LambdaForm$Compiled;");
    method->scoped |= BYTES_ARE(type, "Ljdk/internal/misc/ScopedMemoryAccess$Scoped;");
}

/* A group with a name is known by that name's index in the pool. Any other field is a group by itself. */
static void mark_contended(ClassFile *file, Field *field, Cursor values)
{
    if (!field) {
        file->contended = true;
        return;
    }
    u32 count = next_number(&values, 2);
    next_number(&values, 2); /* "value" */
    u32 name = count && next_number(&values, 1) == 's' ? next_number(&values, 2) : 0;
    bool is_named = pool_tag(file, name) == POOL_UTF8 && pool_bytes(file, name).length;
    field->contended_group = is_named ? name : UINT16_MAX + 1 + (u32)(field - file->fields);
    file->has_contended_field = true;
}

void apply_annotations(ClassFile *file, Bytes annotations, Field *field, Method *method)
{
    Cursor cursor = {annotations.start, annotations.start + annotations.length};
    for (u32 count = next_number(&cursor, 2); count > 0; count--) {
        u32 index = next_number(&cursor, 2);
        if (pool_tag(file, index) != POOL_UTF8)
            return;
        Bytes type = pool_bytes(file, index);
        if (!method && IS_VM_ANNOTATION(type, "Contended"))
            mark_contended(file, field, cursor);
        else if (method && file->privileged)
            annotate_method(method, type);
        else if (field && file->privileged)
            field->stable |= IS_VM_ANNOTATION(type, "Stable");
        skip_values(&cursor, true, 0);
    }
}
