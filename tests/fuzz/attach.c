/* Reads an attach request from a file in memory, and parses the command in it. What a command would do to the
 * VM is left out. */
#include "harness.h"

#include "tools/attach.c" /* NOLINT(bugprone-suspicious-include): for its static functions */

#include <sys/mman.h>

Value call_library(Thread *self, LibraryCall call, const Value *arguments)
{
    return (Value){0};
}

Object *string_new(Thread *self, const char *text)
{
    return NULL;
}

char *string_to_utf8(const Object *string)
{
    return NULL;
}

char *thread_dump_text(Thread *self, bool synchronizers, size_t *length)
{
    *length = 0;
    return allocate(1);
}

HeapUsage heap_usage(void)
{
    return (HeapUsage){0};
}

HeapUsage heap_generation_usage(Generation generation)
{
    return (HeapUsage){0};
}

void heap_dump_and_report(Thread *self, FILE *out, DumpRequest request)
{
    fputs(request.path, out);
}

void agent_attach(Thread *self, FILE *out, const char *name, bool is_path, const char *agent_options)
{
    fprintf(out, "%s %s", name, agent_options);
}

void heap_collect(Thread *self, const char *cause)
{
}
void heap_print_histogram(Thread *self, FILE *out, bool live)
{
}
void thread_dump_print(Thread *self, int file)
{
}

void fuzz(Thread *self, Bytes input)
{
    VM_CHECK(code_space || low_space_init(), "no low space");
    AUTO_FREE Connection *connection = allocate(sizeof *connection);
    connection->peer = memfd_create("request", 0);
    VM_CHECK(pwrite(connection->peer, input.start, input.length, 0) == input.length,
             "cannot hold the request");
    if (read_request(connection)) {
        FILE *out = open_text_stream(&connection->reply, &connection->reply_length);
        operate(self, out, connection->fields[FIELD_OPERATION], connection->fields + FIELD_ARGUMENTS);
        fclose(out);
        free(connection->reply);
    }
    close(connection->peer);
}
