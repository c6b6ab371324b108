/* polymorphic.c: the methods that stand for MethodHandle.invokeBasic and the linkTo family. The engines need
 * only the shape of such a call, so one Method serves every descriptor with the same basic types. */
#include "link/resolve.h"

#include "base/map.h"
#include "base/persistent.h"
#include "link/engine.h"

static Mutex lock = {.rank = RANK_LEAF};
static Map methods[POLYMORPHIC_LINK_TO_NATIVE + 1] PERSISTENT_MAP; /* by basic descriptor */

#define OBJECT_DESCRIPTOR "Ljava/lang/Object;"

static char *append_basic_type(char *end, char letter)
{
    if (letter == 'L' || letter == '[')
        return stpcpy(end, OBJECT_DESCRIPTOR);
    *end = strchr("ZBCS", letter) ? 'I' : letter;
    return end + 1;
}

static Symbol *basic_descriptor(const Symbol *descriptor)
{
    char text[(MAX_ARGUMENT_SLOTS + 1) * sizeof OBJECT_DESCRIPTOR];
    char *end = text;
    *end++ = '(';
    const char *type = descriptor->text + 1;
    for (; *type != ')'; type = descriptor_next(type))
        end = append_basic_type(end, *type);
    *end++ = ')';
    end = append_basic_type(end, type[1]);
    return symbol_intern(text, (size_t)(end - text));
}

static Method *new_method(Polymorphic kind, Symbol *descriptor, LowPointer entry)
{
    Class *holder = known_classes[KNOWN_MethodHandle];
    const Method *declared = holder->file->methods;
    while (declared->polymorphic != kind)
        declared++;
    Method *method = realm_allocate(holder->realm, sizeof(Method));
    *method = (Method){
        .entry = entry,
        .vtable_index = NO_VTABLE_INDEX,
        .holder = holder,
        .name = declared->name,
        .descriptor = descriptor,
        .file = holder->file,
        .access = (declared->access & ACC_STATIC) | ACC_NATIVE | ACC_FINAL | ACC_SYNTHETIC,
        .argument_slots = (u8)(descriptor_parameter_slots(descriptor) + !(declared->access & ACC_STATIC)),
        .result = type_of_letter(*descriptor_result(descriptor)),
        .polymorphic = kind,
        .hidden = true,
    };
    return method;
}

Method *polymorphic_method(Polymorphic kind, Symbol *descriptor)
{
    descriptor = basic_descriptor(descriptor);
    LowPointer entry = engine_initial_entry();
    mutex_lock(&lock);
    Method *method = map_get(&methods[kind], descriptor);
    if (!method)
        map_put(&methods[kind], descriptor, method = new_method(kind, descriptor, entry));
    mutex_unlock(&lock);
    return method;
}
