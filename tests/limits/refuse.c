/* A preloaded library that fails some of the calls that the VM makes of one function of the C library.
 * REFUSE is the function's name, the number of the first call to fail, and how many fail. It leaves the file
 * `refused` behind, so that a caller knows when it has tried them all. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);

static char victim[32];
static long first, count, calls;

__attribute__((constructor)) static void configure(void)
{
    sscanf(getenv("REFUSE"), "%31s %ld %ld", victim, &first, &count);
}

static bool is_refused(const char *function, void *caller)
{
    Dl_info place;
    if (strcmp(function, victim) != 0 || !dladdr(caller, &place) || !strstr(place.dli_fname, "libjvm.so"))
        return false;
    long number = __atomic_add_fetch(&calls, 1, __ATOMIC_RELAXED);
    if (number < first || number >= first + count)
        return false;
    close(creat("refused", 0600));
    errno = ENOMEM;
    return true;
}

#define REFUSED is_refused(__func__, __builtin_return_address(0))
#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

void *malloc(size_t size)
{
    return REFUSED ? NULL : __libc_malloc(size);
}

void *calloc(size_t items, size_t size)
{
    return REFUSED ? NULL : __libc_calloc(items, size);
}

void *realloc(void *block, size_t size)
{
    return REFUSED ? NULL : __libc_realloc(block, size);
}

FILE *open_memstream(char **text, size_t *length)
{
    return REFUSED ? NULL : REAL(open_memstream)(text, length);
}

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    return REFUSED ? MAP_FAILED : REAL(mmap)(address, size, protection, flags, file, offset);
}

int mprotect(void *address, size_t size, int protection)
{
    return REFUSED ? -1 : REAL(mprotect)(address, size, protection);
}

int madvise(void *address, size_t size, int advice)
{
    return REFUSED ? -1 : REAL(madvise)(address, size, advice);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
    return REFUSED ? EAGAIN : REAL(pthread_create)(thread, attributes, run, argument);
}
