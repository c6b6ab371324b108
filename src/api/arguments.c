/* arguments.c: the launch options. One table says what each means; options.c has those that begin -XX.
 *
 * Each function that takes an option returns NULL, or a message for the user. What they allocate lives as
 * long as the process. */
#include "api/arguments.h"

#include "api/agent.h"
#include "base/launch.h"
#include "base/log.h"
#include "base/options.h"
#include "base/text.h"
#include "base/words.h"
#include "check/race.h"
#include "classfile/compile_commands.h"
#include "explore/explore.h"
#include "image/image.h"
#include "link/assertions.h"

#include <dlfcn.h>
#include <unistd.h>

/* JOL and JMH refuse a VM whose name has neither "OpenJDK" nor "HotSpot". */
#define VM_NAME "Weft 64-Bit Server VM for OpenJDK"
#define JAVA_RELEASE "25"
#define VM_VERSION JAVA_RELEASE "+1-weft"
#define ADD_MODULES "jdk.module.addmods."
#define UPSTREAM_LIBRARY_PATH "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib"

/* HotSpot's bounds for -Xss. */
enum { MIN_STACK_KB = 136, MAX_STACK_KB = 1024 * 1024 };

typedef struct Rule Rule;
/* `value` is what follows the rule's text. */
typedef const char *Action(const Rule *rule, const char *value);

struct Rule {
    const char *text; /* the whole option or, if it ends in *, how it begins */
    Action *action;
    const char *detail; /* for the action */
};

Hooks hooks;

static const char *take_options_from(char *text, const char *source);

void print_diagnostic(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = format_string("%s\n", format);
    (hooks.vfprintf ?: vfprintf)(stderr, line, arguments);
    free(line);
    va_end(arguments);
}

static const char *after_prefix(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) ? NULL : text + length;
}

/* Actions */

static const char *ignore(const Rule *rule, const char *value)
{
    return NULL;
}

static const char *set_sharing(const Rule *rule, const char *value)
{
    return image_take_option(value);
}

/* The detail is a list of what would follow -XX:. */
static const char *set_options(const Rule *rule, const char *value)
{
    const char *error = NULL;
    for (char *list = strdupa(rule->detail); list && !error;)
        error = options_set(strsep(&list, " "));
    return error;
}

static const char *detect_races(const Rule *rule, const char *value)
{
    return race_configure(value ? value : "");
}

static const char *replay_schedule(const Rule *rule, const char *value)
{
    return explore_configure(value, false);
}

static const char *explore_schedules(const Rule *rule, const char *value)
{
    return explore_configure(value, true);
}

static const char *record_timeline(const Rule *rule, const char *value)
{
    return *value ? options_set(format_string("TimelineFile=%s", value))
                  : "-Xtimeline needs a file, as in -Xtimeline:run.html";
}

static const char *take_profile(const Rule *rule, const char *value)
{
    return *value ? options_set(format_string("Profile=%s", value))
                  : "-Xprofile needs a file, as in -Xprofile:profile.html";
}

static const char *set_any_option(const Rule *rule, const char *value)
{
    return options_set(value);
}

static const char *set_heap_size(const Rule *rule, const char *value)
{
    bool maximum = !strcmp(rule->detail, "MaxHeapSize");
    u64 size;
    if (!parse_size(value, &size) || (maximum && size == 0))
        return format_string("Invalid %s heap size: %.4s%s", maximum ? "maximum" : "initial", rule->text,
                             value);
    return options_set(format_string("%s=%s", rule->detail, value));
}

static const char *set_stack_size(const Rule *rule, const char *value)
{
    u64 size;
    if (!parse_size(value, &size))
        return format_string("Invalid thread stack size: -Xss%s", value);
    return options_set(format_string("ThreadStackSize=%zu", ALIGN_UP(size, KB) / KB));
}

static const char *read_options_file(const Rule *rule, const char *path)
{
    static bool reading;
    if (reading)
        return format_string("The options file '%s' is named by another, which is not allowed.", path);
    char *text = read_text_file(path);
    if (!text)
        return format_string("Could not open options file '%s': %m", path);
    reading = true;
    const char *error = take_options_from(text, path);
    reading = false;
    return error;
}

/* Its words are what would follow -XX:, and # begins a comment. */
static const char *read_flags_file(const Rule *rule, const char *path)
{
    char *text = read_text_file(path);
    const char *error = text ? NULL : format_string("Could not open flags file '%s': %m", path);
    while (text && !error) {
        char *line = strsep(&text, "\r\n");
        for (char *word; !error && (word = next_word(&line, NULL)) && *word != '#';)
            error = options_set(word);
    }
    return error;
}

/* HotSpot takes these two with a colon as well. */
static const char *set_option_after_colon(const Rule *rule, const char *value)
{
    return options_set(format_string("%s=%s", rule->detail, value));
}

/* The detail is a format for the value. */
static const char *configure_log(const Rule *rule, const char *value)
{
    const char *error = log_configure(format_string(rule->detail, value));
    return error ? format_string("%s\nInvalid option '%.*s%s'", error, (int)strcspn(rule->text, "*"),
                                 rule->text, value)
                 : NULL;
}

/* Wherever it stands, -Xloggc takes what PrintGC would send to the standard output. */
static bool prints_gc, has_gc_file;

static const char *print_gc(const Rule *rule, const char *value)
{
    prints_gc = true;
    return NULL;
}

static const char *log_gc_to_file(const Rule *rule, const char *value)
{
    has_gc_file = true;
    return configure_log(rule, value);
}

static const char *print_log_help(const Rule *rule, const char *value)
{
    log_print_help(stdout);
    exit(0);
}

static const char *print_version(const Rule *rule, const char *value)
{
    puts(VM_NAME " (" VM_VERSION "), built with " __VERSION__);
    exit(0);
}

static const char *set_property(const Rule *rule, const char *value)
{
    launch_set_property(rule->detail, value);
    return NULL;
}

/* The library reads an option that may be repeated from properties numbered from 0. */
static const char *add_property(const Rule *rule, const char *value)
{
    int number = 0;
    VECTOR_FOR_EACH (property, &launch.properties)
        number += after_prefix(property->key, rule->detail) != NULL;
    launch_set_property(format_string("%s%d", rule->detail, number), value);
    return NULL;
}

/* The detail says how the value names a library. */
static const char *add_agent(const Rule *rule, const char *value)
{
    char *specification = format_string(rule->detail, value);
    if (!strcmp(rule->text, "-Xrun*") && strchr(specification, ':'))
        *strchr(specification, ':') = '=';
    agent_request(specification, !strcmp(rule->text, "-agentpath:*"));
    return after_prefix(specification, "instrument=")
               ? add_property(&(Rule){.detail = ADD_MODULES}, "java.instrument")
               : NULL;
}

static const char *patch_module(const Rule *rule, const char *value)
{
    if (!strchr(value, '='))
        return "Missing '=' after module name";
    vector_push(&launch.patches, value);
    return add_property(rule, value);
}

static const char *append_boot_path(const Rule *rule, const char *value)
{
    const char *earlier = launch.boot_path_appended;
    launch.boot_path_appended = earlier ? format_string("%s:%s", earlier, value) : value;
    return set_property(rule, launch.boot_path_appended);
}

static const char *enable_preview(const Rule *rule, const char *value)
{
    launch.preview_enabled = true;
    return NULL;
}

static const char *set_finalization(const Rule *rule, const char *value)
{
    launch.finalization_disabled = !strcmp(value, "disabled");
    if (launch.finalization_disabled || !strcmp(value, "enabled"))
        return NULL;
    return format_string("Invalid finalization value '%s', must be 'disabled' or 'enabled'.", value);
}

static const char *set_unsafe_access(const Rule *rule, const char *value)
{
    if (strcmp(value, "allow") && strcmp(value, "warn") && strcmp(value, "debug") && strcmp(value, "deny"))
        return format_string("Value specified to --sun-misc-unsafe-memory-access not recognized: '%s'",
                             value);
    return set_property(rule, value);
}

static bool is_reserved_property(const char *key);

static const char *define_property(const Rule *rule, const char *definition)
{
    const char *equals = strchrnul(definition, '=');
    char *key = format_string("%.*s", (int)(equals - definition), definition);
    launch.managed |= after_prefix(key, "com.sun.management") != NULL;
    /* These ask the library to dump or change the classes that it spins for call sites. */
    if (after_prefix(key, "jdk.invoke.") || after_prefix(key, "jdk.internal.lambda."))
        options.BootstrapShortcuts = false;
    if (*equals && equals[1] && (!strcmp(key, "java.ext.dirs") || !strcmp(key, "java.endorsed.dirs")))
        return format_string("-D%s is not supported: put those jars on the class path.", definition);
    if (is_reserved_property(key))
        print_diagnostic(VM_NAME " warning: Ignoring -D%s, which only a module option may set.", key);
    else
        launch_set_property(key, *equals ? equals + 1 : "");
    return NULL;
}

/* The first match counts. */
static const Rule rules[] = {
    {"-D*", define_property, NULL},
    {"-XX:VMOptionsFile=*", read_options_file, NULL},
    {"-XX:Flags=*", read_flags_file, NULL},
    {"-XX:StartFlightRecording", set_option_after_colon, "StartFlightRecording"},
    {"-XX:StartFlightRecording:*", set_option_after_colon, "StartFlightRecording"},
    {"-XX:FlightRecorderOptions:*", set_option_after_colon, "FlightRecorderOptions"},
    {"-XX:+PrintGC", print_gc, NULL},
    {"-XX:+PrintGCDetails", print_gc, NULL},
    {"-XX:-PrintGC", ignore, NULL},
    {"-XX:-PrintGCDetails", ignore, NULL},
    {"-XX:*", set_any_option, NULL},

    {"--add-modules=*", add_property, ADD_MODULES},
    {"--add-reads=*", add_property, "jdk.module.addreads."},
    {"--add-exports=*", add_property, "jdk.module.addexports."},
    {"--add-opens=*", add_property, "jdk.module.addopens."},
    {"--enable-native-access=*", add_property, "jdk.module.enable.native.access."},
    {"--patch-module=*", patch_module, "jdk.module.patch."},
    {"--module-path=*", set_property, "jdk.module.path"},
    {"--upgrade-module-path=*", set_property, "jdk.module.upgrade.path"},
    {"--limit-modules=*", set_property, "jdk.module.limitmods"},
    {"--illegal-native-access=*", set_property, "jdk.module.illegal.native.access"},
    {"--sun-misc-unsafe-memory-access=*", set_unsafe_access, "sun.misc.unsafe.memory.access"},
    {"--enable-preview", enable_preview, NULL},
    {"--finalization=*", set_finalization, NULL},
    {"-Xbootclasspath/a:*", append_boot_path, "jdk.boot.class.path.append"},

    {"-Xmx*", set_heap_size, "MaxHeapSize"},
    {"-Xms*", set_heap_size, "InitialHeapSize"},
    {"-Xss*", set_stack_size, NULL},
    {"-Xint", set_options, "MaxTier=0"},
    {"-Xmixed", set_options, "MaxTier=2"},
    {"-Xcomp", set_options, "MaxTier=2 BaselineThreshold=1 -BackgroundCompilation"},
    {"-Xbatch", set_options, "-BackgroundCompilation"},
    {"-Xrace", detect_races, NULL},
    {"-Xrace:*", detect_races, NULL},
    {"-Xschedule", replay_schedule, NULL},
    {"-Xschedule:*", replay_schedule, NULL},
    {"-Xexplore", explore_schedules, NULL},
    {"-Xexplore:*", explore_schedules, NULL},
    {"-Xprofile", take_profile, NULL},
    {"-Xprofile:*", take_profile, NULL},
    {"-Xtimeline", record_timeline, NULL},
    {"-Xtimeline:*", record_timeline, NULL},
    {"-Xrs", set_options, "+ReduceSignalUsage"},
    {"-Xverify", set_options, "+BytecodeVerificationRemote +BytecodeVerificationLocal"},
    {"-Xverify:all", set_options, "+BytecodeVerificationRemote +BytecodeVerificationLocal"},
    {"-Xverify:remote", set_options, "+BytecodeVerificationRemote -BytecodeVerificationLocal"},
    {"-Xverify:none", set_options, "-BytecodeVerificationRemote -BytecodeVerificationLocal"},
    {"-Xshare:*", set_sharing, NULL},
    {"-Xcheck:jni", set_options, "+CheckJNICalls"},
    {"-Xprintflags", set_options, "+PrintFlagsInitial"},
    {"-Xinternalversion", print_version, NULL},

    {"-Xlog", configure_log, ""},
    {"-Xlog:help", print_log_help, NULL},
    {"-Xlog:*", configure_log, "%s"},
    {"-Xloggc:*", log_gc_to_file, "gc:file=\"%s\""},
    {"-verbose", configure_log, "class+load,class+unload"},
    {"-verbose:class", configure_log, "class+load,class+unload"},
    {"-verbose:gc", configure_log, "gc"},
    {"-verbose:jni", configure_log, "jni=debug"},

    {"-verbose:*", ignore, NULL},
    {"-Xmn*", ignore, NULL},
    {"-Xmaxf*", ignore, NULL},
    {"-Xminf*", ignore, NULL},
    {"-Xmaxjitcodesize*", ignore, NULL},
    {"-Xnoclassgc", ignore, NULL},
    {"-Xprof", ignore, NULL},
    {"-Xdebug", ignore, NULL},
    {"-Xfuture", ignore, NULL},
    {"--illegal-access=*", ignore, NULL},

    {"-javaagent:*", add_agent, "instrument=%s"},
    {"-agentlib:*", add_agent, "%s"},
    {"-agentpath:*", add_agent, "%s"},
    {"-Xrun*", add_agent, "%s"},
};

static bool is_reserved_property(const char *key)
{
    if (!after_prefix(key, "jdk.module."))
        return false;
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        if (rule->detail && after_prefix(rule->detail, "jdk.module.") && after_prefix(key, rule->detail))
            return true;
    }
    return false;
}

/* Sources of options */

/* What the launcher adds of its own is no input argument. */
static bool is_from_launcher(const char *option)
{
    return after_prefix(option, "-Djava.class.path=") || after_prefix(option, "-Dsun.java.command=") ||
           after_prefix(option, "-Dsun.java.launcher");
}

/* Keeps the string. */
static const char *take_option(const char *option, bool ignore_unrecognized)
{
    if (!is_from_launcher(option))
        vector_push(&launch.arguments, option);
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        size_t length = strcspn(rule->text, "*");
        if (strncmp(option, rule->text, length) == 0 && (rule->text[length] || !option[length])) {
            const char *error = rule->action(rule, option + length);
            return ignore_unrecognized && error && after_prefix(error, "Unrecognized") ? NULL : error;
        }
    }
    if (assertions_take_option(option) || options.IgnoreUnrecognizedVMOptions ||
        (ignore_unrecognized && (after_prefix(option, "-X") || *option == '_')))
        return NULL;
    return format_string("Unrecognized option: %s", option);
}

/* Cuts up and keeps the text. */
static const char *take_options_from(char *text, const char *source)
{
    const char *error = NULL;
    bool unclosed;
    for (char *option; !error && (option = next_word(&text, &unclosed));)
        error = unclosed ? format_string("Unmatched quote in %s", source) : take_option(option, false);
    return error;
}

static const char *take_environment(const char *variable)
{
    const char *text = secure_getenv(variable);
    if (!text || !*text)
        return NULL;
    print_diagnostic("Picked up %s: %s", variable, text);
    return take_options_from(format_string("%s", text), variable);
}

static bool take_hook(const JavaVMOption *option)
{
    if (!strcmp(option->optionString, "vfprintf"))
        hooks.vfprintf = option->extraInfo;
    else if (!strcmp(option->optionString, "exit"))
        hooks.exit = option->extraInfo;
    else if (!strcmp(option->optionString, "abort"))
        hooks.abort = option->extraInfo;
    else
        return false;
    return true;
}

static const char *take_arguments(const JavaVMInitArgs *arguments)
{
    const char *error = NULL;
    for (jint i = 0; i < arguments->nOptions && !error; i++) {
        const JavaVMOption *option = &arguments->options[i];
        if (!take_hook(option))
            error = take_option(format_string("%s", option->optionString), arguments->ignoreUnrecognized);
    }
    return error;
}

/* This option covers those before it too. */
static bool asks_to_ignore_unrecognized(const JavaVMInitArgs *arguments)
{
    for (jint i = 0; i < arguments->nOptions; i++) {
        if (!strcmp(arguments->options[i].optionString, "-XX:+IgnoreUnrecognizedVMOptions"))
            return true;
    }
    return false;
}

/* Properties */

/* The home that lies `levels` directories above a file; NULL if that is no home. */
static char *home_above(const char *file, int levels)
{
    char *directory = strdupa(file), *slash = strrchr(directory, '/');
    if (!slash)
        return NULL;
    /* The file itself may be a link to elsewhere. */
    *slash = '\0';
    char *home = realpath(directory, NULL);
    for (int level = 0; home && level < levels && (slash = strrchr(home, '/')); level++)
        *slash = '\0';
    if (home && access(format_string("%s/lib/modules", home), F_OK) == 0)
        return home;
    free(home);
    return NULL;
}

/* The library is HOME/lib/server/libjvm.so, unless -XXaltjvm chose it; then the launcher is HOME/bin/java. */
static const char *find_java_home(void)
{
    Dl_info library;
    char *home = dladdr(find_java_home, &library) ? home_above(library.dli_fname, 2) : NULL;
    char *launcher = home ? NULL : realpath("/proc/self/exe", NULL);
    return launcher ? home_above(launcher, 1) : home;
}

static void set_default_property(const char *key, const char *value)
{
    if (!launch_property(key))
        launch_set_property(key, value);
}

static void pass_option_to_library(int index, const char *key)
{
    if (option_was_set(&option_infos[index]))
        launch_set_property(key, option_text(&option_infos[index]));
}

/* What the JDK's own VM had, as scripts/assemble-home.sh has noted it. */
static const char *system_library_path(void)
{
    AUTO_FREE char *path = format_string("%s/lib/server/library.path", launch.java_home);
    char *text = read_text_file(path);
    return text && *text != '\n' ? strsep(&text, "\n") : UPSTREAM_LIBRARY_PATH;
}

static void set_vm_properties(void)
{
    launch_set_property("java.vm.name", VM_NAME);
    launch_set_property("java.vm.version", VM_VERSION);
    launch_set_property("java.vm.vendor", "The Weft project");
    launch_set_property("java.vm.info", options.MaxTier == 0 ? "interpreted mode" : "mixed mode");
    launch_set_property("java.vm.specification.name", "Java Virtual Machine Specification");
    launch_set_property("java.vm.specification.vendor", "Oracle Corporation");
    launch_set_property("java.vm.specification.version", JAVA_RELEASE);
    launch_set_property("jdk.debug", DEBUG_BUILD ? "fastdebug" : "release");
    if (options.MaxTier > 0)
        launch_set_property("sun.management.compiler", "Weft 64-Bit Tiered Compilers");

    const char *libraries = format_string("%s/lib", launch.java_home);
    const char *more = launch_property("sun.boot.library.path"), *inherited = getenv("LD_LIBRARY_PATH");
    launch_set_property("sun.boot.library.path", more ? format_string("%s:%s", libraries, more) : libraries);
    set_default_property("java.library.path", inherited
                                                  ? format_string("%s:%s", inherited, system_library_path())
                                                  : system_library_path());
    set_default_property("java.class.path", getenv("CLASSPATH") ?: "");
    set_default_property("java.home", launch.java_home);
    pass_option_to_library(OPTION_INDEX_MaxDirectMemorySize, "sun.nio.MaxDirectMemorySize");
    pass_option_to_library(OPTION_INDEX_AutoBoxCacheMax, "java.lang.Integer.IntegerCache.high");
}

static const char *check_stack_size(i64 default_size)
{
    options.ThreadStackSize = options.ThreadStackSize ?: default_size;
    if (options.ThreadStackSize < MIN_STACK_KB)
        return format_string("The Java thread stack size specified is too small. Specify at least %dk",
                             MIN_STACK_KB);
    return options.ThreadStackSize > MAX_STACK_KB
               ? "The specified size exceeds the maximum thread stack size, 1g."
               : NULL;
}

const char *arguments_parse(const JavaVMInitArgs *arguments)
{
    i64 default_stack_size = options.ThreadStackSize;
    options.IgnoreUnrecognizedVMOptions = asks_to_ignore_unrecognized(arguments);
    log_configure("all=warning");
    const char *error = take_environment("JAVA_TOOL_OPTIONS") ?: take_arguments(arguments) ?: take_environment("_JAVA_OPTIONS") ?: check_stack_size(default_stack_size) ?: compile_commands_init();
    if (error)
        return error;
    if (!(launch.java_home = find_java_home()))
        return "Could not find the Java home: libjvm.so must be in its lib/server.";
    if (prints_gc && !has_gc_file)
        log_configure("gc");
    if (options.PrintSafepointStatistics)
        log_configure("safepoint");
    if (options.PrintCompilation)
        log_configure("jit");
    if (options.PreserveFramePointer) /* an interpreted frame is nothing that perf can see */
        options.BaselineThreshold = 1;
    launch.managed |= options.ManagementServer;
    if (launch.managed)
        add_property(&(Rule){.detail = ADD_MODULES}, "jdk.management.agent");
    vector_push(&launch.patches, NULL);
    set_vm_properties();
    return NULL;
}
