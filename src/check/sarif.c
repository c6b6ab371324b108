/* sarif.c: reports in SARIF 2.1.0, for code-scanning tools. */
#include "base/json.h"
#include "base/text.h"
#include "check/report.h"

static FILE *results;
static char *text;
static size_t size;

/* Relative to a source root: the package's folders, then the file. */
static void write_uri(const Source *source)
{
    const char *name = source->class_name->text, *slash = strrchr(name, '/');
    char *path = format_string("%.*s%s", slash ? (int)(slash + 1 - name) : 0, name, source->file_name->text);
    fputc('"', results);
    for (const u8 *next = (const u8 *)path; *next; next++) {
        bool is_plain = (*next | 0x20) - 'a' + 0u < 26 || *next - '0' + 0u < 10 || strchr("/.-_$", *next);
        fprintf(results, is_plain ? "%c" : "%%%02X", *next);
    }
    fputc('"', results);
    free(path);
}

static void write_location(const Site *frame)
{
    const Source *source = frame->source;
    char *name = frame_method_name(frame);
    fputs("{\"logicalLocations\":[{\"fullyQualifiedName\":", results);
    json_write_string(results, name);
    fputs("}]", results);
    if (source->file_name) {
        fputs(",\"physicalLocation\":{\"artifactLocation\":{\"uri\":", results);
        write_uri(source);
        fprintf(results, "},\"region\":{\"startLine\":%d}}", MAX(frame->line, 1));
    }
    fputc('}', results);
    free(name);
}

static void write_place(const char *key, const ReportedStack *stack)
{
    fprintf(results, ",\"%s\":[", key);
    if (stack_place(stack))
        write_location(stack_place(stack));
    fputc(']', results);
}

static void write_stack(const Party *party)
{
    char *message = format_string("%s by thread \"%s\"", party->writes ? "Write" : "Read",
                                  party->known ? party->thread.name : "?");
    fputs("{\"message\":{\"text\":", results);
    json_write_string(results, message);
    fputs("},\"frames\":[", results);
    for (u32 index = 0; index < party->stack.count; index++) {
        fputs(index ? ",{\"location\":" : "{\"location\":", results);
        write_location(party->stack.frames[index]);
        fputc('}', results);
    }
    fputs("]}", results);
    free(message);
}

void sarif_add(const Report *report)
{
    if (results)
        fputs(",\n", results);
    else
        results = open_text_stream(&text, &size);
    char *message = format_string("Data race on %s. Hint: %s.", report->subject, report->hint);
    fputs("{\"ruleId\":\"data-race\",\"level\":\"error\",\"message\":{\"text\":", results);
    json_write_string(results, message);
    fputc('}', results);
    write_place("locations", &report->parties[0].stack);
    write_place("relatedLocations", &report->parties[1].stack);
    fputs(",\"stacks\":[", results);
    write_stack(&report->parties[0]);
    fputc(',', results);
    write_stack(&report->parties[1]);
    fputs("]}", results);
    fflush(results);
    free(message);
}

void sarif_write(FILE *out)
{
    fprintf(out,
            "{\"version\":\"2.1.0\",\"$schema\":\"https://json.schemastore.org/"
            "sarif-2.1.0.json\",\"runs\":[{\"tool\":{\"driver\":"
            "{\"name\":\"Weft\",\"rules\":[{\"id\":\"data-race\",\"shortDescription\":{\"text\":\"Two "
            "threads access a variable "
            "without synchronising, and one of them writes\"}}]}},\"results\":[\n%s\n]}]}\n",
            text ? text : "");
}
