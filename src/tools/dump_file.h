/* dump_file.h: the file of a heap dump, plain or compressed.
 *
 * A compressed one is a series of gzip members. Any gunzip joins them, and since the first states their
 * largest size, a heap analyser can also seek among them. */
#ifndef WEFT_DUMP_FILE_H
#define WEFT_DUMP_FILE_H
#include "base/base.h"

enum { DUMP_BLOCK_SIZE = 1 * MB };

typedef size_t Compressor(const u8 *plain, size_t plain_size, u8 *packed, size_t packed_capacity, u8 *work,
                          size_t work_size, int level, const char *comment, const char **error);

typedef struct DumpFile {
    int descriptor, error;
    i64 size;

    int level; /* the rest is unused if this is 0 */
    Compressor *compress;
    u8 *packed, *work;
    size_t packed_capacity, work_size;
} DumpFile;

/* False, with errno set, if it cannot be made. Never follows a link. */
bool dump_file_open(DumpFile *file, const char *path, bool overwrite, int gzip_level);
/* A failure is kept for dump_file_close. */
void dump_file_write(DumpFile *file, const u8 *bytes, size_t size);
/* Its size, or -1 with errno set. */
i64 dump_file_close(DumpFile *file);
#endif
