/* Parses launch options, one to a line. What follows an empty line is in any file that they name. */
#include "harness.h"

#include "api/arguments.h"
#include "base/launch.h"
#include "base/options.h"

/* What options allocate lives as long as the process. */
const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}

void agent_request(const char *specification, bool is_path)
{
}

const char *image_take_option(const char *option)
{
    return NULL;
}

void fuzz(Thread *self, Bytes input)
{
    static Options defaults;
    if (!defaults.ThreadStackSize)
        defaults = options;
    options = defaults;
    launch.arguments.count = launch.properties.count = launch.patches.count = 0;
    launch.boot_path_appended = NULL;

    AUTO_FREE char *text = strndup((const char *)input.start, input.length);
    JavaVMOption given[8] = {0};
    JavaVMInitArgs arguments = {.options = given, .ignoreUnrecognized = input.length % 2};
    char *rest = text;
    for (char *line; arguments.nOptions < (jint)COUNT_OF(given) && (line = strsep(&rest, "\n")) && *line;)
        given[arguments.nOptions++].optionString = line;
    file_contents = (Bytes){(const u8 *)(rest ?: ""), (u32)strlen(rest ?: "")};
    const char *error = arguments_parse(&arguments);
    VM_CHECK(!error || *error, "a refusal says why");
}
