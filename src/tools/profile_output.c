/* profile_output.c: writing a profile. The page is profile.html with JSON in it: each stack as its weight and
 * the numbers of its labels, oldest first, and then the labels. */
#include "tools/profile.h"

#include "base/json.h"
#include "base/launch.h"
#include "base/native_symbol.h"
#include "base/os.h"
#include "tools/page.h"

#include <dlfcn.h>

enum { NANOS_PER_MICRO = 1000 };

EMBED_PAGE(profile_page, "src/tools/profile.html");

typedef struct Output {
    Profile *profile;
    FILE *out;
    bool as_page;
    const char *separator;
    Map native_labels; /* a label's number by address */
    VECTOR(u32) path;
} Output;

/* For free(); NULL if it is no name of C++, or the process has no C++ library to ask. */
static char *demangled(const char *name)
{
    void *library = strncmp(name, "_Z", 2) ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return NULL;
    char *(*demangle)(const char *, char *, size_t *, int *) = dlsym(library, "__cxa_demangle");
    char *text = demangle ? demangle(name, NULL, NULL, &(int){0}) : NULL;
    dlclose(library);
    return text;
}

static u32 label_address(Profile *profile, const void *address)
{
    NativeSymbol symbol;
    if (!native_symbol_find(address, &symbol))
        return profile_label(profile, LABEL_NATIVE, "[unknown code]");
    AUTO_FREE char *text = *symbol.function ? demangled(symbol.function) : format_string("[%s]", symbol.file);
    if (!text) /* the C compiler's copies of a function, such as f.part.0, are that function */
        symbol.function[strcspn(symbol.function, ".")] = '\0';
    return profile_label(profile, symbol.is_in_vm ? LABEL_VM : LABEL_NATIVE, text ?: symbol.function);
}

static u32 native_label(Output *output, const void *address)
{
    u32 number = (u32)(uintptr_t)map_get(&output->native_labels, address);
    if (!number) {
        number = label_address(output->profile, address);
        map_put(&output->native_labels, address, (void *)(uintptr_t)number);
    }
    return number;
}

static void find_path(Output *output, const KeptStack *stack)
{
    vector_push(&output->path, (u32)stack->tag);
    if (stack->truncated)
        vector_push(&output->path, TRUNCATED_LABEL);
    for (u32 i = stack->count; i--;)
        vector_push(&output->path, (u32)stack->frames[i].method->token);
    for (u32 i = stack->native_count; i--;) {
        u32 label = native_label(output, (const void *)stack->native[i]);
        vector_push(&output->path, label);
    }
    if (stack->tag >> TAG_CLASS_SHIFT)
        vector_push(&output->path, (u32)(stack->tag >> TAG_CLASS_SHIFT));
}

/* Modified UTF-8 has such a pair where UTF-8 has one character of four bytes. */
static bool is_surrogate_pair(const u8 *text)
{
    return text[0] == 0xED && (text[1] & 0xF0) == 0xA0 && text[2] && text[3] == 0xED &&
           (text[4] & 0xF0) == 0xB0 && text[5];
}

/* The format has no escapes, so what would end a frame or a line becomes an underscore. */
static void write_folded_text(FILE *out, const char *text)
{
    for (const u8 *next = (const u8 *)text; *next; next++) {
        if (is_surrogate_pair(next)) {
            u32 point = 0x10000 + ((next[1] & 0xFu) << 16 | (next[2] & 0x3Fu) << 10 | (next[4] & 0xFu) << 6 |
                                   (next[5] & 0x3Fu));
            fprintf(out, "%c%c%c%c", 0xF0 | point >> 18, 0x80 | (point >> 12 & 0x3F),
                    0x80 | (point >> 6 & 0x3F), 0x80 | (point & 0x3F));
            next += 5;
        } else {
            fputc(*next == ';' || *next < ' ' ? '_' : *next, out);
        }
    }
}

/* Writes the path, and empties it. */
static void write_stack(Output *output, u64 weight)
{
    if (output->profile->mode != PROFILE_ALLOC)
        weight = (weight + NANOS_PER_MICRO - 1) / NANOS_PER_MICRO;
    if (output->as_page) {
        fprintf(output->out, "%s[%lu", output->separator, weight);
        VECTOR_FOR_EACH (label, &output->path)
            fprintf(output->out, ",%u", *label);
        fputc(']', output->out);
        output->separator = ",\n";
    } else {
        VECTOR_FOR_EACH (label, &output->path) {
            fputs(label == output->path.items ? "" : ";", output->out);
            write_folded_text(output->out, output->profile->labels.items[*label]->text);
        }
        fprintf(output->out, " %lu\n", weight);
    }
    output->path.count = 0;
}

static void write_stacks(Profile *profile, FILE *out, bool as_page)
{
    Output output = {profile, out, as_page, .separator = "\n"};
    for (u32 i = 0; i < PROFILE_TABLE_COUNT; i++) {
        for (const KeptStack *stack = NULL; (stack = stack_table_next(profile->tables[i], stack));) {
            find_path(&output, stack);
            write_stack(&output, stack->weight);
        }
    }
    if (profile->unplaced) {
        vector_push(&output.path, NO_ROOM_LABEL);
        write_stack(&output, profile->unplaced);
    }
    map_free(&output.native_labels);
    vector_free(&output.path);
}

void profile_write(Profile *profile, FILE *out, bool as_page)
{
    if (!as_page) {
        write_stacks(profile, out, false);
        return;
    }
    page_write_head(out, profile_page);
    fprintf(out,
            "{\"mode\":\"%s\",\"samples\":%lu,\"micros\":%ld,\"title\":", profile_mode_names[profile->mode],
            profile->samples, (profile->ended - profile->began) / NANOS_PER_MICRO);
    json_write_string(out, launch_property("sun.java.command") ?: "Java");
    fputs(",\"stacks\":[", out);
    write_stacks(profile, out, true);
    fputs("],\"labels\":[", out);
    VECTOR_FOR_EACH (label, &profile->labels) {
        fprintf(out, "%s\n[\"%c\",", label == profile->labels.items ? "" : ",", (*label)->kind);
        json_write_string(out, (*label)->text);
        fputc(']', out);
    }
    fputs("]}", out);
    page_write_tail(out, profile_page);
}
