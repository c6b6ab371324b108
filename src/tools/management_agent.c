/* management_agent.c: starting and stopping the JMX agent of the module jdk.management.agent. */
#include "base/words.h"
#include "link/loader.h"
#include "link/strings.h"
#include "thread/upcall.h"
#include "tools/commands.h"

static Value call_agent(Thread *self, LibraryCall call, const char *argument)
{
    Object *module =
        call_library(self, CALL_loadModule, &(Value){.l = string_new(self, "jdk.management.agent")}).l;
    if (!module)
        return (Value){0};
    Loader *loader = loader_of(get_object(module, offsets.Module_loader));
    Class *agent = class_load(self, loader, library_call_class(call));
    return call_library_in(self, agent, call, &(Value){.l = agent ? string_new(self, argument) : NULL});
}

bool management_agent_start(Thread *self)
{
    call_agent(self, CALL_startAgent, NULL);
    return !has_exception(self);
}

static void start_local_agent(const Order *order)
{
    call_agent(order->self, CALL_startLocalAgent, NULL);
}

static void stop_agent(const Order *order)
{
    call_agent(order->self, CALL_stopRemoteAgent, NULL);
}

static void print_agent_status(const Order *order)
{
    AUTO_FREE char *status = string_to_utf8(call_agent(order->self, CALL_agentStatus, NULL).l);
    fputs(status ?: "", order->out);
}

static void start_agent(const Order *order)
{
    AUTO_FREE char *words = format_string("%s", order->text);
    AUTO_FREE char *settings = format_string("%s", "");
    for (char *cursor = words, *word; (word = next_word(&cursor, NULL));) {
        AUTO_FREE char *earlier = settings;
        settings = format_string("%s%scom.sun.management.%s", earlier, *earlier ? "," : "", word);
    }
    call_agent(order->self, CALL_startRemoteAgent, settings);
}

/* clang-format off */
COMMANDS(agent,
    {"ManagementAgent.start", "Low", "Start remote JMX, with settings such as jmxremote.port=N.", start_agent,
     .takes_any_text = true},
    {"ManagementAgent.start_local", "Low", "Start JMX for local clients.", start_local_agent, NO_PARAMETERS},
    {"ManagementAgent.status", "Low", "Print the state of JMX.", print_agent_status, NO_PARAMETERS},
    {"ManagementAgent.stop", "Low", "Stop remote JMX.", stop_agent, NO_PARAMETERS});
/* clang-format on */
