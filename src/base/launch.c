#include "base/launch.h"

#include <string.h>

Launch launch;

static Property *find_property(const char *key)
{
    VECTOR_FOR_EACH (property, &launch.properties) {
        if (!strcmp(property->key, key))
            return property;
    }
    return NULL;
}

const char *launch_property(const char *key)
{
    const Property *property = find_property(key);
    return property ? property->value : NULL;
}

void launch_set_property(const char *key, const char *value)
{
    Property *property = find_property(key);
    if (property)
        property->value = value;
    else
        vector_push(&launch.properties, (Property){key, value});
}
