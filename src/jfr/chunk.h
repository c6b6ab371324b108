/* chunk.h: writing one file of a recording.
 *
 * A chunk is a header and then records: events, checkpoints that hold constants and are chained backwards,
 * and the library's metadata. Readers, in other processes too, see only as much as the header says. It
 * changes when all that it will cover has been written, so the file is sound whenever the VM is killed.
 *
 * These functions touch no object, and may block. After an error, which is logged, a chunk takes no more. */
#ifndef WEFT_JFR_CHUNK_H
#define WEFT_JFR_CHUNK_H
#include "base/byte_vector.h"
#include "base/list.h"

typedef struct Moment {
    i64 ticks, epoch_nanos;
} Moment;

/* The description of all types, from the library. */
typedef struct Metadata {
    ByteVector bytes;
    u64 version;
} Metadata;

typedef struct Chunk {
    char *path; /* NULL unless it is open */
    int file;
    char *spare_folder, *spare_path; /* see Note [Spare copy] */
    int spare_file;
    bool has_failed;
    bool is_final; /* no chunk will follow; the owner sets it */
    u8 generation;
    Moment start;
    u64 size, published_size;
    u64 checkpoint_offset, metadata_offset, metadata_version; /* of the latest of each */
} Chunk;

Moment moment_now(void);

void chunk_open(Chunk *chunk, const char *path, Moment start);
/* Writes and frees the blocks of storage_take. Readers do not see them yet. */
void chunk_append(Chunk *chunk, List blocks);
/* Each shows readers all that has been appended. */
void chunk_publish(Chunk *chunk, const Metadata *metadata, Moment now);
void chunk_close(Chunk *chunk, const Metadata *metadata, Moment end);
/* For a process that is ending without the library's help: marks what has been published as the whole of the
 * last chunk. Safe in a signal handler. */
void chunk_abandon(const Chunk *chunk);
#endif
