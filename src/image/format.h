/* format.h: the file of a start-up image, and what its writer and reader share. */
#ifndef WEFT_FORMAT_H
#define WEFT_FORMAT_H
#include "base/persistent.h"
#include "link/loader.h"
#include "link/native.h"

/* What must be the same in the process that makes an image and in one that uses it. */
typedef struct Stamp {
    char magic[8];
    u8 build_id[32];
    i64 modules_size, modules_time;
    u64 page_size;
    u8 *low_space;
} Stamp;

/* After the sections. */
enum { PART_OBJECTS = SECTION_COUNT, PART_VARIABLES, PART_MAPS, PART_COUNT };

typedef struct Header {
    Stamp stamp;
    u64 file_size;
    struct {
        u64 offset, size; /* the offset is a multiple of the page size */
        u8 *address;      /* of a section */
        u64 written;      /* how much of its start every run writes */
    } parts[PART_COUNT];
    /* Code.builtin points at one of these copies, which each process fills from that offset in the library.
     */
    Builtin *builtins;
    u32 *builtin_offsets, builtin_count;
    LowPointer initial_entry; /* of every method */
    i64 baseline_threshold;
    char modules[3 * KB]; /* the boot layer's, each between commas */
} Header;

/* False if the library has no build id or the JDK no module image. */
bool image_stamp(Stamp *stamp);
/* For free(). */
char *image_path(void);
/* PART_VARIABLES or PART_MAPS, in this process. */
ByteRange image_variables(u32 part);

/* Where the library is loaded. */
const u8 *image_library_base(void);

/* The steps of making an image: before there is any metadata, before any Java code runs, and once the VM has
 * booted. The last does not return. */
void dump_begin(const char *record_path);
void dump_load(Thread *self);
void dump_finish(Thread *self);
#endif
