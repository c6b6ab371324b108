#include "jfr/chunk.h"

#include "base/log.h"
#include "base/os.h"
#include "jfr/encode.h"
#include "jfr/storage.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MAJOR_VERSION = 2, MINOR_VERSION = 1, HEADER_SIZE = 68, STATE_OFFSET = 64, WRITE_SIZE = 256 * KB };
enum { METADATA_ID, CHECKPOINT_ID };
/* The header's state is one of these, or else a generation that changes with it. */
enum { STATE_FINISHED = 0, STATE_CHANGING = 255 };
enum { FLAG_VARINTS = 1, FLAG_FINAL = 2 };
enum { CHECKPOINT_FLUSH = 1, CHECKPOINT_HEADER = 2 };

Moment moment_now(void)
{
    struct timespec date;
    clock_gettime(CLOCK_REALTIME, &date);
    return (Moment){jfr_ticks(os_nanos()), date.tv_sec * NANOS_PER_SECOND + date.tv_nsec};
}

static void fail(Chunk *chunk)
{
    if (!chunk->has_failed)
        log_at(LOG_JFR, LEVEL_ERROR, "Cannot write %s, so events are lost: %s", chunk->path, strerror(errno));
    chunk->has_failed = true;
}

static void write_at(Chunk *chunk, u64 offset, const u8 *bytes, size_t size)
{
    while (size) {
        ssize_t count = TEMP_FAILURE_RETRY(pwrite(chunk->file, bytes, size, (off_t)offset));
        if (count <= 0) {
            fail(chunk);
            return;
        }
        bytes += count;
        offset += (size_t)count;
        size -= (size_t)count;
    }
}

/* Leaves `out` empty. */
static void write_out(Chunk *chunk, ByteVector *out)
{
    if (!chunk->has_failed)
        write_at(chunk, chunk->size, out->items, out->count);
    chunk->size += out->count;
    out->count = 0;
}

static void put_header(ByteVector *out, const Chunk *chunk, u64 size, Moment end, u8 state)
{
    put_bytes(out, "FLR", 4);
    put_u16(out, MAJOR_VERSION);
    put_u16(out, MINOR_VERSION);
    put_u64(out, size);
    put_u64(out, chunk->checkpoint_offset);
    put_u64(out, chunk->metadata_offset);
    put_u64(out, (u64)chunk->start.epoch_nanos);
    put_u64(out, (u64)MAX(end.epoch_nanos - chunk->start.epoch_nanos, 0));
    put_u64(out, (u64)chunk->start.ticks);
    put_u64(out, NANOS_PER_SECOND);
    put_u8(out, state);
    put_u8(out, 0);
    put_u16(out, FLAG_VARINTS | (chunk->is_final && state == STATE_FINISHED ? FLAG_FINAL : 0));
}

void chunk_open(Chunk *chunk, const char *path, Moment start)
{
    *chunk = (Chunk){.path = format_string("%s", path), .spare_file = -1, .generation = 1, .start = start};
    chunk->file = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (chunk->file < 0)
        fail(chunk);
    ByteVector out = {0};
    put_header(&out, chunk, HEADER_SIZE, start, chunk->generation);
    write_out(chunk, &out);
    vector_free(&out);
}

/* `out` holds what is to follow the chunk's end. The pools come next. */
static u32 begin_checkpoint(Chunk *chunk, ByteVector *out, i64 ticks, u8 kind)
{
    u64 offset = chunk->size + out->count;
    u32 start = record_begin(out, CHECKPOINT_ID);
    put_varint(out, (u64)ticks);
    put_varint(out, 0); /* duration */
    put_varint(out, chunk->checkpoint_offset ? chunk->checkpoint_offset - offset : 0);
    put_u8(out, kind);
    chunk->checkpoint_offset = offset;
    return start;
}

void chunk_append(Chunk *chunk, List blocks)
{
    ByteVector out = {0};
    for (Block *block = blocks.first, *next; block; block = next) {
        u32 start = block->is_constants ? begin_checkpoint(chunk, &out, jfr_ticks(os_nanos()), 0) : 0;
        put_bytes(&out, block->bytes, block->size);
        if (block->is_constants)
            record_end_padded(&out, start);
        next = block->link.next;
        free(block);
        if (!next || out.count >= WRITE_SIZE)
            write_out(chunk, &out);
    }
    vector_free(&out);
}

static void put_metadata(Chunk *chunk, ByteVector *out, const Metadata *metadata, i64 ticks)
{
    chunk->metadata_offset = chunk->size + out->count;
    chunk->metadata_version = metadata->version;
    u32 start = record_begin(out, METADATA_ID);
    put_varint(out, (u64)ticks);
    put_varint(out, 0); /* duration */
    put_varint(out, metadata->version);
    put_bytes(out, metadata->bytes.items, metadata->bytes.count);
    record_end_padded(out, start);
}

/* Note [Spare copy]. Only streams read a chunk whose header says that it is unfinished; the jfr tool waits
 * for it, and fails. So what has been published is also kept in a second file, which is always marked
 * finished. */

static void open_spare(Chunk *chunk)
{
    const char *slash = strrchr(chunk->path, '/');
    if (!slash)
        return;
    chunk->spare_folder = format_string("%.*s/latest", (int)(slash - chunk->path), chunk->path);
    chunk->spare_path = format_string("%s%s", chunk->spare_folder, slash);
    mkdir(chunk->spare_folder, 0777);
    chunk->spare_file = open(chunk->spare_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

/* Failures go unreported: the chunk itself is sound. */
static void update_spare(Chunk *chunk, Moment now)
{
    if (!chunk->spare_path)
        open_spare(chunk);
    if (chunk->spare_file < 0)
        return;
    off_t copied = lseek(chunk->spare_file, 0, SEEK_CUR);
    while ((u64)copied < chunk->size)
        if (TEMP_FAILURE_RETRY(
                sendfile(chunk->spare_file, chunk->file, &copied, chunk->size - (u64)copied)) <= 0)
            return;
    ByteVector header = {0};
    put_header(&header, chunk, chunk->size, now, STATE_FINISHED);
    (void)!pwrite(chunk->spare_file, header.items, header.count, 0);
    vector_free(&header);
}

static void remove_spare(Chunk *chunk)
{
    if (chunk->spare_file >= 0) {
        close(chunk->spare_file);
        unlink(chunk->spare_path);
        rmdir(chunk->spare_folder);
    }
    free(chunk->spare_path);
    free(chunk->spare_folder);
}

/* The last record is a copy of the new header, for readers that get the file as a stream. */
static void publish(Chunk *chunk, const Metadata *metadata, Moment now, u8 state)
{
    ByteVector out = {0};
    if (chunk->metadata_version != metadata->version)
        put_metadata(chunk, &out, metadata, now.ticks);
    u32 start = begin_checkpoint(chunk, &out, now.ticks,
                                 CHECKPOINT_HEADER | (state == STATE_FINISHED ? 0 : CHECKPOINT_FLUSH));
    put_varint(&out, 1); /* one pool */
    put_varint(&out, jfr_type(JFR_ChunkHeader)->id);
    put_varint(&out, 1); /* of one constant */
    put_varint(&out, 1); /* with this key */
    put_varint(&out, HEADER_SIZE);
    put_header(&out, chunk, chunk->size + out.count + HEADER_SIZE, now, state);
    record_end_padded(&out, start);
    const u8 *header = out.items + out.count - HEADER_SIZE;
    write_out(chunk, &out);
    if (!chunk->has_failed) {
        write_at(chunk, STATE_OFFSET, &(u8){STATE_CHANGING}, 1);
        write_at(chunk, 0, header, STATE_OFFSET);
        write_at(chunk, STATE_OFFSET + 1, header + STATE_OFFSET + 1, HEADER_SIZE - STATE_OFFSET - 1);
        write_at(chunk, STATE_OFFSET, &state, 1);
        chunk->published_size = chunk->size;
    }
    vector_free(&out);
}

void chunk_publish(Chunk *chunk, const Metadata *metadata, Moment now)
{
    chunk->generation = chunk->generation % (STATE_CHANGING - 1) + 1;
    publish(chunk, metadata, now, chunk->generation);
    if (!chunk->has_failed)
        update_spare(chunk, now);
}

/* What readers have already been shown is a whole chunk. */
static void keep_what_is_published(const Chunk *chunk, bool is_final)
{
    const u8 tail[] = {STATE_FINISHED, 0, 0, FLAG_VARINTS | (is_final ? FLAG_FINAL : 0)};
    if (!ftruncate(chunk->file, (off_t)chunk->published_size) && chunk->published_size)
        (void)!pwrite(chunk->file, tail, sizeof tail, STATE_OFFSET);
}

void chunk_abandon(const Chunk *chunk)
{
    keep_what_is_published(chunk, true);
}

void chunk_close(Chunk *chunk, const Metadata *metadata, Moment end)
{
    publish(chunk, metadata, end, STATE_FINISHED);
    if (chunk->has_failed)
        keep_what_is_published(chunk, chunk->is_final);
    if (chunk->file >= 0)
        close(chunk->file);
    remove_spare(chunk);
    free(chunk->path);
    *chunk = (Chunk){0};
}
