/* The pool of src/thread/platform_thread.c: each Thread that is started runs once, although the OS thread
 * that it is given to may be timing out, or still be ending its last one; and no OS thread stays behind.
 *
 * The second starter holds the monitor of the first Thread, which that one needs in order to end, until its own
 * has run. What threads_lock guards is one atomic step. */
// spin:
// spin-fails: -DLEAVE_WITHOUT_LOOKING
// spin-fails: -DPOOL_BEFORE_MONITOR

#define TASKS 3

bool is_live[TASKS], look[TASKS], pooled[TASKS];
byte task_of[TASKS], runs[TASKS], workers;
bit monitor; /* of task 0 */

proctype worker(byte self) {
    byte task;
    do
    :: task = task_of[self];
        runs[task]++;
        assert(runs[task] == 1);
#ifdef POOL_BEFORE_MONITOR
        atomic { is_live[self] = false; pooled[self] = true }
#endif
        if
        :: task == 0 -> atomic { !monitor; monitor = 1 }
        :: else
        fi;
#ifndef POOL_BEFORE_MONITOR
        atomic { is_live[self] = false; pooled[self] = true }
#endif
        if
        :: task == 0 -> monitor = 0
        :: else
        fi;
        do
        :: is_live[self] -> break
        :: !is_live[self] ->
            if
            :: atomic { look[self]; look[self] = false }
            :: true -> /* the deadline */
                atomic {
#ifndef LEAVE_WITHOUT_LOOKING
                    if
                    :: is_live[self] -> break
                    :: else
                    fi;
#endif
                    pooled[self] = false;
                    goto gone
                }
            fi
        od
    od;
gone:
}

inline start(task) {
    atomic {
        if
        :: pooled[0] -> chosen = 0
        :: pooled[1] -> chosen = 1
        :: else -> chosen = workers; workers++
        fi;
        was_pooled = pooled[chosen];
        pooled[chosen] = false;
        task_of[chosen] = task;
        is_live[chosen] = true
    }
    if
    :: was_pooled -> look[chosen] = true
    :: else -> run worker(chosen)
    fi;
    runs[task] == 1
}

active proctype first_starter() {
    byte chosen;
    bool was_pooled;
    start(0);
    start(1)
}

active proctype second_starter() {
    byte chosen;
    bool was_pooled;
    atomic { !monitor; monitor = 1 }
    start(2);
    monitor = 0
}
