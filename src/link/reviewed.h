/* reviewed.h: whether a part of the JDK at hand is as it was in some JDK that Weft has been checked against.
 *
 * jdk/reviewed.txt has a line for each such *fact*: a member's signature, and for a method that the VM stands
 * in for, its fingerprint. A replacement asks before it takes effect. So it steps aside for a method that an
 * update of the JDK, a patch or an agent has changed. docs/jdk.md has the rest. */
#ifndef WEFT_REVIEWED_H
#define WEFT_REVIEWED_H
#include "classfile/class_file.h"

typedef enum Feature {
#define FEATURE(id, description) FEATURE_##id,
#include "jdk/bodies.def"
    FEATURE_COUNT
} Feature;

/* All are leaves. */

/* Both for free(). A method's `body` counts only if it has bytecode. */
char *method_fact(const ClassFile *file, const Method *method, bool body);
char *field_fact(const ClassFile *file, const Field *field);

bool fact_is_reviewed(const char *fact);
/* The first fact that begins so, up to its line feed; NULL if there is none. */
const char *reviewed_fact_after(const char *start);

/* Of a boot class. A native method's signature was checked when the home was made. */
bool method_is_reviewed(const Method *method);

bool feature_is_on(Feature feature);
/* For the process that makes an image, so that those that map it need not find out. */
void feature_settle(Feature feature, bool is_on);

/* One of the JDK's classes that is only to be looked at. The caller holds the realm. */
ClassFile *jdk_class_parse(Realm *realm, Bytes bytes);
#endif
