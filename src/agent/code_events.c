/* code_events.c: telling agents where machine code is.
 *
 * Code comes and goes where no callback may run, so a thread of its own posts the news, in order. News of
 * code that has gone before anyone heard of it is dropped: its method may have gone too. */
#include "agent/events.h"
#include "agent/sampling.h"
#include "base/list.h"
#include "base/map.h"
#include "base/os.h"
#include "link/engine.h"
#include "thread/java_thread.h"

#define CODE_EVENTS (EVENT(COMPILED_METHOD_LOAD) | EVENT(COMPILED_METHOD_UNLOAD))

typedef struct News {
    Link link;
    CompiledCode code;
    bool is_gone;
} News;

static Mutex lock = {.rank = RANK_LEAF};
static List queue;
static Map unheard; /* the News in the queue of code that is still there, by its start */
static u32 posts;   /* a futex */

void agent_on_code(const CompiledCode *code, bool is_gone)
{
    if (!(events_for_all() & CODE_EVENTS))
        return;
    mutex_lock(&lock);
    News *news = is_gone ? map_remove(&unheard, code->start) : NULL;
    if (news) {
        list_remove(&queue, &news->link);
        free(news);
    } else {
        news = return_bytes(&(News){.code = *code, .is_gone = is_gone}, sizeof *news);
        list_append(&queue, &news->link);
        if (!is_gone)
            map_put(&unheard, code->start, news);
    }
    mutex_unlock(&lock);
    fetch_add(&posts, 1);
    futex_wake(&posts, 1);
}

static News *take_news(void)
{
    mutex_lock(&lock);
    News *news = queue.first;
    if (news)
        list_remove(&queue, &news->link);
    if (news && !news->is_gone)
        map_remove(&unheard, news->code.start);
    mutex_unlock(&lock);
    return news;
}

/* For one environment, or for all. */
static void post(Thread *self, Env *only, jvmtiEvent event, const Word *words)
{
    if (!only)
        event_post(self, event, words);
    else if (event_is_enabled(self, only, event))
        event_deliver(self, only, event, words);
}

static void post_code(Thread *self, Env *only, const CompiledCode *code)
{
    if (code->method)
        post(self, only, JVMTI_EVENT_COMPILED_METHOD_LOAD,
             (Word[MAX_EVENT_WORDS]){(Word)code->method, code->size, (Word)code->start});
    else
        post(self, only, JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
             (Word[MAX_EVENT_WORDS]){(Word)code->tier, (Word)code->start, code->size});
}

static void post_news(Thread *self, const News *news)
{
    EVENT_SCOPE(self);
    if (news->is_gone) {
        POST(self, COMPILED_METHOD_UNLOAD, (Word)news->code.method, (Word)news->code.start);
    } else {
        jni_local_class(self, news->code.method->holder); /* so that the method outlasts the callback */
        post_code(self, NULL, &news->code);
    }
}

static void serve(Thread *self, void *unused)
{
    for (;;) {
        u32 seen = load_acquire(&posts);
        AUTO_FREE News *news = take_news();
        if (news) {
            post_news(self, news);
            continue;
        }
        thread_become_safe(self);
        futex_wait(&posts, seen, NO_DEADLINE);
        thread_become_active(self);
    }
}

void code_events_refresh(Thread *self)
{
    static bool is_served;
    SHELTER_EXCEPTION(self);
    if (events_for_all() & CODE_EVENTS && !exchange(&is_served, true) &&
        !java_thread_start_daemon(self, "Code Events", serve, NULL))
        store_release(&is_served, false);
}

typedef struct Replay {
    Thread *self;
    bool of_methods;
    VECTOR(CompiledCode) found;
} Replay;

static void gather(const CompiledCode *code, void *argument)
{
    Replay *replay = argument;
    if (replay->of_methods != (code->method != NULL) || code->is_retired)
        return;
    if (code->method)
        jni_local_class(replay->self, code->method->holder);
    vector_push(&replay->found, *code);
}

static void gather_all(void *replay)
{
    engine_for_each_code(gather, replay);
}

void code_events_replay(Thread *self, Env *env, jvmtiEvent event)
{
    if (!event_is_wanted(self, event))
        return;
    EVENT_SCOPE(self);
    Replay replay = {.self = self, .of_methods = event == JVMTI_EVENT_COMPILED_METHOD_LOAD};
    safepoint_run(self, "ListCode", gather_all, &replay);
    VECTOR_FOR_EACH (code, &replay.found)
        post_code(self, env, code);
    vector_free(&replay.found);
}
