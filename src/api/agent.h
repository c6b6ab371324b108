/* agent.h: loading JVMTI agents, and the phases of the VM's life that they see. src/agent defines these. */
#ifndef WEFT_AGENT_H
#define WEFT_AGENT_H
#include "thread/thread.h"

#include <jni.h>

/* While options are parsed. `specification` is NAME[=OPTIONS]; NAME is a path, or else that of a library
 * without "lib" and ".so". */
void agent_request(const char *specification, bool is_path);

/* Before the VM boots: runs each Agent_OnLoad. NULL, or a message for the user. */
const char *agents_load(void);
/* Once modules work; once the VM has booted; and before it ends. */
void agents_start(Thread *self);
void agents_init(Thread *self);
void agents_die(Thread *self);

/* Whether the library should warn of a Java agent that has attached. */
bool agent_attach_is_unexpected(void);

/* JavaVM.GetEnv, for a version that names JVMTI. */
static inline bool is_jvmti_version(jint version)
{
    return (version & 0x70000000) == 0x30000000;
}
jint agent_new_environment(void **env, jint version);
#endif
