/* Unloading. Whatever a class needs, it keeps alive: its loader, its supertypes and all that its loader has
 * initiated. The links that point the other way are weak, and are cut here. */
#include "base/log.h"
#include "link/dictionary.h"
#include "link/hidden_names.h"
#include "link/hierarchy.h"
#include "link/module.h"
#include "thread/record_hooks.h"

static Realm *unlinked; /* and not yet freed */

bool any_realm_is_dead(void)
{
    const Realm *realm = realms;
    while (realm && realm_survives(realm))
        realm = realm->next;
    return realm != NULL;
}

static void note_unloaded(const Realm *realm)
{
    for (const Class *cls = realm->classes; cls; cls = cls->next_in_realm) {
        class_totals.unloaded += cls->file != NULL;
        class_totals.unloaded_bytes += cls->file ? cls->file->length : 0;
        class_totals.unloaded_events += cls->event_state != 0;
        if (cls->file && cls->hidden)
            hidden_name_release(cls->name);
        if (cls->file && log_enabled(LOG_CLASS_UNLOAD, LEVEL_INFO))
            log_defer(LOG_CLASS_UNLOAD, format_string("unloading class %s", class_external_name(cls)));
    }
}

static void unlink_dead_realms(void)
{
    record_unloading();
    class_lookup_purge();
    hierarchy_purge();
    if (heap_shadow)
        race_forget_classes();
    for (Realm *realm = realms; realm; realm = realm->next) {
        /* The others are hidden classes', whose loader has a realm of its own. */
        if (realm->loader->realm == realm) {
            dictionary_purge(realm->loader);
            modules_purge(realm->loader);
        }
    }
    for (Realm **link = &realms, *realm; (realm = *link);) {
        if (realm_survives(realm)) {
            link = &realm->next;
        } else {
            *link = realm->next;
            note_unloaded(realm);
            realm->next = unlinked;
            unlinked = realm;
        }
    }
}

void realms_free_unlinked(void)
{
    for (Realm *realm; (realm = unlinked);) {
        unlinked = realm->next;
        for (const Class *cls = realm->classes; cls; cls = cls->next_in_realm)
            if (cls->file)
                cls->file->holder = NULL; /* agents may still ask about its methods */
        realm_free(realm);
    }
}

void realms_unload(bool still_read)
{
    if (any_realm_is_dead())
        unlink_dead_realms();
    if (!still_read)
        realms_free_unlinked();
}

size_t realms_unfreed_size(void)
{
    size_t size = 0;
    for (const Realm *realm = unlinked; realm; realm = realm->next)
        size += realm->arena.size;
    return size;
}
