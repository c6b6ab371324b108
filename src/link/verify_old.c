/* verify_old.c: class files without stack maps are verified by the JDK's libverify, which reads them through
 * the functions of api/jvm/verify.c. It is loaded when the first such class is linked. */
#include "link/native_lookup.h"
#include "link/verifier.h"
#include "thread/safepoint.h"
#include "thread/upcall.h"

#include <dlfcn.h>

typedef enum Verdict { VERDICT_BAD_CODE, VERDICT_GOOD, VERDICT_NO_MEMORY, VERDICT_BAD_FORMAT } Verdict;

typedef u8 LibraryVerifier(void *env, Ref *mirror, char *message, i32 message_size, i32 major_version);

typedef struct Inference {
    Thread *self;
    Class *cls;
    LibraryVerifier *verifier;
    char *message;
    i32 message_size;
    Verdict verdict;
} Inference;

static LibraryVerifier *library_verifier(void)
{
    static LibraryVerifier *verifier;
    if (!load_acquire(&verifier)) {
        void *library = jdk_library_open("libverify.so");
        if (library)
            store_release(&verifier, (LibraryVerifier *)dlsym(library, "VerifyClassForMajorVersion"));
    }
    return load_acquire(&verifier);
}

static void infer(void *argument)
{
    Inference *inference = argument;
    inference->verdict =
        inference->verifier(&inference->self->jni_functions, &inference->cls->mirror, inference->message,
                            inference->message_size, inference->cls->file->major_version);
}

static bool has_code(const ClassFile *file)
{
    for (u32 number = 0; number < file->method_count; number++)
        if (file->methods[number].code_attribute)
            return true;
    return false;
}

bool verify_by_inference(Thread *self, Class *cls, const Verifier *failed)
{
    if (!has_code(cls->file))
        return true;
    Inference inference = {self, cls, library_verifier(), .message_size = (i32)cls->name->length + 1024};
    if (!inference.verifier) {
        throw_new(self, KNOWN_VerifyError, "Could not link verifier");
        return false;
    }
    inference.message = allocate((size_t)inference.message_size);
    LocalsFrame frame = locals_enter(&self->locals);
    thread_block(self, infer, &inference);
    locals_leave(&self->locals, frame);

    /* A failure to load some class is reported as it is. */
    bool refused = inference.verdict != VERDICT_GOOD && !has_exception(self);
    if (refused && failed)
        throw_new(self, failed->error, "%s", failed->message);
    else if (refused)
        throw_new(self,
                  inference.verdict == VERDICT_NO_MEMORY    ? KNOWN_OutOfMemoryError
                  : inference.verdict == VERDICT_BAD_FORMAT ? KNOWN_ClassFormatError
                                                            : KNOWN_VerifyError,
                  "%s", inference.message);
    free(inference.message);
    return !has_exception(self);
}
