#include "classfile/descriptor.h"

#include <string.h>

const TypeFacts type_facts[TYPE_COUNT] = {
#define TYPE(name, letter, keyword, shift, slots) [TYPE_##name] = {letter, shift, slots, keyword},
    BASIC_TYPES(TYPE)
#undef TYPE
};

BasicType type_of_letter(char letter)
{
    switch (letter) {
#define TYPE(name, letter, keyword, shift, slots) \
    case letter: return TYPE_##name;
        BASIC_TYPES(TYPE)
#undef TYPE
    case '[': return TYPE_OBJECT;
    default: return TYPE_NONE;
    }
}

const char *descriptor_next(const char *type)
{
    while (*type == '[')
        type++;
    return (*type == 'L' ? strchr(type, ';') : type) + 1;
}

const char *descriptor_result(const Symbol *descriptor)
{
    /* A class's name may contain a parenthesis, so only a primitive result can be found from the end. */
    const char *end = descriptor->text + descriptor->length;
    if (end[-1] != ';' && end[-2] == ')')
        return end - 1;
    const char *type = descriptor->text + 1;
    while (*type != ')')
        type = descriptor_next(type);
    return type + 1;
}

u32 descriptor_parameter_slots(const Symbol *descriptor)
{
    u32 slots = 0;
    for (const char *type = descriptor->text + 1; *type != ')'; type = descriptor_next(type))
        slots += 1 + (*type == 'J' || *type == 'D');
    return slots;
}
