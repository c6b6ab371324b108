/* schema.h: the types that the JDK at hand declares for the VM, read from its own metadata.
 *
 * Their ids and fields change between updates, so C code knows only names. A type that the JDK lacks is never
 * enabled, and a field that C code does not know is written as zero or null. */
#ifndef WEFT_JFR_SCHEMA_H
#define WEFT_JFR_SCHEMA_H
#include "base/base.h"

typedef enum JfrTypeName {
#define TYPE(id, name) JFR_##id,
#include "jfr/types.def"
#undef TYPE
    JFR_TYPE_NAME_COUNT
} JfrTypeName;

typedef enum Encoding {
    ENCODING_FIELDS, /* those of a struct, in place */
    ENCODING_BYTE,
    ENCODING_SHORT,
    ENCODING_INT,
    ENCODING_LONG,
    ENCODING_FLOAT,
    ENCODING_DOUBLE,
    ENCODING_STRING,
} Encoding;

typedef struct JfrField {
    const char *name, *type_name;
    const struct JfrType *type;
    bool is_key; /* into the constant pool of its type */
    bool is_array;
} JfrField;

/* Of an event type. The library changes them under its own lock. */
typedef struct JfrSettings {
    bool enabled, with_stack;
    i64 threshold, period; /* nanoseconds */
    i64 rate;              /* events a second; negative for no limit */
} JfrSettings;

typedef struct JfrType {
    const char *name;
    u32 id;
    Encoding encoding;
    u32 field_count;
    JfrField *fields; /* an event's begin with the implicit ones */
    JfrSettings settings;
} JfrType;

/* The library takes greater ids for those of Java classes. */
enum { JFR_ID_LIMIT = 500 };

/* All are leaves, and the first comes before the others. It is false if the JDK has no such metadata. */
bool schema_load(void);
/* Never NULL; one that the JDK lacks has no fields and an id of 0. */
JfrType *jfr_type(JfrTypeName name);
/* NULL if there is none. */
JfrType *jfr_type_named(const char *name);
JfrType *jfr_type_with_id(u64 id);
#endif
