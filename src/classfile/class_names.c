/* class_names.c: the names of classes and methods as messages spell them. */
#include "base/text.h"
#include "classfile/class.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { RING_SIZE = 8 };

/* A thread's latest texts. A name may be 64 KB long, so they are on the C heap. */
typedef struct Ring {
    char *texts[RING_SIZE];
    u32 next;
} Ring;

static pthread_key_t ring_key;

static void free_ring(void *ring)
{
    for (u32 index = 0; index < RING_SIZE; index++)
        free(((Ring *)ring)->texts[index]);
    free(ring);
}

static void create_ring_key(void)
{
    VM_CHECK(pthread_key_create(&ring_key, free_ring) == 0, "out of thread-specific keys");
}

/* NULL if there is none yet. */
static Ring *own_ring(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_ring_key);
    return pthread_getspecific(ring_key);
}

void *name_buffers_set_aside(void)
{
    Ring *ring = own_ring();
    pthread_setspecific(ring_key, NULL);
    return ring;
}

void name_buffers_restore(void *buffers)
{
    Ring *interim = own_ring();
    if (interim)
        free_ring(interim);
    pthread_setspecific(ring_key, buffers);
}

static const char *keep(char *text)
{
    Ring *ring = own_ring();
    if (!ring)
        pthread_setspecific(ring_key, ring = allocate(sizeof(Ring)));
    char **slot = &ring->texts[ring->next++ % RING_SIZE];
    free(*slot);
    return *slot = text;
}

/* The static functions return text for free(). */
static char *with_dots(const char *name, size_t length)
{
    char *text = memcpy(allocate(length + 1), name, length);
    for (char *slash = text; (slash = strchr(slash, '/'));)
        *slash = '.';
    return text;
}

static char *with_brackets(char *element, size_t dimensions)
{
    size_t length = strlen(element);
    char *text = reallocate(element, length + 2 * dimensions + 1);
    for (char *end = text + length; dimensions > 0; dimensions--)
        end = stpcpy(end, "[]");
    return text;
}

static char *source_name(const char *type)
{
    const char *element = type + strspn(type, "[");
    char *name = *element == 'L' ? with_dots(element + 1, strcspn(element + 1, ";"))
                                 : format_string("%s", type_facts[type_of_letter(*element)].keyword);
    return with_brackets(name, (size_t)(element - type));
}

static const Class *element_of(const Class *cls)
{
    while (class_is_array(cls))
        cls = class_component(cls);
    return cls;
}

static char *external_name(const Class *cls)
{
    char *text = with_dots(cls->name->text, cls->name->length);
    char *plus = element_of(cls)->hidden ? strrchr(text, '+') : NULL;
    if (plus)
        *plus = '/';
    return text;
}

const char *symbol_external_name(const Symbol *name)
{
    return keep(with_dots(name->text, name->length));
}

const char *descriptor_source_name(const char *type)
{
    return keep(source_name(type));
}

const char *class_external_name(const Class *cls)
{
    return keep(external_name(cls));
}

const char *class_source_name(const Class *cls)
{
    return keep(with_brackets(external_name(element_of(cls)), strspn(cls->name->text, "[")));
}

static void print_and_free(FILE *out, const char *before, char *text)
{
    fprintf(out, "%s%s", before, text);
    free(text);
}

const char *signature_external_name(const Class *holder, const Symbol *name, const Symbol *descriptor)
{
    char *text;
    size_t length;
    FILE *out = open_text_stream(&text, &length);
    print_and_free(out, "", source_name(descriptor_result(descriptor)));
    print_and_free(out, " ", external_name(holder));
    fprintf(out, ".%s(", name->text);
    const char *first = descriptor->text + 1;
    for (const char *type = first; *type != ')'; type = descriptor_next(type))
        print_and_free(out, type == first ? "" : ", ", source_name(type));
    fputc(')', out);
    fclose(out);
    return keep(text);
}

const char *method_external_name(const Method *method)
{
    return signature_external_name(method->holder, method->name, method->descriptor);
}
