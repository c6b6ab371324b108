/* tags.h: the numbers that an environment has attached to objects, weakly. */
#ifndef WEFT_AGENT_TAGS_H
#define WEFT_AGENT_TAGS_H
#include "agent/env.h"

/* Leaves. Zero is no tag. */
jlong tag_get(Env *env, const Object *object);
void tag_set(Env *env, Object *object, jlong tag);
/* Whoever may have set a tag calls this, with the world running. */
void tags_start_sweeping(void);
#endif
