/* hotspot_options.h: HotSpot's -XX options that have no effect in Weft. Each is accepted, and can be read
 * back. */
#ifndef WEFT_HOTSPOT_OPTIONS_H
#define WEFT_HOTSPOT_OPTIONS_H
#include "base/options.h"

typedef struct HotspotOption {
    char name[MAX_OPTION_NAME], type_name[sizeof "ccstrlist"], initial[24];
    OptionType type;
    bool is_writable;
    bool is_missed; /* it would have an effect that can be seen */
} HotspotOption;

bool hotspot_option_find(const char *name, HotspotOption *option);
/* Goes through them all. `*cursor` starts as NULL. */
bool hotspot_option_next(const char **cursor, HotspotOption *option);

/* Takes a value as the user wrote it. */
void hotspot_option_set(const HotspotOption *option, const char *value, OptionOrigin origin);
/* For free(). */
char *hotspot_option_text(const HotspotOption *option, OptionOrigin *origin);
#endif
