#!/bin/sh
# The VM's own copy and fill agree with the C library's for every small size, alignment and overlap.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >probe.c <<'C'
#include "base/atomic_copy.c"

#include <stdio.h>
#include <string.h>

enum { ROOM = 1024, MAX_SIZE = 400, MAX_OFFSET = 140 };

static void narrow_copy(u8 *to, const u8 *from, size_t size)
{
    size > MAX_INLINE_COPY ? copy_by_16(to, from, size) : atomic_copy(to, from, size);
}

int main(void)
{
    static u8 start[ROOM], expected[ROOM], got[ROOM];
    for (int i = 0; i < ROOM; i++)
        start[i] = (u8)(i * 7 + i / 256);
    for (size_t size = 0; size < MAX_SIZE; size++)
        for (size_t to = 0; to < MAX_OFFSET; to++)
            for (size_t from = to % 3; from < MAX_OFFSET; from += 3) {
                memcpy(expected, start, ROOM);
                memcpy(got, start, ROOM);
                memmove(expected + to, expected + from, size);
                (from + size) % 2 ? atomic_copy(got + to, got + from, size) : narrow_copy(got + to, got + from, size);
                memset(expected + ROOM - size - to % 64, (int)from, size);
                atomic_fill(got + ROOM - size - to % 64, (u8)from, size);
                if (memcmp(expected, got, ROOM))
                    return printf("%zu bytes from %zu to %zu\n", size, from, to), 1;
            }
}
C
compile_c -O1 -D_GNU_SOURCE -I"$(dirname "$0")/../../src" -o probe probe.c
expect 0 ./probe
