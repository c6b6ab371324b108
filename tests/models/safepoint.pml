/* Stopping threads, one or all, against threads that leave and enter native code: thread/safepoint.c.
 *
 * A mutator's store of its state waits in a store buffer, as on x86, because its fence is only the
 * compiler's. The stopper's heavy fence empties every buffer. Two rivals stop: one the world, the other a
 * single thread, which is a handshake. No stopped thread may touch the heap, and nobody may wait for ever.
 */
/* spin: */
/* spin-fails: -DNO_HEAVY_FENCE */
/* spin-fails: -DNO_RECHECK */

#define MUTATORS 2
#define SAFE 0
#define ACTIVE 1
#define EMPTY 2

byte state[MUTATORS] = ACTIVE;
byte buffered[MUTATORS] = EMPTY;
bool armed[MUTATORS], stop_requested[MUTATORS], arrival_requested[MUTATORS];
bool held[MUTATORS]; /* an operation is at work on this thread */
bool stopper;
byte absent, releases;

inline drain(who) {
    d_step {
        if
        :: buffered[who] != EMPTY -> state[who] = buffered[who]; buffered[who] = EMPTY
        :: else
        fi
    }
    skip
}

/* Stores leave the buffer in order. */
inline store_state(who, value) {
    drain(who);
    buffered[who] = value
}

inline count_arrival(who) {
    if
    :: atomic { arrival_requested[who] -> arrival_requested[who] = false }; absent--
    :: else
    fi
}

inline announce_safe(who) {
    if
    :: arrival_requested[who] -> drain(who); count_arrival(who)
    :: else
    fi
}

inline await_release(who) {
    do
    :: if
       :: !stop_requested[who] ->
            drain(who);
            armed[who] = false;
#ifndef NO_RECHECK
            if
            :: stop_requested[who] -> armed[who] = true
            :: else
            fi
#endif
       :: else
       fi;
       seen = releases;
#ifdef NO_RECHECK
       if
       :: !armed[who] -> break
       :: else
       fi;
#endif
       if
       :: !stop_requested[who] -> break
       :: else
       fi;
       store_state(who, SAFE); drain(who);
       announce_safe(who);
       releases != seen;
       store_state(who, ACTIVE); drain(who)
    od;
    seen = 0
}

inline become_safe(who) {
    store_state(who, SAFE);
    if
    :: armed[who] -> announce_safe(who)
    :: else
    fi
}

inline poll(who) {
    if
    :: armed[who] -> await_release(who)
    :: else
    fi
}

active [MUTATORS] proctype mutator() {
    byte seen;
    assert(!held[_pid]);
    poll(_pid);
    assert(!held[_pid]);
    become_safe(_pid);
    store_state(_pid, ACTIVE);
    poll(_pid);
    assert(!held[_pid]);
    become_safe(_pid)
}

active proctype memory() {
end:
    do
    :: atomic { buffered[0] != EMPTY -> drain(0) }
    :: atomic { buffered[1] != EMPTY -> drain(1) }
    od
}

proctype stop(byte count) {
    byte who;
    atomic { !stopper -> stopper = true };
    absent = count;
    for (who : 0 .. count - 1) {
        atomic { stop_requested[who] = true; arrival_requested[who] = true };
        armed[who] = true
    }
#ifndef NO_HEAVY_FENCE
    drain(0);
    drain(1);
#endif
    for (who : 0 .. count - 1) {
        if
        :: state[who] == SAFE -> count_arrival(who)
        :: else
        fi
    }
    absent == 0;
    d_step { held[0] = true; held[1] = count == 2 };
    d_step { held[0] = false; held[1] = false };
    for (who : 0 .. count - 1) {
        stop_requested[who] = false
    }
    releases++;
    stopper = false
}

init {
    atomic { run stop(MUTATORS); run stop(1) }
}
