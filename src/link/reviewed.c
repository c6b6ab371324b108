#include "link/reviewed.h"

#include "base/persistent.h"
#include "classfile/parser.h"
#include "link/fingerprint.h"
#include "link/loader.h"
#include "link/module_image.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

/* Its lines are sorted by their bytes. */
__asm__(".pushsection .rodata\n"
        "reviewed_start: .incbin \"src/jdk/reviewed.txt\"\n"
        "reviewed_end: .byte 0\n"
        ".popsection");
extern const char reviewed_start[] __attribute__((visibility("hidden")));
extern const char reviewed_end[] __attribute__((visibility("hidden")));

typedef enum Verdict { UNSETTLED, OFF, ON } Verdict;
static u8 verdicts[FEATURE_COUNT] PERSISTENT;

char *method_fact(const ClassFile *file, const Method *method, bool body)
{
    char ending[sizeof " 0123456789abcdef"] = "";
    if (body && method->code_attribute)
        snprintf(ending, sizeof ending, " %016lx", method_fingerprint(file, method));
    return format_string("%s.%s%s%s%s%s", pool_name(file, file->this_index)->text, method->name->text,
                         method->descriptor->text, method->access & ACC_STATIC ? " static" : "",
                         body && method->access & ACC_NATIVE ? " native" : "", ending);
}

char *field_fact(const ClassFile *file, const Field *field)
{
    return format_string("%s.%s:%s%s", pool_name(file, file->this_index)->text, field->name->text,
                         field->descriptor->text, field->access & ACC_STATIC ? " static" : "");
}

const char *reviewed_fact_after(const char *start)
{
    size_t length = strlen(start);
    const char *low = reviewed_start, *high = reviewed_end;
    while (low < high) {
        const char *line = low + (high - low) / 2;
        while (line > low && line[-1] != '\n')
            line--;
        if (strncmp(line, start, length) < 0)
            low = strchr(line, '\n') + 1;
        else
            high = line;
    }
    return strncmp(low, start, length) ? NULL : low;
}

bool fact_is_reviewed(const char *fact)
{
    const char *line = reviewed_fact_after(fact);
    return line && line[strlen(fact)] == '\n';
}

static bool body_is_reviewed(const ClassFile *file, const Method *method)
{
    AUTO_FREE char *fact = method_fact(file, method, true);
    return fact_is_reviewed(fact);
}

bool method_is_reviewed(const Method *method)
{
    return !method->code_attribute || body_is_reviewed(method->file, method);
}

ClassFile *jdk_class_parse(Realm *realm, Bytes bytes)
{
    ParseError error = {0};
    ClassFile *file = class_file_parse(
        &(ParseRequest){
            .realm = realm, .bytes = bytes, .trusted = true, .privileged = true, .preview_enabled = true},
        &error);
    free(error.message);
    return file;
}

static bool bodies_are_reviewed(const ClassFile *file, const char *pattern)
{
    bool found = false;
    for (u32 i = 0; file && i < file->method_count; i++) {
        if (fnmatch(pattern, file->methods[i].name->text, 0))
            continue;
        if (!body_is_reviewed(file, &file->methods[i]))
            return false;
        found = true;
    }
    return found;
}

/* Loading the class could throw, and is what a shortcut is there to avoid. */
static bool reliance_holds(const char *holder, const char *pattern)
{
    Symbol *name = symbol_of(holder);
    const Class *loaded = class_find_loaded(boot_loader, name);
    if (loaded)
        return bodies_are_reviewed(loaded->file, pattern);
    Bytes bytes = module_image_find_class(SYMBOL("java.base"), name);
    Realm scratch = {.lock.rank = RANK_REALM};
    bool holds = bytes.start && bodies_are_reviewed(jdk_class_parse(&scratch, bytes), pattern);
    arena_free(&scratch.arena);
    free((void *)bytes.start);
    return holds;
}

bool feature_is_on(Feature feature)
{
    if (load_relaxed(&verdicts[feature]) == UNSETTLED) {
        bool holds = true;
#define RELIES(id, holder, pattern) \
    holds = holds && (feature != FEATURE_##id || reliance_holds(holder, pattern));
#include "jdk/bodies.def"
        feature_settle(feature, holds);
    }
    return load_relaxed(&verdicts[feature]) == ON;
}

void feature_settle(Feature feature, bool is_on)
{
    compare_and_set(&verdicts[feature], UNSETTLED, is_on ? ON : OFF);
}
