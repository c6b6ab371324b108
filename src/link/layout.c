#include "link/layout.h"

#include "base/options.h"
#include "heap/object.h"

#include <string.h>

enum {
    WORD_SHIFT = 3,
    /* Two cache lines, which some processors fetch together. */
    CONTENDED_PADDING = 128,
    /* Fields are placed in this many passes: one for each size of primitive, and one for references. */
    REFERENCES = WORD_SHIFT + 1,
};

typedef struct Layout {
    u32 size;
    u32 gaps[WORD_SHIFT];
} Layout;

/* Fields that are placed together: one of these, or a Field.contended_group. */
typedef u32 Group;
enum { GROUP_ORDINARY = 0, GROUP_STATIC = INT32_MAX };

static u32 take(Layout *layout, u32 shift)
{
    if (shift == WORD_SHIFT) {
        layout->size += 1 << WORD_SHIFT;
        return layout->size - (1 << WORD_SHIFT);
    }
    u32 offset = layout->gaps[shift];
    if (offset) {
        layout->gaps[shift] = 0;
    } else {
        offset = take(layout, shift + 1);
        layout->gaps[shift] = offset + (1 << shift);
    }
    return offset;
}

static void pad(Layout *layout)
{
    *layout = (Layout){.size = layout->size + CONTENDED_PADDING};
}

static Group group_of(const Field *field)
{
    return field->access & ACC_STATIC ? GROUP_STATIC : field->contended_group;
}

static u32 pass_of(const Field *field)
{
    return field->type == TYPE_OBJECT ? REFERENCES : type_facts[field->type].shift;
}

/* One bit for each pass that has a field to place. */
static u32 passes_of(const ClassFile *file, Group group)
{
    u32 passes = 0;
    for (u32 index = 0; index < file->field_count; index++)
        if (group_of(&file->fields[index]) == group)
            passes |= 1u << pass_of(&file->fields[index]);
    return passes;
}

/* Returns the number of fields placed. The race detector tells fields apart only if each has four bytes. */
static u32 place(Layout *layout, ClassFile *file, Group group, u32 pass)
{
    u32 count = 0;
    for (Field *field = file->fields; field < file->fields + file->field_count; field++) {
        if (group_of(field) == group && pass_of(field) == pass) {
            field->offset = take(layout, MAX(type_facts[field->type].shift, options.DetectRaces ? 2 : 0));
            count++;
        }
    }
    return count;
}

/* References come first and then primitives by size. Returns the number of references. */
static u32 place_group(Layout *layout, ClassFile *file, Group group, u32 passes)
{
    u32 references = passes & 1u << REFERENCES ? place(layout, file, group, REFERENCES) : 0;
    for (u32 pass = REFERENCES; pass-- > 0;)
        if (passes & 1u << pass)
            place(layout, file, group, pass);
    return references;
}

/* The collector treats the links of a Reference specially. */
static bool is_traced(const Field *field, KnownClass holder)
{
    return field->type == TYPE_OBJECT && (holder != KNOWN_Reference || (field->name != SYMBOL("referent") &&
                                                                        field->name != SYMBOL("discovered")));
}

static void add_ref_runs(Class *cls, KnownClass known, u32 references)
{
    RefRun *runs = allocate((cls->ref_run_count + references) * sizeof(RefRun));
    u32 count = cls->ref_run_count;
    if (count)
        memcpy(runs, cls->ref_runs, count * sizeof(RefRun));
    for (u32 index = 0; index < cls->file->field_count; index++) {
        const Field *field = &cls->file->fields[index];
        if (group_of(field) == GROUP_STATIC || !is_traced(field, known))
            continue;
        if (count && runs[count - 1].offset + runs[count - 1].count * sizeof(Ref) == field->offset)
            runs[count - 1].count++;
        else
            runs[count++] = (RefRun){field->offset, 1};
    }
    cls->ref_runs = memcpy(realm_allocate(cls->realm, count * sizeof(RefRun)), runs, count * sizeof(RefRun));
    cls->ref_run_count = count;
    free(runs);
}

void layout_instance(Class *cls, KnownClass known)
{
    ClassFile *file = cls->file;
    Layout layout = {.size = sizeof(Object)};
    if (cls->super) {
        layout.size = cls->super->instance_size;
        memcpy(layout.gaps, cls->super->gaps, sizeof(layout.gaps));
        cls->ref_runs = cls->super->ref_runs;
        cls->ref_run_count = cls->super->ref_run_count;
    }
    if (file->contended)
        pad(&layout);
    u32 references = place_group(&layout, file, GROUP_ORDINARY, passes_of(file, GROUP_ORDINARY));
    for (u32 index = 0; file->has_contended_field && index < file->field_count; index++) {
        Group group = group_of(&file->fields[index]);
        if (group != GROUP_STATIC && !file->fields[index].offset) {
            pad(&layout);
            references += place_group(&layout, file, group, passes_of(file, group));
        }
    }
    if (file->has_contended_field || file->contended)
        pad(&layout);

    cls->instance_size = layout.size;
    memcpy(cls->gaps, layout.gaps, sizeof(layout.gaps));
    if (references)
        add_ref_runs(cls, known, references);
}

void layout_statics(Class *cls)
{
    Layout layout = {.size = known_classes[KNOWN_Class]->instance_size};
    if (cls->file)
        cls->static_ref_count =
            place_group(&layout, cls->file, GROUP_STATIC, passes_of(cls->file, GROUP_STATIC));
    cls->mirror_size = layout.size;
}
