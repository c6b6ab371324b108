/* constants.h: the library's private constants that the VM has copies of. Each list is of
 * CONSTANT(the VM's name, value, class, field). */
#ifndef WEFT_JDK_CONSTANTS_H
#define WEFT_JDK_CONSTANTS_H

/* clang-format off */
#define VIRTUAL_STATE(CONSTANT, name, value) CONSTANT(VIRTUAL_##name, value, "java/lang/VirtualThread", #name)
#define VIRTUAL_STATES(CONSTANT)                \
    VIRTUAL_STATE(CONSTANT, NEW, 0)             \
    VIRTUAL_STATE(CONSTANT, RUNNING, 2)         \
    VIRTUAL_STATE(CONSTANT, PARKED, 4)          \
    VIRTUAL_STATE(CONSTANT, TIMED_PARKED, 7)    \
    VIRTUAL_STATE(CONSTANT, UNPARKED, 9)        \
    VIRTUAL_STATE(CONSTANT, BLOCKING, 12)       \
    VIRTUAL_STATE(CONSTANT, BLOCKED, 13)        \
    VIRTUAL_STATE(CONSTANT, UNBLOCKED, 14)      \
    VIRTUAL_STATE(CONSTANT, WAITING, 15)        \
    VIRTUAL_STATE(CONSTANT, WAIT, 16)           \
    VIRTUAL_STATE(CONSTANT, TIMED_WAITING, 17)  \
    VIRTUAL_STATE(CONSTANT, TIMED_WAIT, 18)     \
    VIRTUAL_STATE(CONSTANT, TERMINATED, 99)     \
    VIRTUAL_STATE(CONSTANT, SUSPENDED, 0x100) /* added to another while its stack is being read */

#define HANDLE_CONSTANTS "java/lang/invoke/MethodHandleNatives$Constants"
#define STORAGE_TYPES "jdk/internal/foreign/abi/x64/X86_64Architecture$StorageType"
#define OTHER_CONSTANTS(CONSTANT)                                                             \
    CONSTANT(CODER_LATIN1, 0, "java/lang/String", "LATIN1")                                   \
    CONSTANT(CODER_UTF16, 1, "java/lang/String", "UTF16")                                     \
    CONSTANT(MEMBER_METHOD, 0x10000, HANDLE_CONSTANTS, "MN_IS_METHOD")                        \
    CONSTANT(MEMBER_CONSTRUCTOR, 0x20000, HANDLE_CONSTANTS, "MN_IS_CONSTRUCTOR")              \
    CONSTANT(MEMBER_FIELD, 0x40000, HANDLE_CONSTANTS, "MN_IS_FIELD")                          \
    CONSTANT(MEMBER_CALLER_SENSITIVE, 0x100000, HANDLE_CONSTANTS, "MN_CALLER_SENSITIVE")      \
    CONSTANT(MEMBER_TRUSTED_FINAL, 0x200000, HANDLE_CONSTANTS, "MN_TRUSTED_FINAL")            \
    CONSTANT(MEMBER_HIDDEN, 0x400000, HANDLE_CONSTANTS, "MN_HIDDEN_MEMBER")                   \
    CONSTANT(MEMBER_KIND_SHIFT, 24, HANDLE_CONSTANTS, "MN_REFERENCE_KIND_SHIFT")              \
    CONSTANT(DEFINE_NESTMATE, 1, HANDLE_CONSTANTS, "NESTMATE_CLASS")                          \
    CONSTANT(DEFINE_HIDDEN, 2, HANDLE_CONSTANTS, "HIDDEN_CLASS")                              \
    CONSTANT(DEFINE_STRONG, 4, HANDLE_CONSTANTS, "STRONG_LOADER_LINK")                        \
    CONSTANT(DEFINE_PRIVILEGED, 8, HANDLE_CONSTANTS, "ACCESS_VM_ANNOTATIONS")                 \
    CONSTANT(MODE_CLASS_ONLY, 0x2, "java/lang/StackStreamFactory", "CLASS_INFO_ONLY")         \
    CONSTANT(MODE_SHOW_HIDDEN, 0x20, "java/lang/StackStreamFactory", "SHOW_HIDDEN_FRAMES")    \
    CONSTANT(MODE_LIVE_FRAMES, 0x100, "java/lang/StackStreamFactory", "FILL_LIVE_STACK_FRAMES") \
    CONSTANT(STORAGE_INTEGER, 0, STORAGE_TYPES, "INTEGER")                                    \
    CONSTANT(STORAGE_VECTOR, 1, STORAGE_TYPES, "VECTOR")                                         \
    CONSTANT(STORAGE_STACK, 3, STORAGE_TYPES, "STACK")                                        \
    CONSTANT(STORAGE_PLACEHOLDER, 4, STORAGE_TYPES, "PLACEHOLDER")                            \
    CONSTANT(RANDOM_ACCESS_WRITES, 2, "java/io/RandomAccessFile", "O_RDWR")                   \
    CONSTANT(MAP_READ_WRITE, 1, "sun/nio/ch/FileChannelImpl", "MAP_RW")                       \
    CONSTANT(FILE_LOCK_REFUSED, -1, "sun/nio/ch/FileDispatcher", "NO_LOCK")                   \
    CONSTANT(IO_UNAVAILABLE, -2, "sun/nio/ch/IOStatus", "UNAVAILABLE")
/* clang-format on */

#define AS_ENUMERATOR(name, value, holder, field) name = (value),
typedef enum VirtualState { VIRTUAL_STATES(AS_ENUMERATOR) } VirtualState;
enum { OTHER_CONSTANTS(AS_ENUMERATOR) };
#endif
