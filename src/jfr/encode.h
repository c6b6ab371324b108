/* encode.h: values in the format of a chunk. All functions are leaves. */
#ifndef WEFT_JFR_ENCODE_H
#define WEFT_JFR_ENCODE_H
#include "base/byte_vector.h"
#include "base/launch.h"
#include "heap/object.h"
#include "jfr/schema.h"

/* The value of the field with that name, in a type or in a struct that it holds. */
typedef struct Datum {
    const char *name;
    i64 number;       /* or a key, or the length of an array */
    const char *text; /* also for a key into a pool of texts */
    double fraction;
    const ByteVector *items; /* of an array, encoded */
} Datum;

/* A list of them. */
#define DATA(...) ((const Datum[]){__VA_ARGS__, {0}})

/* A chunk's clock counts nanoseconds from the VM's start. `nanos` is from os_nanos. */
static inline i64 jfr_ticks(i64 nanos)
{
    return nanos - launch.start_nanos;
}

void put_varint(ByteVector *out, u64 value);
void put_java_string(ByteVector *out, const Object *string);
/* `more` is a second list, or NULL. The thread is ACTIVE if a text is to be pooled. */
void put_fields(ByteVector *out, const JfrType *type, const Datum *data, const Datum *more);

/* A record is its own size, its type's id and then its content. The first gives `start` for the second. */
u32 record_begin(ByteVector *out, u32 type_id);
void record_end(ByteVector *out, u32 start);
/* The same for one whose size must be known in advance: it is not shortened. */
void record_end_padded(ByteVector *out, u32 start);
#endif
