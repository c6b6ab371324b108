/* report.h: from a pair of accesses to what the user reads. */
#ifndef WEFT_REPORT_H
#define WEFT_REPORT_H
#include "check/strand.h"

#include <stdio.h>

typedef struct Race {
    const Object *object;
    size_t offset;
    Access access, earlier;
} Race;

/* Leaf. Decides whether it is news, and reports it. */
void race_found(Thread *self, const Race *race);

/* A race of an optimistic read is held back. This ends the optimism, and reports that race if it stands. */
void race_settle(Strand *strand, bool stands);

enum { MAX_REPORTED_FRAMES = 40 };

typedef struct ReportedStack {
    u32 count;
    u32 caller;         /* the first frame of the application; `count` if there is none */
    const Site *called; /* the JDK method that the application called; NULL if it made the access itself */
    const Site *frames[MAX_REPORTED_FRAMES];
} ReportedStack;

typedef struct Party {
    bool writes, known;
    Identity thread;
    ReportedStack stack;
    NodeId locks;
} Party;

typedef enum Finding { FINDING_RACE, FINDING_LAZY_CACHE, FINDING_SUPPRESSED, FINDING_KINDS } Finding;

typedef struct Report {
    const void *key; /* the same for reports of the same race */
    Finding finding;
    Party parties[2];   /* the later access, then the earlier */
    const Field *field; /* NULL for an element */
    char *subject;      /* as in "field Account.balance" */
    const char *hint;
    char *suppression; /* the line that would silence it */
} Report;

/* describe.c */
void report_stack(ReportedStack *stack, NodeId node);
/* The application's newest frame, or else the method that it called; NULL if there is none. */
const Site *stack_place(const ReportedStack *stack);
/* Both for free(). */
char *name_with_dots(const Symbol *name);
char *frame_method_name(const Site *frame);
void report_describe(Report *report, const Race *race);
void report_print(const Report *report, FILE *out, bool colour);

/* benign.c: whether it is the lazy caching of a value that any thread may compute. */
bool race_is_benign(const Report *report, const Race *race);
/* Whether the field refers to an object that may be published by a race (JLS 17.5). */
bool publishes_final_fields(const Race *race);

/* suppress.c. The first gives NULL, or a message for the user. */
const char *suppressions_read(const char *path);
bool report_is_suppressed(const Report *report);

/* surefire.c. The first is told of the classes whose code runs. */
void surefire_notice(const Class *cls);
void surefire_show(const char *text);

/* sarif.c */
void sarif_add(const Report *report);
void sarif_write(FILE *out);
#endif
