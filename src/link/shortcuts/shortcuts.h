/* shortcuts.h: linking the call sites that javac emits, without running their bootstrap methods.
 *
 * For a first lambda the library loads hundreds of classes, builds method handles and runs a bytecode
 * generator, all cold; and what it links is a tree of handles that only an optimiser makes fast. For the
 * bootstrap methods whose results are specified, the VM writes a small class instead.
 *
 * A shortcut serves only the well-formed, ordinary case. Whenever it is in doubt, or anything throws, it
 * declines and the library links the site, so every error is the library's own. -XX:-BootstrapShortcuts
 * declines always. */
#ifndef WEFT_SHORTCUTS_H
#define WEFT_SHORTCUTS_H
#include "link/member_name.h"
#include "link/members.h"
#include "link/shortcuts/class_writer.h"

/* A Linkage that no realm keeps yet. */
typedef struct Shortcut {
    Method *adapter;
    Object *appendix;
} Shortcut;

/* False, with no exception, if it declines. After true, an exception that is pending is the site's failure.
 */
bool shortcut_call_site(Thread *self, ClassFile *file, u32 index, Shortcut *shortcut);

/* The rest is for the shortcuts themselves. A false or NULL result declines, and may leave an exception. */

/* A method descriptor with its classes resolved. */
typedef struct Signature {
    Symbol *descriptor;
    Class *result;
    u32 count;
    Class *parameters[MAX_ARGUMENT_SLOTS];
} Signature;

typedef struct Site {
    Thread *self;
    Class *user;
    Symbol *name;
    Signature type;
    /* The static arguments that have not been taken. */
    const u8 *arguments;
    u32 argument_count;
    Shortcut linked;
} Site;

bool site_signature(const Site *site, Symbol *descriptor, Signature *signature);
/* The pool index of the next static argument; 0, taking nothing, unless there is one with that tag. */
u16 site_take(Site *site, PoolTag tag);
Symbol *site_take_text(Site *site, PoolTag tag); /* a string or method type */
Class *site_take_class(Site *site);
bool site_take_handle(Site *site, ReferenceKind *kind, MemberRef *ref);

/* Starts a class beside the site's, whose one method is the adapter. Its parameters are the site's, unless
 * `descriptor` is not NULL. */
void site_begin_adapter(Site *site, ClassWriter *writer, const char *suffix, Symbol *descriptor);
bool site_end_adapter(Site *site, ClassWriter *writer, u32 max_stack, u32 max_locals);

bool link_lambda(Site *site);
bool link_extended_lambda(Site *site);
bool link_concatenation(Site *site);
bool link_record_method(Site *site);
bool link_type_switch(Site *site);

enum { MAX_CONCATENATED_SLOTS = 200 };

/* The method that joins values of these types with the text in a WeftConcat, its last argument. */
Method *concatenator(Thread *self, Class *const *types, u32 count);
/* A WeftConcat. `constants` is a String[] with the text before each value, and after the last. */
Object *concatenation_text(Thread *self, Object *constants);
#endif
