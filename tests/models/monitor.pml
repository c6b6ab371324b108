/* One monitor, as in src/thread/monitor.c and parking_lot.c, on a processor with store buffers: exclusion
 * holds, and nobody is left asleep, which would show as an invalid end state.
 *
 * Only a release's store can linger. What the stripe's lock guards is one atomic step. Thread 0 enters twice.
 * With VIRTUAL, thread 2 stands in the other line, and its only carrier is taken while thread 1 is blocked. */
// spin:
// spin: -DVIRTUAL
// spin: -DWAIT
// spin-fails: -DNO_HEAVY_FENCE
// spin-fails: -DNO_RELEASE_FENCE
// spin-fails: -DVIRTUAL -DKEEP_GRANT

#define N 3
#define NOBODY 255
#ifdef VIRTUAL
#define LINE(t) (t == 2)
#else
#define LINE(t) 0
#endif

mtype = { OUTSIDE, AWAKE, ASLEEP, GRANTED, IN_WAIT_SET };

bit lock, flag, wanted;
bit buffered; /* the last owner's store of zero has yet to reach memory */
byte releaser = NOBODY;
mtype state[N] = OUTSIDE;
bool starving[N];
byte ticket[N]; /* the place in its line */
byte length[2];
byte inside;
bool carrier_taken, mounted, ready;
hidden byte i, first[2];

inline drain() {
    if
    :: buffered -> lock = 0; buffered = 0; releaser = NOBODY
    :: else
    fi
}

inline fence() {
    if
    :: releaser == _pid -> drain()
    :: else
    fi
}

inline try_lock() {
    fence();
    owner = !lock;
    lock = 1
}

inline find_first() {
    first[0] = NOBODY;
    first[1] = NOBODY;
    for (i : 0 .. N - 1) {
        if
        :: ticket[i] == 1 -> first[LINE(i)] = i
        :: else
        fi
    }
}

#define FIRST_IS(line, what) (first[line] != NOBODY && state[first[line]] == what)

inline update() {
    find_first();
    wanted = FIRST_IS(0, ASLEEP) || FIRST_IS(1, ASLEEP);
    raised = wanted && !flag;
    flag = flag || wanted
}

inline join(t) {
    length[LINE(t)]++;
    ticket[t] = length[LINE(t)]
}

inline leave() {
    for (i : 0 .. N - 1) {
        if
        :: LINE(i) == LINE(_pid) && ticket[i] > ticket[_pid] -> ticket[i]--
        :: else
        fi
    }
    length[LINE(_pid)]--;
    ticket[_pid] = 0;
    state[_pid] = OUTSIDE;
    starving[_pid] = false;
    update();
    raised = false
}

inline rest() {
    atomic {
        fence();
        if
        :: state[_pid] == OUTSIDE -> join(_pid)
        :: else -> if :: starving[_pid] = true :: skip fi
        fi;
        find_first();
        if
        :: state[_pid] == GRANTED -> owner = true; leave()
#ifndef KEEP_GRANT
        :: LINE(_pid) == 0 && FIRST_IS(1, GRANTED) -> state[first[1]] = AWAKE; owner = true; leave()
#endif
        :: else -> state[_pid] = ASLEEP; update()
        fi
    }
    if
    :: !owner ->
#ifndef NO_HEAVY_FENCE
        d_step { if :: raised -> drain() :: else fi; raised = false }
#endif
        d_step { try_lock() }
        if
        :: owner -> d_step { leave() }
        :: else
        fi
    :: else
    fi
}

inline acquire() {
    do
    :: owner -> break
    :: else ->
        if
        :: LINE(_pid) -> mounted = false; atomic { state[_pid] != ASLEEP && !carrier_taken; mounted = true }
        :: else -> state[_pid] != ASLEEP
        fi;
        if
        :: state[_pid] != GRANTED -> d_step { try_lock() }
        :: else
        fi;
        if
        :: owner && state[_pid] != OUTSIDE -> d_step { leave() }
        :: owner && state[_pid] == OUTSIDE
        :: !owner -> rest()
        fi
    od;
    atomic { inside++; assert(inside == 1) }
}

inline rouse(line) {
    if
    :: FIRST_IS(line, ASLEEP) ->
        if
        :: starving[first[line]] && (line == 0 || length[0] == 0) && !lock -> lock = 1; state[first[line]] = GRANTED
        :: else -> state[first[line]] = AWAKE
        fi
    :: else
    fi
}

inline release() {
    atomic { inside--; owner = false; buffered = 1; releaser = _pid }
    if
    :: flag ->
#ifndef NO_RELEASE_FENCE
        d_step { fence() }
#endif
        if
        :: !wanted
        :: d_step { /* also now and then when nothing is wanted, to lower the flag */
            fence();
            if
            :: wanted -> find_first(); rouse(0); rouse(1); update(); raised = false
            :: else -> flag = 0
            fi
        }
        fi
    :: else
    fi
}

active [N] proctype thread() {
    bool owner, raised;
#ifdef VIRTUAL
    if
    :: _pid == 1 -> atomic { !mounted; carrier_taken = true }
    :: else
    fi;
#endif
    acquire();
#ifdef WAIT
    /* Thread 1 waits for thread 2, and may time out. */
    do
    :: _pid == 1 && !ready ->
        state[1] = IN_WAIT_SET;
        release();
        atomic {
            if
            :: state[1] == AWAKE || state[1] == GRANTED
            :: state[1] == IN_WAIT_SET -> join(1); state[1] = AWAKE
            :: state[1] == ASLEEP
            fi
        }
        acquire()
    :: else -> break
    od;
    if
    :: _pid == 2 ->
        d_step {
            ready = true;
            if
            :: state[1] == IN_WAIT_SET -> join(1); state[1] = ASLEEP; update(); raised = false
            :: else
            fi
        }
    :: else
    fi;
#endif
    release();
    if
    :: _pid == 0 -> acquire(); release()
    :: _pid == 1 -> carrier_taken = false
    :: _pid == 2 -> mounted = false
    fi
}

active proctype memory() {
end:
    do
    :: d_step { buffered -> drain() }
    od
}
