/* persistent.h: the state that a start-up image saves, and that a later process resumes from.
 *
 * It is the low space, which has the same address in every process, and the variables marked PERSISTENT.
 * Neither may point at anything else: the C heap, the library or a mapped file. While an image is being
 * made, some kinds of metadata are gathered in sections of their own, so that a run touches few pages. */
#ifndef WEFT_PERSISTENT_H
#define WEFT_PERSISTENT_H
#include "base/map.h"

#define PERSISTENT __attribute__((section("weft_persistent")))
/* For a Map, whose entries are moved to the low space. */
#define PERSISTENT_MAP __attribute__((section("weft_persistent_maps"), aligned(8)))

typedef enum Section {
    SECTION_GENERAL, /* what low_space_allocate gives */
    SECTION_CLASSES, /* written when a class is initialised */
    SECTION_CODE,    /* written when a method runs */
    SECTION_BYTES,   /* class files and their indices, seldom read */
    SECTION_SYMBOLS, /* read at random */
    SECTION_TABLES,
    SECTION_COUNT,
} Section;

typedef struct ByteRange {
    u8 *start, *end;
} ByteRange;

/* True in the process that makes an image, from before it has any metadata. */
extern bool sections_are_open;
void sections_open(void);

/* Zeroed and 8-byte aligned; never freed. Not for SECTION_GENERAL. */
void *section_allocate(Section section, size_t size);
/* Leaves what the section holds so far out of the image. */
void section_restart(Section section);
/* Whole pages. */
ByteRange section_span(Section section);

/* For the metadata of a realm: in the section while they are open, and otherwise as realm_allocate. */
struct Realm;
void *realm_allocate_in(struct Realm *realm, Section section, size_t size) __attribute__((returns_nonnull));

/* Makes the symbols so far a table that is never written. */
void symbols_persist(void);

bool is_in_low_space(const void *address);
/* Moves the entries to SECTION_TABLES. The map stays usable. */
void map_persist(Map *map);
#endif
