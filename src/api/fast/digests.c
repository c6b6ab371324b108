/* digests.c: the block functions of MD5, SHA-1 and SHA-2, from libcrypto, which knows each CPU's
 * instructions for them. It is loaded when a program first needs one; without it the Java code runs. */
#include "link/native.h"

#include <dlfcn.h>
#include <pthread.h>

/* DIGEST(the library's class, libcrypto's name) */
#define DIGESTS(DIGEST) DIGEST(MD5, MD5) DIGEST(SHA, SHA1) DIGEST(SHA2, SHA256) DIGEST(SHA5, SHA512)

/* Each kind of context begins with the words of the hash, as the Java class keeps them in `state`, and that
 * is all of it that these functions touch. */
typedef void Transform(void *context, const u8 *block);

static struct {
#define DIGEST(holder, name) Transform *holder;
    DIGESTS(DIGEST)
#undef DIGEST
} transforms;

static void load_libcrypto(void)
{
    /* In the program's namespace it would stand in for any library of that name that the program brings. */
    void *library = dlmopen(LM_ID_NEWLM, "libcrypto.so.3", RTLD_LAZY);
    if (!library)
        return;
#define DIGEST(holder, name) transforms.holder = (Transform *)dlsym(library, #name "_Transform");
    DIGESTS(DIGEST)
#undef DIGEST
}

static bool is_loaded(Transform *const *transform)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_libcrypto);
    return *transform;
}

/* The caller has checked that the block is within its array. */
static Slot compress(Transform *transform, u32 state_offset, const Slot *arguments)
{
    transform(array_data(get_object(slot_object(arguments[0]), state_offset)),
              ARRAY_DATA(u8, slot_object(arguments[1])) + arguments[2]);
    return 0;
}

#define DIGEST(holder, name)                                                   \
    static bool has_##name(void)                                               \
    {                                                                          \
        return is_loaded(&transforms.holder);                                  \
    }                                                                          \
    static Slot compress_##name(Thread *self, Slot *arguments)                 \
    {                                                                          \
        return compress(transforms.holder, offsets.holder##_state, arguments); \
    }                                                                          \
    BUILTINS(name, "sun/security/provider/" #holder,                           \
             LEAF_IF(has_##name, "implCompress0", NULL, compress_##name));
DIGESTS(DIGEST)
