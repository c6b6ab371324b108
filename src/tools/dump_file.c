#include "tools/dump_file.h"

#include "link/native_lookup.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Room for the comment, which libzip's bound leaves out. */
enum { MAX_COMMENT = 64 };

static void prepare_compression(DumpFile *file)
{
    const char *(*measure)(size_t plain_size, size_t * packed_size, size_t * work_size, int level) =
        jdk_function("libzip.so", "ZIP_GZip_InitParams");
    if (measure(DUMP_BLOCK_SIZE, &file->packed_capacity, &file->work_size, file->level)) {
        file->error = ENOMEM;
        return;
    }
    file->compress = jdk_function("libzip.so", "ZIP_GZip_Fully");
    file->packed = allocate(file->packed_capacity += MAX_COMMENT);
    file->work = allocate(file->work_size);
}

bool dump_file_open(DumpFile *file, const char *path, bool overwrite, int gzip_level)
{
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW | (overwrite ? O_TRUNC : O_EXCL);
    *file = (DumpFile){.descriptor = open(path, flags, 0600), .level = gzip_level};
    if (file->descriptor >= 0 && gzip_level)
        prepare_compression(file);
    return file->descriptor >= 0;
}

static void write_all(DumpFile *file, const u8 *bytes, size_t size)
{
    for (const u8 *end = bytes + size; bytes < end && !file->error;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(file->descriptor, bytes, (size_t)(end - bytes)));
        if (written < 0) {
            file->error = errno;
            return;
        }
        bytes += written;
        file->size += written;
    }
}

static void write_member(DumpFile *file, const u8 *bytes, size_t size)
{
    char comment[MAX_COMMENT];
    snprintf(comment, sizeof comment, "HPROF BLOCKSIZE=%d", DUMP_BLOCK_SIZE);
    const char *error = NULL;
    size_t packed_size = file->compress(bytes, size, file->packed, file->packed_capacity, file->work,
                                        file->work_size, file->level, file->size ? NULL : comment, &error);
    if (error)
        file->error = EIO;
    write_all(file, file->packed, packed_size);
}

void dump_file_write(DumpFile *file, const u8 *bytes, size_t size)
{
    for (size_t done = 0; done < size && !file->error; done += DUMP_BLOCK_SIZE)
        (file->level ? write_member : write_all)(file, bytes + done,
                                                 MIN(size - done, (size_t)DUMP_BLOCK_SIZE));
}

i64 dump_file_close(DumpFile *file)
{
    free(file->packed);
    free(file->work);
    if (close(file->descriptor) != 0 && !file->error)
        file->error = errno;
    errno = file->error;
    return file->error ? -1 : file->size;
}
