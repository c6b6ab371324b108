/* immortal.h: the objects of a start-up image.
 *
 * They fill the heap's first regions, which are mapped from the image's file. They are old, and neither move
 * nor die; so the metadata that refers to them is no root, and no collection writes to it. A program may
 * change them like any others. */
#ifndef WEFT_IMMORTAL_H
#define WEFT_IMMORTAL_H
#include "base/map.h"
#include "heap/object.h"

/* Copies of all objects that realms keep, laid out as they will lie. */
typedef struct Immortals {
    u8 *bytes;
    size_t size;
    VECTOR(Object *) originals; /* in the order of their copies */
    Map copies;                 /* from an original to its future Ref */
    Map referrers;              /* from an original to one that refers to it, unless a realm does */
} Immortals;

/* With the world stopped. NULL, or a message if some object cannot be copied. */
const char *immortals_copy(Immortals *immortals);
/* The future Ref; 0 if the object is not among them. */
Ref immortals_find(const Immortals *immortals, const Object *original);
/* Makes every realm refer to the copies, and forget that it does. This process can run no Java afterwards. */
void immortals_take_over(const Immortals *immortals);

/* Whether the heap is large enough that it will not miss that many bytes. */
bool immortals_fit(size_t size);
/* Before anything is allocated. Returns where the bytes are to be mapped. */
void *immortals_make_room(size_t size);
#endif
