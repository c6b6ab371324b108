#include "harness.h"

#include "thread/upcall.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

Bytes file_contents;
jmp_buf after_exit;

FILE *fuzz_fopen(const char *path, const char *mode)
{
    errno = EROFS;
    return *mode == 'r' ? fmemopen((void *)file_contents.start, file_contents.length, "r") : NULL;
}

int fuzz_open(const char *path, int flags, ...)
{
    errno = EROFS;
    return -1;
}

int fuzz_rename(const char *from, const char *to)
{
    errno = EROFS;
    return -1;
}

void fuzz_exit(int status)
{
    longjmp(after_exit, 1);
}

/* Makes the message, so that its arguments are read. */
void throw_new(Thread *self, KnownClass cls, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    self->exception = 1;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
    static Thread self;
    self.exception = 0;
    if (!setjmp(after_exit))
        fuzz(&self, (Bytes){data, (u32)size});
    return 0;
}
