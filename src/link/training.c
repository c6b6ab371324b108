#include "link/training.h"

#include "link/module.h"

#include <fcntl.h>
#include <stdio.h>

static int record = -1;

bool training_begin(const char *path)
{
    record = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    return record >= 0;
}

void training_write_to(int file)
{
    record = file;
}

/* Whether another process would find the same class by its name. */
static bool is_recorded(const Loader *loader, const Class *cls)
{
    if (LIKELY(record < 0))
        return false;
    while (class_is_array(cls))
        cls = class_component(cls);
    return loader->kind != LOADER_CUSTOM && !cls->hidden && class_module(cls)->location;
}

void training_note_class(const Loader *loader, const Class *cls)
{
    if (is_recorded(loader, cls))
        dprintf(record, "%d %s\n", loader->kind, cls->name->text);
}

void training_note_method(const Method *method)
{
    const Class *holder = method->holder;
    if (is_recorded(holder->loader, holder))
        dprintf(record, "%d %s %s %s\n", holder->loader->kind, holder->name->text, method->name->text,
                method->descriptor->text);
}
