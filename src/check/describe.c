/* describe.c: the words of a race report. */
#include "check/report.h"

void report_stack(ReportedStack *stack, NodeId node)
{
    *stack = (ReportedStack){.caller = MAX_REPORTED_FRAMES};
    bool in_jdk = true;
    for (; node && stack->count < MAX_REPORTED_FRAMES; node = context_node(node)->parent) {
        const Site *site = low_address(context_node(node)->label);
        in_jdk &= !site->source->application;
        if (site->source->hidden)
            continue;
        if (in_jdk)
            stack->called = site;
        if (site->source->application)
            stack->caller = MIN(stack->caller, stack->count);
        stack->frames[stack->count++] = site;
    }
    stack->caller = MIN(stack->caller, stack->count);
}

const Site *stack_place(const ReportedStack *stack)
{
    return stack->caller < stack->count ? stack->frames[stack->caller] : stack->called;
}

char *name_with_dots(const Symbol *name)
{
    char *text = format_string("%s", name->text);
    for (char *slash = text; (slash = strchr(slash, '/'));)
        *slash = '.';
    return text;
}

char *frame_method_name(const Site *frame)
{
    const Source *source = frame->source;
    char *holder = name_with_dots(source->class_name),
         *name = format_string("%s.%s", holder, source->method_name->text);
    free(holder);
    return name;
}

static const char *simple_name(const Symbol *name)
{
    const char *slash = strrchr(name->text, '/');
    return slash ? slash + 1 : name->text;
}

/* As in "HashMap.put at A.java:10". */
static char *call_text(const ReportedStack *stack)
{
    const Site *called = stack->called, *place = stack_place(stack);
    AUTO_FREE char *what = called ? format_string("%s.%s", simple_name(called->source->class_name),
                                                  called->source->method_name->text)
                                  : format_string("an access");
    return place != called && place->source->file_name && place->line >= 0
               ? format_string("%s at %s:%d", what, place->source->file_name->text, place->line)
               : format_string("%s", what);
}

/* NULL if there is none for that class. */
static const char *hint_for_class(const Symbol *name)
{
    static const struct {
        const char *part, *hint;
    } hints[] = {
        {"DateFormat", "give each thread its own formatter, or use java.time's DateTimeFormatter"},
        {"Format", "give each thread its own formatter"},
        {"Calendar", "give each thread its own calendar or formatter, or use java.time"},
        {"WeakHashMap", "lock around every use: even lookups change a WeakHashMap"},
        {"Map", "use a ConcurrentHashMap, or hold one lock around every use of the map"},
        {"BitSet", "hold one lock around every use: different bits share a word"},
        {"Set", "use ConcurrentHashMap.newKeySet(), or hold one lock around every use of the set"},
        {"List", "use a concurrent collection, or hold one lock around every use of the list"},
        {"Deque", "use a concurrent queue, or hold one lock around every use of this one"},
        {"StringBuilder", "give each thread its own builder, or hold one lock around every use"},
    };
    for (size_t index = 0; index < COUNT_OF(hints); index++)
        if (strstr(name->text, hints[index].part))
            return hints[index].hint;
    return NULL;
}

static bool is_in_constructor(const Party *party)
{
    return party->stack.count && party->stack.frames[0]->source->method_name == SYMBOL("<init>");
}

static const char *hint_for(const Report *report)
{
    const Party *parties = report->parties;
    const Field *field = report->field;
    const Site *called = parties[0].stack.called ?: parties[1].stack.called;
    if (called && hint_for_class(called->source->class_name))
        return hint_for_class(called->source->class_name);
    if (parties[0].locks && parties[1].locks)
        return "both threads held locks, but no lock that excludes the other: use the same one";
    if (field && !(field->access & ACC_STATIC) && parties[1].writes && is_in_constructor(&parties[1]))
        return "the object reached the other thread by a race: publish it after it is made, through a "
               "volatile field or a lock";
    if (parties[0].locks || parties[1].locks)
        return "only one of the two held a lock: take it for the other access too";
    if (!field)
        return "hold one lock around both accesses, use an atomic array, or give each thread its own "
               "elements";
    if (field->holder->trusted)
        return "this JDK class is not thread-safe: give each thread its own, or hold one lock around every "
               "use";
    if (field->type == TYPE_BOOLEAN)
        return "make the flag volatile";
    if (field->type == TYPE_OBJECT)
        return "make the field volatile or final, or hold one lock around both accesses";
    return "hold one lock around both accesses, or use an atomic class; volatile does not make ++ atomic";
}

static char *variable_text(const Field *field, const Race *race)
{
    const Class *cls = class_of(race->object);
    return field
               ? format_string("%sfield %s.%s", field->access & ACC_STATIC ? "static " : "",
                               class_external_name(field->holder), field->name->text)
               : format_string("element %zu of %s", (race->offset - cls->instance_size) >> cls->element_shift,
                               class_source_name(cls));
}

void report_describe(Report *report, const Race *race)
{
    const Field *field = report->field;
    const ReportedStack *later = &report->parties[0].stack, *earlier = &report->parties[1].stack;
    bool is_applications = field && !field->holder->trusted;
    report->hint = hint_for(report);
    report->subject = variable_text(field, race);
    if (!is_applications && (later->called || earlier->called)) {
        AUTO_FREE char *variable = report->subject;
        AUTO_FREE char *first = call_text(later);
        AUTO_FREE char *second = call_text(earlier);
        report->subject = format_string("%s: %s against %s", variable, first, second);
    }
    AUTO_FREE char *method = stack_place(later) ? frame_method_name(stack_place(later)) : NULL;
    report->suppression =
        is_applications ? format_string("field:%s.%s", class_external_name(field->holder), field->name->text)
                        : format_string("method:%s", method ?: "*");
}

/* Names are the program's, and may hold anything. */
static void print_text(FILE *out, const char *text)
{
    for (; *text; text++)
        fputc((u8)*text < ' ' || *text == 0x7F ? '?' : *text, out);
}

static void print_frame(FILE *out, const Site *frame)
{
    const Source *source = frame->source;
    char *name = frame_method_name(frame);
    print_text(out, name);
    fputc('(', out);
    print_text(out, source->file_name ? source->file_name->text : "Unknown Source");
    if (source->file_name && frame->line >= 0)
        fprintf(out, ":%d", frame->line);
    fputs(")\n", out);
    free(name);
}

static void print_stack(FILE *out, const ReportedStack *stack)
{
    for (u32 index = 0; index < stack->count; index++) {
        fputs("\tat ", out);
        print_frame(out, stack->frames[index]);
    }
}

static void print_locks(FILE *out, NodeId list)
{
    if (!list)
        fputs("  holding no lock\n", out);
    for (const ContextNode *node;
         list && (node = context_node(list))->kind == LABEL_LOCK_CLASS && node->parent;) {
        const ContextNode *site = context_node(node->parent);
        char *name = name_with_dots(low_address(node->label));
        fputs("  holding a ", out);
        print_text(out, name);
        fputs(", locked at ", out);
        print_frame(out, low_address(site->label));
        free(name);
        list = site->parent;
    }
}

static void print_thread(FILE *out, const Party *party)
{
    if (!party->known) {
        fputs("an earlier thread", out);
        return;
    }
    fputs(party->thread.is_virtual ? "virtual thread \"" : "thread \"", out);
    print_text(out, party->thread.name);
    fprintf(out, "\" #%ld", party->thread.id);
}

void report_print(const Report *report, FILE *out, bool colour)
{
    const char *alarm = colour ? "\033[1;31m" : "", *bold = colour ? "\033[1m" : "",
               *plain = colour ? "\033[0m" : "";
    fprintf(out, "%sDATA RACE%s on %s", alarm, plain, bold);
    print_text(out, report->subject);
    fprintf(out, "%s\n", plain);
    for (const Party *party = report->parties; party < report->parties + 2; party++) {
        static const char *const verbs[2][2] = {{"Read", "Write"}, {"Earlier read", "Earlier write"}};
        fprintf(out, "%s%s%s by ", bold, verbs[party - report->parties][party->writes], plain);
        print_thread(out, party);
        fputs(":\n", out);
        print_stack(out, &party->stack);
        print_locks(out, party->locks);
    }
    for (const Party *party = report->parties; party < report->parties + 2; party++) {
        ReportedStack start;
        report_stack(&start, party->known ? party->thread.started_at : 0);
        if (start.count) {
            fputs("Start of ", out);
            print_thread(out, party);
            fputs(":\n", out);
            print_stack(out, &start);
        }
    }
    fprintf(out, "%sHint%s: %s.\nTo suppress: ", bold, plain, report->hint);
    print_text(out, report->suppression);
    fputs("\n\n", out);
}
