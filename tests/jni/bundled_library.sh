#!/bin/sh
# A JNI library gets the libraries that it ships, though the VM has loaded others of those names for itself.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

echo 'int shipped_crypto(void) { return 40; }' >crypto.c
echo 'int shipped_ffi(void) { return 2; }' >ffi.c
cat >user.c <<'C'
int shipped_crypto(void), shipped_ffi(void);
int Java_Main_answer(void) { return shipped_crypto() + shipped_ffi(); }
C
cat >Main.java <<'JAVA'
public class Main {
    static native int answer();

    public static void main(String[] args) throws Exception {
        for (String algorithm : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-512"}) {
            java.security.MessageDigest.getInstance(algorithm).digest(new byte[1000]);
        }
        System.load(args[0]);
        System.out.println(answer());
    }
}
JAVA
compile_c -shared -fPIC -Wl,-soname,libcrypto.so.3 -o libcrypto.so.3 crypto.c
compile_c -shared -fPIC -Wl,-soname,libffi.so.8 -o libffi.so.8 ffi.c
# shellcheck disable=SC2016
compile_c -shared -fPIC -Wl,-rpath,'$ORIGIN' -o libuser.so user.c ./libcrypto.so.3 ./libffi.so.8
expect 0 java --enable-native-access=ALL-UNNAMED Main.java "$PWD/libuser.so"
printed '^42$'
