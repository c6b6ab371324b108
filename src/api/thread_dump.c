/* thread_dump.c: the text that SIGQUIT prints, in the format that tools for thread dumps read.
 *
 * It allocates no object, so it works with a full heap. Objects move, so they are named by identity hash. */
#include "api/thread_snapshot.h"

#include "base/launch.h"
#include "base/options.h"
#include "base/text.h"
#include "classfile/attributes.h"
#include "interp/position.h"
#include "link/module.h"
#include "link/strings.h"
#include "thread/agent_hooks.h"
#include "thread/java_thread.h"
#include "thread/safepoint.h"
#include "tools/heap_dump.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

typedef struct Dump {
    Thread *self;
    FILE *out;
    bool lists_synchronizers;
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
    char *name = thread_name_text(handle_get(thread));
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

/* The module goes first in the brackets. */
static void print_frame(const Dump *dump, const TraceFrame *frame)
{
    const Method *method = low_address(frame->method);
    const Module *module = class_module(method->holder);
    AUTO_FREE char *text = position_text(method, frame->bci);
    const char *source = strchr(text, '(') + 1;
    fprintf(dump->out, "\tat %.*s", (int)(source - text), text);
    if (module->name)
        fprintf(dump->out, "%s%s%s/", module->name->text, module->version ? "@" : "",
                module->version ? module->version->text : "");
    fprintf(dump->out, "%s\n", source);
}

static void print_stack(const Dump *dump, const Snapshot *snapshot)
{
    u32 monitor = 0;
    for (u32 depth = 0; depth < snapshot->trace.frames.count; depth++) {
        print_frame(dump, &snapshot->trace.frames.items[depth]);
        if (depth == 0 && snapshot->awaited_class)
            fprintf(dump->out, "\t- waiting on the Class initialization monitor for %s\n",
                    class_external_name(mirror_class(handle_get(snapshot->awaited_class))));
        else if (depth == 0 && snapshot->blocker &&
                 (!snapshot->partner || snapshot->status != STATUS_IN_WAIT))
            print_lock_line(dump, blocker_texts[snapshot->blocker_kind], snapshot->blocker);
        for (; monitor < snapshot->monitors.count && snapshot->monitors.items[monitor].depth <= (i32)depth;
             monitor++)
            print_lock_line(dump, "locked", snapshot->monitors.items[monitor].object);
    }
}

static void print_synchronizers(const Dump *dump, const Snapshot *snapshot)
{
    fputs(snapshot->synchronizers.count ? "   Locked ownable synchronizers:\n"
                                        : "   Locked ownable synchronizers:\n\t- None\n",
          dump->out);
    VECTOR_FOR_EACH (synchronizer, &snapshot->synchronizers) {
        fputs("\t- ", dump->out);
        print_object(dump, *synchronizer);
        fputc('\n', dump->out);
    }
    fputc('\n', dump->out);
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
    if (dump->lists_synchronizers)
        print_synchronizers(dump, snapshot);
}

/* A virtual thread often has no name. */
static void print_party(const Dump *dump, const Handle *thread)
{
    if (string_length(get_object(handle_get(thread), offsets.Thread_name)))
        print_name(dump, thread);
    else
        fprintf(dump->out, "\"#%ld\"", thread_id(handle_get(thread)));
}

static void print_edge(const Dump *dump, const Snapshot *snapshot)
{
    print_party(dump, snapshot->thread);
    if (!snapshot->awaited) {
        Object *lock = handle_get(snapshot->blocker);
        i32 hash = identity_hash(dump->self, lock);
        if (snapshot->blocker_kind == BLOCKER_PARK)
            fprintf(dump->out, ":\n  waiting for ownable synchronizer 0x%016x, (a ", hash);
        else
            fprintf(dump->out, ":\n  waiting to lock monitor 0x%016x (object 0x%016x, a ", hash, hash);
        fprintf(dump->out, "%s)", class_external_name(class_of(lock)));
        fputs(",\n  which is held by ", dump->out);
    } else if (snapshot->awaited_class) {
        fprintf(dump->out, ":\n  waiting for the initialisation of class %s,\n  which is being run by ",
                class_external_name(mirror_class(handle_get(snapshot->awaited_class))));
    } else {
        fputs(":\n  waiting to join ", dump->out);
    }
    print_party(dump, snapshot->awaited ?: snapshot->blocker_owner);
    fputs("\n\n", dump->out);
}

static void print_deadlocks(const Dump *dump, Snapshots *snapshots, bool with_stacks)
{
    Deadlocks cycles = snapshots_find_deadlocks(snapshots, THROUGH_ALL);
    u32 count = 0;
    for (u32 first = 0, i = 0; i < cycles.count; first = ++i, count++) {
        fputs("Found one Java-level deadlock:\n=============================\n", dump->out);
        for (; cycles.items[i] != CYCLE_END; i++)
            print_edge(dump, &snapshots->items[cycles.items[i]]);
        if (!with_stacks)
            continue;
        fputs("Java stack information for the threads listed above:\n"
              "===================================================\n",
              dump->out);
        for (; first < i; first++) {
            print_party(dump, snapshots->items[cycles.items[first]].thread);
            fputs(":\n", dump->out);
            print_stack(dump, &snapshots->items[cycles.items[first]]);
        }
        fputc('\n', dump->out);
    }
    if (count)
        fprintf(dump->out, "Found %u deadlock%s.\n\n", count, count == 1 ? "" : "s");
    vector_free(&cycles);
}

/* Those of the platform threads, which are counted, and then of some virtual ones. */
static Snapshots snapshots_of_all(Thread *self, Extras extras, bool synchronizers, u32 *platform_count)
{
    ThreadHandles subjects = live_thread_handles(FOR_TOOLS);
    Snapshots snapshots =
        snapshots_take(self, &subjects,
                       (SnapshotRequest){ALL_FRAMES, .monitors = true, .synchronizers = synchronizers,
                                         .cpu_time = !options.ControlSchedule, .virtual_threads = extras});
    *platform_count = subjects.count;
    thread_handles_free(&subjects);
    return snapshots;
}

bool threads_are_deadlocked(Thread *self)
{
    Snapshots snapshots = snapshots_of_all(self, EXTRAS_THAT_MAY_DEADLOCK, false, &(u32){0});
    Deadlocks cycles = snapshots_find_deadlocks(&snapshots, THROUGH_ALL_UNTIMED);
    bool found = cycles.count;
    vector_free(&cycles);
    snapshots_free(&snapshots);
    return found;
}

static bool is_in_application(const Snapshot *snapshot)
{
    VECTOR_FOR_EACH (frame, &snapshot->trace.frames) {
        if (!((const Method *)low_address(frame->method))->holder->trusted)
            return true;
    }
    return false;
}

char *thread_dump_application(Thread *self)
{
    char *text;
    size_t length;
    Dump dump = {self, open_text_stream(&text, &length), false};
    Snapshots snapshots = snapshots_of_all(self, EXTRAS_ALL, false, &(u32){0});
    VECTOR_FOR_EACH (snapshot, &snapshots) {
        if (!is_in_application(snapshot))
            continue;
        print_name(&dump, snapshot->thread);
        fprintf(dump.out, " #%ld %s\n", thread_id(handle_get(snapshot->thread)),
                text_of(snapshot->status)->state);
        print_stack(&dump, snapshot);
        fputc('\n', dump.out);
    }
    print_deadlocks(&dump, &snapshots, false);
    snapshots_free(&snapshots);
    fclose(dump.out);
    return text;
}

static void print_heading(const Dump *dump)
{
    char date[32];
    struct tm local;
    strftime(date, sizeof date, "%F %T", localtime_r(&(time_t){time(NULL)}, &local));
    fprintf(dump->out, "%s\nFull thread dump %s (%s %s):\n\n", date, launch_property("java.vm.name"),
            launch_property("java.vm.version"), launch_property("java.vm.info"));
}

char *thread_dump_text(Thread *self, bool synchronizers, size_t *length)
{
    char *text;
    Dump dump = {self, open_text_stream(&text, length), synchronizers};
    u32 platform_count;
    Snapshots snapshots = snapshots_of_all(self, EXTRAS_THAT_MAY_DEADLOCK, synchronizers, &platform_count);
    print_heading(&dump);
    for (u32 i = 0; i < platform_count; i++) {
        if (snapshots.items[i].thread)
            print_thread(&dump, &snapshots.items[i]);
        safepoint_poll(self);
    }
    print_deadlocks(&dump, &snapshots, true);
    snapshots_free(&snapshots);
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
    output.text = thread_dump_text(self, options.PrintConcurrentLocks, &output.length);
    thread_block(self, write_all, &output);
    free(output.text);
    if (options.PrintClassHistogram) {
        FILE *histogram = open_text_stream(&output.text, &output.length);
        heap_print_histogram(self, histogram, true);
        fclose(histogram);
        thread_block(self, write_all, &output);
        free(output.text);
    }
    TELL_AGENTS(agent_on_dump(self));
}
