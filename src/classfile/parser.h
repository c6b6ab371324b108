/* parser.h: from the bytes of a class file to a ClassFile, with the format checks of JVMS 4.8. */
#ifndef WEFT_PARSER_H
#define WEFT_PARSER_H
#include "classfile/class_file.h"

typedef struct ParseRequest {
    Realm *realm;
    Bytes bytes;      /* must live as long as the realm */
    const char *name; /* for messages; NULL if the caller expects none */
    bool trusted;     /* skip the checks that a correct compiler's output needs not */
    bool privileged;  /* honour the VM's annotations */
    bool may_pad;     /* honour @Contended, if no others */
    bool hidden;
    bool preview_enabled;
    bool inject_fields; /* the boot loader's: add the fields that known.def injects into this class */
    /* Character.isJavaIdentifierStart or Part. Asked only of an untrusted file from before Java 5, about
     * the characters of its names that are not ASCII; NULL allows them all. */
    bool (*is_identifier_character)(void *context, u32 character, bool first);
    void *context;
} ParseRequest;

typedef struct ParseError {
    bool unsupported_version; /* UnsupportedClassVersionError, not ClassFormatError */
    bool module_info;         /* NoClassDefFoundError: the file describes a module */
    char *message;            /* for free() */
} ParseError;

/* NULL, with `error` filled in, if the file is malformed. Every holder, field offset, entry and vtable
 * index is left for the linker. */
ClassFile *class_file_parse(const ParseRequest *request, ParseError *error);
#endif
