/* attach.c: version 1 of the JDK's attach protocol. A request is five strings, each ended by a zero: the
 * version, an operation and three arguments. The reply is a status, a newline and text.
 *
 * Only the process's own user, or root, is served: the socket is private from before it has its name, and the
 * kernel is asked who each peer is. */
#include "tools/attach.h"

#include "base/launch.h"
#include "base/option_list.h"
#include "link/strings.h"
#include "thread/agent_hooks.h"
#include "thread/java_thread.h"
#include "thread/safepoint.h"
#include "thread/upcall.h"
#include "tools/commands.h"
#include "tools/heap_dump.h"

#include <errno.h>
#include <limits.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { FIELD_VERSION, FIELD_OPERATION, FIELD_ARGUMENTS, FIELD_COUNT = FIELD_ARGUMENTS + 3 };
enum { MAX_REQUEST = 4 * PATH_MAX, PATIENCE_SECONDS = 10, RETRY_SECONDS = 1, BACKLOG = 5 };
enum { STATUS_OK = 0, STATUS_FAILED = -1 };

typedef struct Connection {
    int peer;
    char request[MAX_REQUEST];
    const char *fields[FIELD_COUNT];
    char *reply;
    size_t reply_length;
} Connection;

static int listener = -1;
static struct sockaddr_un address = {.sun_family = AF_UNIX};

static bool is_trusted(uid_t user)
{
    return user == geteuid() || user == 0;
}

/* Operations */

static void print_flag(Thread *self, FILE *out, const char *name)
{
    OptionView option = {0};
    bool exists = option_view(name, &option);
    AUTO_FREE char *setting = exists ? option_setting(&option) : format_string("no such flag '%s'", name);
    fprintf(out, "%s\n", setting);
    free(option.value);
}

static void inspect_heap(Thread *self, FILE *out, const char *which, const char *path)
{
    FILE *file = *path ? fopen(path, "we") : out;
    if (!file) {
        fprintf(out, "Unable to create %s: %m\n", path);
        return;
    }
    heap_print_histogram(self, file, strcmp(which, "-all") != 0);
    if (file != out && fclose(file) == 0)
        fprintf(out, "Heap inspection file created: %s\n", path);
}

static void operate(Thread *self, FILE *out, const char *operation, const char *const *arguments)
{
    if (!strcmp(operation, "jcmd"))
        command_run(self, out, arguments[0], false);
    else if (!strcmp(operation, "threaddump"))
        command_run(self, out, strchr(arguments[0], 'l') ? "Thread.print -l" : "Thread.print", false);
    else if (!strcmp(operation, "datadump"))
        thread_dump_print(self, STDOUT_FILENO);
    else if (!strcmp(operation, "properties"))
        order_print_result(&(Order){.self = self, .out = out}, CALL_systemProperties, NULL);
    else if (!strcmp(operation, "agentProperties"))
        order_print_result(&(Order){.self = self, .out = out}, CALL_agentProperties, NULL);
    else if (!strcmp(operation, "load"))
        agent_attach(self, out, arguments[0], !strcmp(arguments[1], "true"), arguments[2]);
    else if (!strcmp(operation, "inspectheap"))
        inspect_heap(self, out, arguments[0], arguments[1]);
    else if (!strcmp(operation, "dumpheap"))
        dump_heap_for_tool(self, out,
                           (DumpRequest){arguments[0], .live_only = strcmp(arguments[1], "-all") != 0},
                           *arguments[2] ? arguments[2] : NULL);
    else if (!strcmp(operation, "printflag"))
        print_flag(self, out, arguments[0]);
    else if (!strcmp(operation, "setflag"))
        change_option(self, arguments[0], arguments[1]);
    else /* Refusing "getversion" makes the tools use this version. */
        throw_new(self, KNOWN_UnsupportedOperationException, "Weft has no attach operation '%s'", operation);
}

static void prepare_reply(Thread *self, Connection *connection)
{
    FILE *out = open_text_stream(&connection->reply, &connection->reply_length);
    fprintf(out, "%d\n", STATUS_OK);
    operate(self, out, connection->fields[FIELD_OPERATION], connection->fields + FIELD_ARGUMENTS);
    fclose(out);

    Object *exception = take_exception(self);
    if (exception) {
        AUTO_FREE char *message = string_to_utf8(get_object(exception, offsets.Throwable_detailMessage));
        free(connection->reply);
        connection->reply = format_string("%d\n%s: %s\n", STATUS_FAILED,
                                          class_external_name(class_of(exception)), message ?: "");
        connection->reply_length = strlen(connection->reply);
    }
}

/* The socket. These wait, so the thread is SAFE. */

static bool read_request(Connection *connection)
{
    size_t length = 0, scanned = 0;
    for (u32 field = 0; field < FIELD_COUNT;) {
        const char *end = memchr(connection->request + scanned, '\0', length - scanned);
        if (end) {
            connection->fields[field++] = connection->request + scanned;
            scanned = (size_t)(end + 1 - connection->request);
            continue;
        }
        ssize_t received =
            TEMP_FAILURE_RETRY(read(connection->peer, connection->request + length, MAX_REQUEST - length));
        if (received <= 0)
            return false;
        length += (size_t)received;
    }
    return !strcmp(connection->fields[FIELD_VERSION], "1");
}

static bool admit(int peer)
{
    /* One tool that stalls must not shut out the others for good. */
    struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    struct ucred credentials;
    return getsockopt(peer, SOL_SOCKET, SO_PEERCRED, &credentials, &(socklen_t){sizeof credentials}) == 0 &&
           is_trusted(credentials.uid) &&
           setsockopt(peer, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
           setsockopt(peer, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0;
}

static void await_request(Connection *connection)
{
    for (;;) {
        connection->peer = TEMP_FAILURE_RETRY(accept4(listener, NULL, NULL, SOCK_CLOEXEC));
        if (connection->peer < 0)
            sleep(RETRY_SECONDS);
        else if (admit(connection->peer) && read_request(connection))
            return;
        else
            close(connection->peer);
    }
}

static void send_reply(const Connection *connection)
{
    for (size_t done = 0; done < connection->reply_length;) {
        ssize_t sent = TEMP_FAILURE_RETRY(
            send(connection->peer, connection->reply + done, connection->reply_length - done, MSG_NOSIGNAL));
        if (sent <= 0)
            break;
        done += (size_t)sent;
    }
    close(connection->peer);
}

static void serve(Thread *self, void *unused)
{
    for (;;) {
        AUTO_FREE Connection *connection = allocate(sizeof *connection);
        thread_become_safe(self);
        await_request(connection);
        thread_become_active(self);
        prepare_reply(self, connection);
        thread_become_safe(self);
        send_reply(connection);
        thread_become_active(self);
        free(connection->reply);
    }
}

static void remove_socket(int status)
{
    unlink(address.sun_path);
}

/* Binding never follows a link, and gives the file the socket's own mode. */
static int open_listener(void)
{
    struct sockaddr_un draft = address;
    snprintf(draft.sun_path, sizeof draft.sun_path, P_tmpdir "/.java_pid%d.tmp", getpid());
    snprintf(address.sun_path, sizeof address.sun_path, P_tmpdir "/.java_pid%d", getpid());
    unlink(draft.sun_path);
    int file = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (file < 0)
        return -1;
    if (fchmod(file, 0600) == 0 && bind(file, &draft, sizeof draft) == 0 && listen(file, BACKLOG) == 0 &&
        lchown(draft.sun_path, geteuid(), getegid()) == 0 && rename(draft.sun_path, address.sun_path) == 0)
        return file;
    unlink(draft.sun_path);
    close(file);
    return -1;
}

static bool is_requested_in(const char *directory)
{
    AUTO_FREE char *path = format_string("%s/.attach_pid%d", directory, getpid());
    struct stat status;
    return lstat(path, &status) == 0 && is_trusted(status.st_uid);
}

bool attach_answer_request(Thread *self)
{
    if (options.DisableAttachMechanism || (!is_requested_in(".") && !is_requested_in(P_tmpdir)))
        return false;
    if (listener >= 0 && access(address.sun_path, F_OK) == 0)
        return true;
    int file = open_listener();
    if (file < 0)
        return true;
    if (listener >= 0) {
        /* Something has cleaned the temporary directory. Wake the server, to find the new socket. */
        int stale = exchange(&listener, file);
        shutdown(stale, SHUT_RDWR);
        close(stale);
        return true;
    }
    listener = file;
    launch_at_exit(remove_socket);
    java_thread_start_daemon(self, "Attach Listener", serve, NULL);
    return true;
}
