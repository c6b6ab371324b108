/* The parker of src/thread/park.c: no signal is lost, whatever it races with, and no permit is invented.
 * A sleeper that is never woken shows as an invalid end state. */
// spin:
// spin-fails: -DSLEEP_WITHOUT_COMPARING
// spin-fails: -DSIGNAL_BEFORE_CHANGE

#define PERMIT 1
#define LOOK 2

byte word;
bool in_kernel;
byte changes, permits_given, permits_taken;

inline signal(bits) {
    atomic { before = word; word = word | bits }
    if
    :: (before >> 2) & bits & ~before -> in_kernel = false
    :: else
    fi
}

inline await(wanted, timed) {
    if
    :: word & wanted -> word = word & ~wanted; signalled = true /* at once, or while spinning */
    :: true ->
        atomic { word = word | (wanted << 2); seen = word }
        do
        :: seen & wanted -> break
        :: else ->
#ifdef SLEEP_WITHOUT_COMPARING
            in_kernel = true;
#else
            in_kernel = (word == seen);
#endif
            if
            :: !in_kernel -> seen = word
            :: timed -> in_kernel = false; break
            fi
        od;
        atomic { signalled = ((word & wanted) != 0); word = word & ~(wanted | (wanted << 2)) }
    fi
}

active proctype sleeper() {
    byte seen;
    bool signalled;
    await(PERMIT, true);
    permits_taken = signalled;
    do
    :: changes < 2 -> await(LOOK, false)
    :: else -> break
    od;
    if
    :: permits_taken == 0 -> await(PERMIT, false); permits_taken++
    :: else
    fi;
    assert(permits_taken <= permits_given)
}

/* As a release of a monitor, or the pool, does. */
active [2] proctype waker() {
    byte before;
#ifdef SIGNAL_BEFORE_CHANGE
    signal(LOOK);
    changes++
#else
    changes++;
    signal(LOOK)
#endif
}

active proctype unparker() {
    byte before;
    permits_given++;
    signal(PERMIT)
}
