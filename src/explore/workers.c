/* workers.c: the search. The process that has reached the branch forks a worker for each processor, and each
 * worker forks one process at a time for its runs. That rewinds after a run if it can, and else exits. Seeds
 * are handed out in order and a failure waits for all lower seeds, so the result does not depend on how many
 * workers there are.
 *
 * A worker learns from its first runs which of the JDK's classes and methods they need, and loads and decodes
 * those itself. That runs no Java code, so later runs are only quicker for it. */
#include "base/machine.h"
#include "base/os.h"
#include "explore/rewind.h"
#include "explore/search.h"
#include "interp/code.h"
#include "link/initialize.h"
#include "link/training.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define NO_SEED UINT64_MAX

/* Preparing to rewind costs about as much as this many forks. */
enum { PROGRESS_MILLIS = 100, FEWEST_REWINDS = 8 };

/* What was written to the standard output and error. */
typedef struct Output {
    int files[2];
} Output;

typedef struct Worker {
    _Alignas(64) u64 seed; /* of its present run, or of the one that failed */
    u64 passed, pause_at;  /* how many it has run; and after how many it learns again */
    bool is_running, has_failed;
    int status; /* of that one, from waitpid */
    pid_t id;
    Output output;
} Worker;

/* In memory that all the processes share. */
typedef struct Board {
    u64 first_seed, taken, passed;
    Worker workers[];
} Board;

static const int streams[] = {STDOUT_FILENO, STDERR_FILENO};

static Board *board;
static Worker *own; /* in a worker and its runs */
static u32 worker_count;
static Output prefix, terminal;

static int require(int result, const char *what)
{
    if (result < 0) {
        dprintf(terminal.files[1], "-Xexplore: cannot %s: %s\n", what, strerror(errno));
        _exit(1);
    }
    return result;
}

/* Output */

static int new_memory_file(void)
{
    int file = require(memfd_create("weft", MFD_CLOEXEC), "make a file in memory");
    fcntl(file, F_SETFL, O_APPEND);
    return file;
}

static void redirect(Output output)
{
    fflush(NULL);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        dup2(output.files[i], streams[i]);
}

static void print_output(Output output)
{
    char buffer[16 * KB];
    for (size_t i = 0; i < COUNT_OF(streams); i++) {
        ssize_t length;
        for (off_t offset = 0; (length = pread(output.files[i], buffer, sizeof buffer, offset)) > 0;)
            if (offset += length, write(streams[i], buffer, (size_t)length) < 0)
                break;
    }
}

void workers_capture_output(void)
{
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        terminal.files[i] = fcntl(streams[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    prefix = (Output){{new_memory_file(), new_memory_file()}};
    redirect(prefix);
}

void workers_release_output(void)
{
    redirect(terminal);
    print_output(prefix);
}

/* A worker */

typedef struct OpenFile {
    int file;
    off_t offset;
} OpenFile;

typedef VECTOR(OpenFile) OpenFiles;

/* Copies of a descriptor share its offset, so each worker opens afresh what the prefix was reading. */
static OpenFiles reopen_files(void)
{
    OpenFiles files = {0};
    DIR *directory = opendir("/proc/self/fd");
    require(directory ? 0 : -1, "list the open files");
    for (const struct dirent *entry; (entry = readdir(directory));) {
        int file = atoi(entry->d_name), flags = fcntl(file, F_GETFL);
        struct stat status;
        if (entry->d_name[0] == '.' || file == dirfd(directory) || fstat(file, &status) != 0)
            continue;
        bool is_read =
            (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) && (flags & O_ACCMODE) == O_RDONLY;
        if (!is_read && file != STDIN_FILENO)
            continue;
        if (is_read)
            vector_push(&files, (OpenFile){file, lseek(file, 0, SEEK_CUR)});
        int copy = require(openat(dirfd(directory), is_read ? entry->d_name : "/dev/null", O_RDONLY),
                           "open a file again");
        dup3(copy, file, fcntl(file, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0);
        close(copy);
    }
    closedir(directory);
    return files;
}

static void prepare_method(Method *method)
{
    Code *code = method_code(method);
    for (u32 index = 0; index < code->insn_count; index++)
        code_peek(code, index);
}

/* The record is as link/training.h says. Classes come first, so that more instructions can be resolved. */
static void learn(Thread *self, int record)
{
    VECTOR(Method *) methods = {0};
    FILE *lines = fdopen(record, "r");
    rewind(lines);
    AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, lines) > 0;) {
        char *rest = line, *kind = strsep(&rest, " \n"), *holder = strsep(&rest, " \n");
        char *name = strsep(&rest, " \n"), *descriptor = strsep(&rest, " \n");
        Class *cls =
            holder && atoi(kind) == LOADER_BOOT ? class_load(self, boot_loader, symbol_of(holder)) : NULL;
        if (cls && descriptor && *name && class_link(self, cls))
            vector_push(&methods, class_declared_method(cls, symbol_of(name), symbol_of(descriptor)));
        take_exception(self);
    }
    fclose(lines);
    VECTOR_FOR_EACH (method, &methods) {
        if (*method)
            prepare_method(*method);
    }
    vector_free(&methods);
}

static u64 lowest_failure(void)
{
    u64 lowest = NO_SEED;
    for (const Worker *worker = board->workers; worker < board->workers + worker_count; worker++) {
        if (load_acquire(&worker->has_failed))
            lowest = MIN(lowest, worker->seed);
    }
    return lowest;
}

/* As fork, but the child does not outlive the caller. */
static pid_t fork_dependant(void)
{
    pid_t parent = getpid(), child = require(fork(), "start a process");
    if (!child && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(1);
    return child;
}

static bool take_seed(void)
{
    u64 number = fetch_add(&board->taken, 1);
    if (number >= settings.runs)
        return false;
    store_release(&own->seed, board->first_seed + number);
    return own->is_running = own->seed < lowest_failure();
}

static void count_pass(void)
{
    fetch_add(&board->passed, own->is_running);
    own->passed += own->is_running;
    own->is_running = false;
}

void workers_end_run(void)
{
    count_pass();
    if (own->passed < own->pause_at && rewind_is_possible() && take_seed())
        rewind_to_mark();
    _exit(0);
}

static u64 begin_run(const OpenFiles *files)
{
    VECTOR_FOR_EACH (open, files)
        lseek(open->file, open->offset, SEEK_SET);
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        require(ftruncate(streams[i], 0), "discard a run's output");
    return own->seed;
}

/* Returns only in a run. It learns, and tries rewinding again, whenever the number of its runs has doubled.
 */
static u64 work(Thread *self)
{
    OpenFiles files = reopen_files();
    redirect(own->output);
    for (bool rewinds = false; take_seed();) {
        u64 passed = own->passed;
        int record = passed < own->pause_at ? -1 : new_memory_file();
        pid_t run = fork_dependant();
        if (!run) {
            training_write_to(record);
            if (rewinds && record < 0)
                rewind_set_mark();
            return begin_run(&files);
        }
        TEMP_FAILURE_RETRY(waitpid(run, &own->status, 0));
        if (own->status) {
            store_release(&own->has_failed, true);
            break;
        }
        count_pass();
        rewinds = (record < 0 ? own->passed - passed : passed) >= FEWEST_REWINDS;
        if (record >= 0) {
            learn(self, record);
            own->pause_at = 2 * own->passed;
        }
    }
    _exit(0);
}

/* The process that the user started */

static double seconds_since(i64 start)
{
    return (double)(os_nanos() - start) / NANOS_PER_SECOND;
}

/* The pipe is closed once every worker has ended. */
static void supervise(int pipe, i64 start)
{
    bool shows_progress = isatty(STDERR_FILENO);
    while (poll(&(struct pollfd){pipe, POLLIN, 0}, 1, PROGRESS_MILLIS) <= 0) {
        u64 passed = load_relaxed(&board->passed);
        if (shows_progress)
            fprintf(stderr, "\rWeft: %lu schedules passed, %.0f a second\033[K", passed,
                    (double)passed / seconds_since(start));
        bool is_late = settings.seconds && seconds_since(start) >= (double)settings.seconds;
        for (const Worker *worker = board->workers; worker < board->workers + worker_count; worker++) {
            if (is_late || load_acquire(&worker->seed) > lowest_failure())
                kill(worker->id, SIGKILL);
        }
    }
    if (shows_progress)
        fputs("\r\033[K", stderr);
}

static _Noreturn void report_failure(u64 seed)
{
    const Worker *worker = board->workers;
    while (!worker->has_failed || worker->seed != seed)
        worker++;
    print_output(prefix);
    print_output(worker->output);
    if (!WIFEXITED(worker->status) || WEXITSTATUS(worker->status) != FAILURE_STATUS)
        fprintf(stderr, "\nWeft: schedule %lu fails: %s %d\nReplay it with %s\n", seed,
                WIFEXITED(worker->status) ? "exit status" : "signal",
                WIFEXITED(worker->status) ? WEXITSTATUS(worker->status) : WTERMSIG(worker->status),
                replay_option(seed));
    _exit(FAILURE_STATUS);
}

static _Noreturn void conclude(i64 start)
{
    bool is_whole = true;
    for (const Worker *worker = board->workers; worker < board->workers + worker_count; worker++) {
        int status = 0;
        TEMP_FAILURE_RETRY(waitpid(worker->id, &status, 0));
        is_whole &= !status || (settings.seconds && seconds_since(start) >= (double)settings.seconds);
    }
    if (lowest_failure() != NO_SEED)
        report_failure(lowest_failure());
    fprintf(stderr, "Weft: %lu schedules passed, from seed %lu, in %.2f s\n", board->passed, settings.seed,
            seconds_since(start));
    if (!is_whole || !board->passed)
        fprintf(stderr, "-Xexplore: %s\n", is_whole ? "no run ended in time" : "a worker was lost");
    _exit(!is_whole || !board->passed);
}

/* The thread that serves signals is not copied by a fork. */
static void restore_signals(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (signal(endings[i], SIG_DFL) == SIG_IGN)
            signal(endings[i], SIG_IGN);
    }
    signal(SIGQUIT, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
}

u64 workers_search(Thread *self)
{
    i64 start = os_nanos();
    redirect(terminal);
    restore_signals();
    worker_count = (u32)MIN(settings.jobs ?: (u64)machine_processors(), settings.runs);
    board = mmap(NULL, sizeof(Board) + worker_count * sizeof(Worker), PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int ends[2];
    require(board == MAP_FAILED ? -1 : pipe2(ends, O_CLOEXEC), "set up its workers");
    board->first_seed = settings.seed;
    for (Worker *worker = board->workers; worker < board->workers + worker_count; worker++) {
        worker->output = (Output){{new_memory_file(), new_memory_file()}};
        pid_t id = fork_dependant();
        if (!id) {
            own = worker;
            return work(self);
        }
        worker->id = id;
    }
    close(ends[1]);
    supervise(ends[0], start);
    conclude(start);
}
