/* thread_dump.c: the text that SIGQUIT prints, in the format that tools for thread dumps read.
 *
 * It allocates no object, so it works with a full heap. Objects move, so they are named by identity hash. */
#include "api/thread_snapshot.h"

#include "base/launch.h"
#include "classfile/attributes.h"
#include "link/strings.h"
#include "thread/java_thread.h"
#include "thread/safepoint.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

typedef struct Dump {
    Thread *self;
    FILE *out;
} Dump;

typedef struct StatusText {
    Status status;
    const char *activity, *state;
} StatusText;

static const StatusText status_texts[] = {
    {STATUS_RUNNABLE, "runnable", "RUNNABLE"},
    {STATUS_SLEEPING, "waiting on condition", "TIMED_WAITING (sleeping)"},
    {STATUS_IN_WAIT, "in Object.wait()", "WAITING (on object monitor)"},
    {STATUS_IN_TIMED_WAIT, "in Object.wait()", "TIMED_WAITING (on object monitor)"},
    {STATUS_PARKED, "waiting on condition", "WAITING (parking)"},
    {STATUS_PARKED_TIMED, "waiting on condition", "TIMED_WAITING (parking)"},
    {STATUS_BLOCKED, "waiting for monitor entry", "BLOCKED (on object monitor)"},
};

static const char *const blocker_texts[] = {
    [BLOCKER_PARK] = "parking to wait for ",
    [BLOCKER_ENTER] = "waiting to lock",
    [BLOCKER_WAIT] = "waiting on",
};

static const StatusText *text_of(Status status)
{
    for (size_t i = 0; i < COUNT_OF(status_texts); i++) {
        if (status_texts[i].status == status)
            return &status_texts[i];
    }
    return status_texts;
}

static void print_name(const Dump *dump, const Handle *thread)
{
    char *name = string_to_utf8(get_object(handle_get(thread), offsets.Thread_name));
    fprintf(dump->out, "\"%s\"", name);
    free(name);
}

static void print_object(const Dump *dump, const Handle *handle)
{
    Object *object = handle_get(handle);
    fprintf(dump->out, "<0x%016x> (a %s", identity_hash(dump->self, object),
            class_external_name(class_of(object)));
    if (class_of(object)->shape == SHAPE_MIRROR)
        fprintf(dump->out, " for %s", class_external_name(mirror_class(object)));
    fputc(')', dump->out);
}

static void print_lock_line(const Dump *dump, const char *relation, const Handle *object)
{
    fprintf(dump->out, "\t- %s ", relation);
    print_object(dump, object);
    fputc('\n', dump->out);
}

static void print_frame(const Dump *dump, const TraceFrame *frame)
{
    const Method *method = low_address(frame->method);
    fprintf(dump->out, "\tat %s.%s(", class_external_name(method->holder), method->name->text);
    Bytes source = attribute_find(method->file, method->file->attributes, "SourceFile");
    if (method->access & ACC_NATIVE || !source.start) {
        fputs(method->access & ACC_NATIVE ? "Native Method)\n" : "Unknown Source)\n", dump->out);
        return;
    }
    int line = bytecode_line(method->file, method->code_attribute, (u32)MAX(frame->bci, 0));
    fputs(pool_utf8(method->file, read_u16(source.start))->text, dump->out);
    fprintf(dump->out, line < 0 ? ")\n" : ":%d)\n", line);
}

static void print_stack(const Dump *dump, const Snapshot *snapshot)
{
    u32 monitor = 0;
    for (u32 depth = 0; depth < snapshot->trace.frames.count; depth++) {
        print_frame(dump, &snapshot->trace.frames.items[depth]);
        if (depth == 0 && snapshot->blocker && !snapshot->partner)
            print_lock_line(dump, blocker_texts[snapshot->blocker_kind], snapshot->blocker);
        for (; monitor < snapshot->monitors.count && snapshot->monitors.items[monitor].depth <= (i32)depth;
             monitor++)
            print_lock_line(dump, "locked", snapshot->monitors.items[monitor].object);
    }
}

static void print_thread(const Dump *dump, const Snapshot *snapshot)
{
    const Object *thread = handle_get(snapshot->thread), *holder = get_object(thread, offsets.Thread_holder);
    i64 id = thread_id(thread);
    const StatusText *text = text_of(snapshot->status);
    print_name(dump, snapshot->thread);
    fprintf(dump->out, " #%ld [%d] %sprio=%d os_prio=0 cpu=%.2fms tid=0x%016lx nid=%d %s\n", id,
            snapshot->os_id, FIELD_AT(u8, holder, offsets.FieldHolder_daemon) ? "daemon " : "",
            FIELD_AT(i32, holder, offsets.FieldHolder_priority),
            (double)snapshot->cpu_nanos / NANOS_PER_MILLI, id, snapshot->os_id,
            snapshot->partner ? "runnable" : text->activity);
    if (snapshot->partner)
        fprintf(dump->out, "   Carrying virtual thread #%ld\n", thread_id(handle_get(snapshot->partner)));
    else
        fprintf(dump->out, "   java.lang.Thread.State: %s\n", text->state);
    print_stack(dump, snapshot);
    fputc('\n', dump->out);
}

static void print_deadlocks(const Dump *dump, Snapshots *snapshots)
{
    Deadlocks cycles = snapshots_find_deadlocks(snapshots, false);
    u32 count = 0;
    for (u32 i = 0; i < cycles.count; i++, count++) {
        fputs("Found one Java-level deadlock:\n=============================\n", dump->out);
        for (; cycles.items[i] != CYCLE_END; i++) {
            const Snapshot *snapshot = &snapshots->items[cycles.items[i]];
            print_name(dump, snapshot->thread);
            fputs(snapshot->blocker_kind == BLOCKER_PARK ? ":\n  waiting for ownable synchronizer "
                                                         : ":\n  waiting to lock monitor ",
                  dump->out);
            print_object(dump, snapshot->blocker);
            fputs(",\n  which is held by ", dump->out);
            print_name(dump, snapshot->blocker_owner);
            fputs("\n\n", dump->out);
        }
    }
    if (count)
        fprintf(dump->out, "Found %u deadlock%s.\n\n", count, count == 1 ? "" : "s");
    vector_free(&cycles);
}

static void print_heading(const Dump *dump)
{
    char date[32];
    struct tm local;
    strftime(date, sizeof date, "%F %T", localtime_r(&(time_t){time(NULL)}, &local));
    fprintf(dump->out, "%s\nFull thread dump %s (%s %s):\n\n", date, launch_property("java.vm.name"),
            launch_property("java.vm.version"), launch_property("java.vm.info"));
}

char *thread_dump_text(Thread *self, size_t *length)
{
    char *text;
    Dump dump = {self, open_memstream(&text, length)};
    VM_CHECK(dump.out, "no memory for a thread dump");
    ThreadHandles subjects = live_thread_handles();
    Snapshots snapshots =
        snapshots_take(self, &subjects, (SnapshotRequest){ALL_FRAMES, .monitors = true, .cpu_time = true});
    print_heading(&dump);
    VECTOR_FOR_EACH (snapshot, &snapshots) {
        if (snapshot->thread)
            print_thread(&dump, snapshot);
        safepoint_poll(self);
    }
    print_deadlocks(&dump, &snapshots);
    snapshots_free(&snapshots);
    thread_handles_free(&subjects);
    fclose(dump.out);
    return text;
}

typedef struct Output {
    int fd;
    char *text;
    size_t length;
} Output;

static void write_all(void *argument)
{
    const Output *output = argument;
    for (ssize_t done = 0, step = 1; (size_t)done < output->length && step > 0; done += step)
        step = TEMP_FAILURE_RETRY(write(output->fd, output->text + done, output->length - (size_t)done));
}

void thread_dump_print(Thread *self, int fd)
{
    Output output = {.fd = fd};
    output.text = thread_dump_text(self, &output.length);
    thread_block(self, write_all, &output);
    free(output.text);
}
