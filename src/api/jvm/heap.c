/* heap.c: what Runtime and java.lang.ref ask of the collector. */
#include "api/jni_support.h"
#include "base/launch.h"
#include "base/options.h"
#include "link/native.h"
#include "thread/record_hooks.h"
#include "thread/status.h"

JNIEXPORT void JVM_GC(void)
{
    Thread *self = current_thread;
    VM_ENTER(self);
    /* Under a controlled schedule, only a full collection clears references. */
    bool is_concurrent = options.ExplicitGCInvokesConcurrent && !options.ControlSchedule;
    if (!options.DisableExplicitGC)
        WITHOUT_PINS(self, (is_concurrent ? heap_collect_concurrently : heap_collect)(self, "System.gc()"));
}

JNIEXPORT jlong JVM_TotalMemory(void)
{
    return (jlong)heap_usage().committed;
}

JNIEXPORT jlong JVM_FreeMemory(void)
{
    HeapUsage usage = heap_usage();
    return (jlong)(usage.committed - usage.used);
}

JNIEXPORT jlong JVM_MaxMemory(void)
{
    return (jlong)heap_usage().max;
}

JNIEXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv *env)
{
    JNI_ENTER(env);
    return jni_local(self, heap_take_pending_references());
}

JNIEXPORT jboolean JVM_HasReferencePendingList(JNIEnv *env)
{
    JNI_ENTER(env);
    return heap_has_pending_references();
}

JNIEXPORT void JVM_WaitForReferencePendingList(JNIEnv *env)
{
    JNI_ENTER(env);
    idle_begin(self);
    WITHOUT_PINS(self, heap_await_pending_references(self));
    idle_end(self);
}

JNIEXPORT jboolean JVM_IsFinalizationEnabled(JNIEnv *env)
{
    return !launch.finalization_disabled;
}

/* Only a flight recorder would want to know. */
JNIEXPORT void JVM_ReportFinalizationComplete(JNIEnv *env, jobject finalizee)
{
}

/* Marking by incremental update has no read barrier, so in the JDKs whose Reference.get reads the field
 * itself, that bytecode is right as it stands. */
static Slot reference_referent(Thread *self, Slot *arguments)
{
    return encode(reference_get(slot_object(arguments[0])));
}

static Slot reference_refers_to(Thread *self, Slot *arguments)
{
    return reference_get(slot_object(arguments[0])) == slot_object(arguments[1]);
}

static Slot reference_clear(Thread *self, Slot *arguments)
{
    store_release(&FIELD_AT(Ref, slot_object(arguments[0]), offsets.Reference_referent), 0);
    return 0;
}

BUILTINS(reference, "java/lang/ref/Reference", LEAF("get0", NULL, reference_referent),
         LEAF("refersTo0", NULL, reference_refers_to), LEAF("clear0", NULL, reference_clear));
BUILTINS(phantom_reference, "java/lang/ref/PhantomReference", LEAF("refersTo0", NULL, reference_refers_to),
         LEAF("clear0", NULL, reference_clear));

REPLACED_BY_BUILTIN(JVM_ReferenceGet);
REPLACED_BY_BUILTIN(JVM_ReferenceRefersTo);
REPLACED_BY_BUILTIN(JVM_PhantomReferenceRefersTo);
REPLACED_BY_BUILTIN(JVM_ReferenceClear);
