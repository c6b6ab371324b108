package com.sun.crypto.provider;

/** The preludes of the modes of operation, in api/fast/aes.c. Each gives -1 unless the cipher is AES. */
final class WeftModes {
    private WeftModes() {}

    static native int count(CounterMode mode, byte[] in, int inOffset, int length, byte[] out, int outOffset);

    static native int chain(CipherBlockChaining mode, byte[] in, int inOffset, int length, byte[] out, int outOffset);

    static native int unchain(CipherBlockChaining mode, byte[] in, int inOffset, int length, byte[] out, int outOffset);

    static native int encrypt(ElectronicCodeBook mode, byte[] in, int inOffset, int length, byte[] out, int outOffset);

    static native int decrypt(ElectronicCodeBook mode, byte[] in, int inOffset, int length, byte[] out, int outOffset);
}
