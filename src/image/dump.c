/* dump.c: making the image. The VM boots cold, which builds the module graph, and then replays a training
 * record: it loads, links and resolves what is listed, but runs none of it. Then the world stops for good,
 * what the boot has learnt of this process is forgotten (statics.c), and the rest is written out. */
#include "image/format.h"

#include "base/launch.h"
#include "base/options.h"
#include "image/statics.h"
#include "interp/backtrace.h"
#include "interp/code.h"
#include "link/dynamic.h"
#include "link/engine.h"
#include "link/initialize.h"
#include "link/intern.h"
#include "link/module.h"
#include "link/strings.h"
#include "thread/safepoint.h"
#include "thread/upcall.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static Header header;
static const char *record_path;
static bool has_booted;
static u32 first_method_count;   /* of the first program in the record */
static VECTOR(Method *) methods; /* to be decoded, in the order of their first use */
static Map listed;               /* the same, as a set */

static _Noreturn void fail(const char *reason)
{
    dprintf(STDERR_FILENO, "Cannot make the start-up image: %s\n", reason);
    _exit(1);
}

static void require_no_exception(Thread *self)
{
    if (has_exception(self)) {
        exception_print(take_exception(self));
        fail("the class library threw an exception");
    }
}

void dump_begin(const char *path)
{
    record_path = path;
    sections_open();
    header.baseline_threshold = options.BaselineThreshold;
    options.BaselineThreshold = INT32_MAX; /* machine code is no part of an image */
}

static Loader *builtin_loader(int kind)
{
    for (Realm *realm = realms; realm && kind != LOADER_CUSTOM; realm = realm->next)
        if ((int)realm->loader->kind == kind)
            return realm->loader;
    return NULL;
}

/* A small JDK may have no module for a loader, which the VM then has not met. */
static Module *modules_of(int kind)
{
    const Loader *loader = builtin_loader(kind);
    return loader ? loader->modules : NULL;
}

/* With it, the VM defines the module's classes itself. The library's reader of the module image would start
 * threads and use method handles. */
static void give_protection_domain(Thread *self, Module *module)
{
    Value location = {.l = string_of_symbol(self, module->location)};
    Value uri = call_library(self, CALL_createUri, &location);
    Value url = call_library(self, CALL_toUrl, &uri);
    require_no_exception(self);
    Class *code_source = class_load(self, boot_loader, library_call_class(CALL_initCodeSource));
    Value source = {.l = code_source ? new_instance(self, code_source) : NULL};
    call_library(self, CALL_initCodeSource, (Value[]){source, url, {.l = NULL}});
    Value domain = call_library(self, CALL_getProtectionDomain,
                                (Value[]){{.l = decode(module->loader->object)}, source});
    require_no_exception(self);
    heap_keep(module->loader->realm, &module->protection_domain, domain.l);
}

static void list_method(Thread *self, Method *method);

/* The classes that the VM writes for call sites have no name that a record could give. */
static void list_generated(Thread *self, const Class *cls)
{
    for (u32 number = 0; cls->generated && number < cls->file->method_count; number++)
        list_method(self, &cls->file->methods[number]);
}

static void resolve_ahead(Thread *self, Code *code, u32 index)
{
    Insn insn = code->insns[index];
    if (insn.op != OP_UNRESOLVED || code->builtin)
        return;
    u32 pool_index = insn.operand & UINT16_MAX;
    if (unresolved_opcode(insn) == BC_LDC && pool_tag(code->file, pool_index) == POOL_STRING) {
        resolve_constant(self, code->file, pool_index);
    } else if (unresolved_opcode(insn) == BC_INVOKEDYNAMIC && has_booted) {
        const u8 *site = bytecode_at(code->file, code->code_attribute).start + code->origins[index].bci;
        const Linkage *linkage = resolve_call_site_by_shortcut(self, code->file, pool_index, site);
        Object *appendix = linkage ? decode(linkage->appendix) : NULL;
        if (appendix)
            list_generated(self, class_of(appendix));
        if (linkage)
            list_generated(self, linkage->adapter->holder);
    }
    require_no_exception(self);
}

static void list_method(Thread *self, Method *method)
{
    if (map_get(&listed, method) || builtin_depends_on_machine(method))
        return;
    map_put(&listed, method, method);
    Code *code = method_code(method);
    header.builtin_count += code->builtin != NULL;
    vector_push(&methods, method);
    for (u32 index = 0; index < code->insn_count; index++)
        resolve_ahead(self, code, index);
}

static void note_written(Section section)
{
    header.parts[section].written = (u64)(section_span(section).end - section_span(section).start);
}

/* What the record names and this JDK lacks is skipped. */
static void replay_line(Thread *self, char *line)
{
    const char *kind = strsep(&line, " \n"), *class_name = strsep(&line, " \n");
    const char *name = strsep(&line, " \n"), *descriptor = strsep(&line, " \n");
    if (!*kind && !first_method_count) {
        first_method_count = methods.count;
        if (!has_booted)
            note_written(SECTION_CLASSES);
    }
    Loader *loader = *kind && class_name ? builtin_loader(atoi(kind)) : NULL;
    Class *cls = !loader                 ? NULL
                 : loader == boot_loader ? class_load_boot_if_present(self, symbol_of(class_name))
                                         : class_for_name(self, loader, symbol_of(class_name));
    if (!cls || !class_link(self, cls)) {
        take_exception(self);
        return;
    }
    Method *method = descriptor ? class_declared_method(cls, symbol_of(name), symbol_of(descriptor)) : NULL;
    if (method)
        list_method(self, method);
}

static void replay(Thread *self)
{
    methods.count = header.builtin_count = first_method_count = 0;
    map_free(&listed);
    FILE *record = fopen(record_path, "re");
    if (!record)
        fail(format_string("%s: %s", record_path, strerror(errno)));
    AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, record) > 0;)
        replay_line(self, line);
    fclose(record);
}

/* Only java.base can be found so early. What comes now lies before all that only a cold boot needs. */
void dump_load(Thread *self)
{
    replay(self);
}

static void link_everything(Thread *self)
{
    FOR_EACH_CLASS (cls) {
        if (class_module(cls)->location == NULL)
            fail(format_string("%s is not the JDK's", class_external_name(cls)));
        class_link(self, cls);
        require_no_exception(self);
    }
}

/* Natives that the boot has bound will be bound again, so their bindings are made ready. */
static void forget_code(void)
{
    section_restart(SECTION_CODE);
    FOR_EACH_CLASS (cls) {
        for (u32 number = 0; cls->file && number < cls->file->method_count; number++) {
            Method *method = &cls->file->methods[number];
            method->code = NULL;
            if (exchange(&method->native, NULL))
                native_register(method, NULL);
        }
    }
}

/* The boot has resolved instructions against classes that it had initialised, so all are decoded afresh. */
static void decode_listed(void)
{
    forget_code();
    options.BaselineThreshold = header.baseline_threshold;
    header.builtins = section_allocate(SECTION_CODE, header.builtin_count * sizeof(Builtin));
    header.builtin_offsets = section_allocate(SECTION_CODE, header.builtin_count * sizeof(u32));
    u32 builtins = 0;
    for (u32 number = 0; number < methods.count; number++) {
        Code *code = method_code(methods.items[number]);
        for (u32 index = 0; index < code->insn_count; index++)
            code_peek(code, index);
        if (code->builtin) {
            header.builtin_offsets[builtins] = (u32)((const u8 *)code->builtin - image_library_base());
            code->builtin = &header.builtins[builtins++];
        }
        if (code->method->access & ACC_NATIVE && !code->builtin)
            native_register(code->method, NULL);
        if (number < first_method_count)
            note_written(SECTION_CODE);
    }
}

static Ref find_immortal(void *immortals, const Object *object)
{
    return immortals_find(immortals, object);
}

static void persist_tables(Immortals *immortals)
{
    for (Realm *realm = realms; realm; realm = realm->next) {
        Loader *loader = realm->loader;
        if (loader->realm != realm)
            continue;
        map_persist(&loader->classes);
        map_persist(&loader->packages);
        /* They concern the JDK's own classes, on which its own loaders agree. */
        loader->constraints = (Map){0};
    }
    ByteRange maps = image_variables(PART_MAPS);
    for (Map *map = (Map *)maps.start; map < (Map *)maps.end; map++)
        map_persist(map);
    strings_persist(find_immortal, immortals);
    symbols_persist();
}

static void list_modules(void)
{
    size_t length = 0;
    for (int kind = 0; kind < LOADER_CUSTOM; kind++) {
        for (const Module *module = modules_of(kind); module; module = module->next) {
            if (length + module->name->length + 2 > sizeof(header.modules))
                fail("the JDK has too many modules");
            length += (size_t)sprintf(header.modules + length, "%s,", module->name->text);
        }
    }
}

/* The page cache keeps a write in one piece, and a fault maps all of the piece. Small ones keep what a run
 * never touches out of its page tables. */
enum { LARGEST_WRITE = 32 * KB };

static bool write_at(int file, const void *bytes, size_t size, size_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(file, (const u8 *)bytes + done, MIN(size - done, (size_t)LARGEST_WRITE),
                               (off_t)(offset + done));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

static bool write_parts(int file, const Immortals *immortals)
{
    header.initial_entry = engine_initial_entry();
    if (!image_stamp(&header.stamp))
        fail("libjvm.so was linked without a build id");
    list_modules();
    header.file_size = sizeof(header);
    for (u32 part = 0; part < PART_COUNT; part++) {
        ByteRange span = part < SECTION_COUNT ? section_span(part)
                         : part == PART_OBJECTS
                             ? (ByteRange){immortals->bytes, immortals->bytes + immortals->size}
                             : image_variables(part);
        size_t offset = ALIGN_UP(header.file_size, os_page_size()), size = (size_t)(span.end - span.start);
        header.parts[part].offset = offset;
        header.parts[part].size = size;
        header.parts[part].address = part < SECTION_COUNT ? span.start : NULL;
        header.file_size = offset + size;
        unpoison(span.start, size);
        if (!write_at(file, span.start, size, offset))
            return false;
    }
    return write_at(file, &header, sizeof(header), 0);
}

/* A running VM keeps the file that it has mapped. */
static void write_file(const Immortals *immortals)
{
    char *path = image_path(), *temporary = format_string("%s.%d", path, getpid());
    int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (file < 0 || !write_parts(file, immortals) || close(file) != 0 || rename(temporary, path) != 0) {
        char *reason = format_string("%s: %s", path, strerror(errno));
        if (file >= 0)
            unlink(temporary);
        fail(reason);
    }
}

/* The others may hold what a changed initialiser has made. An empty file counts as no image. */
static _Noreturn void do_without_image(const char *reason)
{
    dprintf(STDERR_FILENO, "Weft will start slowly on this JDK, without a start-up image: %s\n", reason);
    unlink(image_path());
    _exit(creat(image_path(), 0644) < 0);
}

static void finish(void *self)
{
    Immortals immortals = {0};
    const char *error = statics_forget(self);
    if (!error) {
        decode_listed();
        error = immortals_copy(&immortals) ?: statics_check(&immortals);
    }
    if (error && !statics_are_as_reviewed())
        do_without_image(error);
    if (error)
        fail(error);
    persist_tables(&immortals);
    immortals_take_over(&immortals);
    write_file(&immortals);
    _exit(0);
}

void dump_finish(Thread *self)
{
    has_booted = true;
    for (int kind = LOADER_PLATFORM; kind < LOADER_CUSTOM; kind++)
        for (Module *module = modules_of(kind); module; module = module->next)
            give_protection_domain(self, module);
    replay(self);
    statics_prepare(self);
    require_no_exception(self);
    link_everything(self);
    safepoint_run(self, "Make the start-up image", finish, self);
}
