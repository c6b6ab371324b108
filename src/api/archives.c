#include "api/archives.h"

#include "base/options.h"
#include "image/image.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* One that exists may be HotSpot's, and still of use to it. */
static void make_placeholder(const char *path)
{
    int file = path ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666) : -1;
    if (file >= 0)
        close(file);
}

static bool aot_mode_is(const char *mode)
{
    return options.AOTMode && !strcmp(options.AOTMode, mode);
}

void archives_serve_options(void)
{
    make_placeholder(options.ArchiveClassesAtExit);
    make_placeholder(options.DumpLoadedClassList);
    make_placeholder(options.AOTCacheOutput);
    make_placeholder(aot_mode_is("record") ? options.AOTConfiguration : NULL);
    make_placeholder(aot_mode_is("create") ? options.AOTCache : NULL);
    bool dumps_archive = image_is_to_be_made() && options.SharedArchiveFile;
    make_placeholder(dumps_archive ? options.SharedArchiveFile : NULL);
    if (dumps_archive || aot_mode_is("create") || options.PrintSharedArchiveAndExit) {
        puts("Weft uses no CDS archive or AOT cache, so there is nothing to do.");
        exit(0);
    }
}
