#include "link/perf_map.h"

#include <fcntl.h>
#include <unistd.h>

int perf_map_create(void)
{
    AUTO_FREE char *path = format_string("/tmp/perf-%d.map", getpid());
    unlink(path);
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
}

char *perf_map_line(const CompiledCode *code)
{
    const Method *method = code->method;
    if (!method)
        return format_string("%x %x Weft %s\n", low_pointer(code->start), code->size, code->tier);
    return format_string("%x %x %s.%s [%s]\n", low_pointer(code->start), code->size,
                         class_external_name(method->holder), method->name->text, code->tier);
}
