#include "link/boxing.h"

#include "link/reflection.h"

typedef struct Wrapper {
    KnownClass cls;
    const u32 *value_offset;
    u32 widens_to; /* a bit for each BasicType */
} Wrapper;

enum {
    FROM_FLOAT = 1 << TYPE_DOUBLE,
    FROM_LONG = 1 << TYPE_FLOAT | FROM_FLOAT,
    FROM_INT = 1 << TYPE_LONG | FROM_LONG,
    FROM_SHORT = 1 << TYPE_INT | FROM_INT,
    FROM_BYTE = 1 << TYPE_SHORT | FROM_SHORT,
};

static const Wrapper wrappers[TYPE_COUNT] = {
    [TYPE_BOOLEAN] = {KNOWN_Boolean, &offsets.Boolean_value, 0},
    [TYPE_CHAR] = {KNOWN_Character, &offsets.Character_value, FROM_SHORT},
    [TYPE_FLOAT] = {KNOWN_Float, &offsets.Float_value, FROM_FLOAT},
    [TYPE_DOUBLE] = {KNOWN_Double, &offsets.Double_value, 0},
    [TYPE_BYTE] = {KNOWN_Byte, &offsets.Byte_value, FROM_BYTE},
    [TYPE_SHORT] = {KNOWN_Short, &offsets.Short_value, FROM_SHORT},
    [TYPE_INT] = {KNOWN_Integer, &offsets.Integer_value, FROM_INT},
    [TYPE_LONG] = {KNOWN_Long, &offsets.Long_value, FROM_LONG},
};

KnownClass wrapper_class(BasicType type)
{
    return wrappers[type].cls;
}

BasicType wrapped_type(const Class *cls)
{
    BasicType type = TYPE_LONG;
    while (type != TYPE_NONE && cls != known_classes[wrappers[type].cls])
        type--;
    return type;
}

Object *box_value(Thread *self, BasicType type, Value value)
{
    if (type == TYPE_OBJECT || type == TYPE_VOID)
        return type == TYPE_OBJECT ? value.l : NULL;
    Object *box = new_known_instance(self, wrappers[type].cls);
    if (box)
        store_slot(type, (u8 *)box + *wrappers[type].value_offset, value_to_slot(type, value));
    return box;
}

BasicType unbox_value(const Object *box, Value *value)
{
    BasicType type = box ? wrapped_type(class_of(box)) : TYPE_NONE;
    if (type != TYPE_NONE)
        *value = slot_to_value(type, load_slot(type, (const u8 *)box + *wrappers[type].value_offset));
    return type;
}

bool widen_value(BasicType from, BasicType to, Value *value)
{
    if (from == to)
        return from != TYPE_NONE;
    if (!(wrappers[from].widens_to & 1u << to))
        return false;
    i64 integer = from == TYPE_LONG ? value->j : value->i;
    if (from == TYPE_FLOAT)
        value->d = value->f;
    else if (to == TYPE_DOUBLE)
        value->d = (double)integer;
    else if (to == TYPE_FLOAT)
        value->f = (float)integer;
    else if (to == TYPE_LONG)
        value->j = integer;
    return true;
}
