/* Waking a crowd after a stop: Note [Crowded release] in thread/safepoint.c.
 *
 * The stopper wakes one sleeper, and whichever thread takes the herald's job wakes the rest. Thread 0 is a
 * straggler, released by an earlier stop. Nobody may sleep for ever. */
/* spin: */
/* spin-fails: -DHERALD_FIRST */

#define THREADS 4

bool released, herald_is_wanted;
bool asleep[THREADS];

active [THREADS] proctype held() {
    byte who;
    do
    :: atomic { _pid != 0 && !released -> asleep[_pid] = true }; !asleep[_pid]
    :: _pid == 0 || released -> break
    od;
    if
    :: atomic { herald_is_wanted -> herald_is_wanted = false };
       d_step { for (who : 0 .. THREADS - 1) { asleep[who] = false } }
    :: else
    fi
}

active proctype stopper() {
#ifdef HERALD_FIRST
    herald_is_wanted = true;
    released = true;
#else
    released = true;
    herald_is_wanted = true;
#endif
    atomic {
        if
        :: asleep[1] -> asleep[1] = false
        :: asleep[2] -> asleep[2] = false
        :: asleep[3] -> asleep[3] = false
        :: else
        fi
    }
}
