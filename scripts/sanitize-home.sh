#!/bin/sh
# sanitize-home.sh HOME: makes the launchers of a home load AddressSanitizer, which must precede the C library.
# Unlike LD_PRELOAD and ASAN_OPTIONS, this does not spread to the other programs that a test starts.
set -eu

# The VM handles its own faults, finds roots on the real C stack, and frees little at exit.
options=handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:detect_stack_use_after_return=0
options=$options:detect_leaks=0:allocator_may_return_null=1:verify_asan_link_order=0:quarantine_size_mb=32

echo "const char *__asan_default_options(void) { return \"$options\"; }" |
    "$CC" -shared -fPIC -x c -o "$1/lib/libasan-options.so" -
for launcher in "$1"/bin/*; do
    patchelf --add-needed "$(readlink -f "$("$CC" -print-file-name=libasan.so)")" "$launcher"
    patchelf --add-needed libasan-options.so "$launcher"
done
