import java.math.BigInteger;
import java.util.Random;

/** Products, quotients, squares and modular powers, with odd lengths and the longest carries. */
public class BigIntegers {
    static final Random RANDOM = new Random(9);

    static BigInteger number(int bits) {
        BigInteger ones = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
        return RANDOM.nextInt(3) == 0 ? ones : new BigInteger(bits, RANDOM).setBit(bits - 1);
    }

    public static void main(String[] args) {
        for (int bits = 16; bits < 2700; bits += 16 + bits / 64 * 16) {
            BigInteger a = number(bits), b = number(1 + RANDOM.nextInt(2600)), modulus = number(bits).setBit(0);
            System.out.println(a.multiply(b).hashCode() + " " + b.multiply(a).hashCode() + " " + a.multiply(a).hashCode() + " "
                    + a.pow(3).hashCode() + " " + b.modPow(number(40), modulus).hashCode() + " "
                    + modulus.subtract(BigInteger.ONE).modPow(BigInteger.valueOf(7), modulus).hashCode());
            BigInteger product = a.multiply(modulus).multiply(b);
            System.out.println(product.divide(a).hashCode() + " " + product.subtract(BigInteger.ONE).mod(b).hashCode());
        }
        System.out.println(number(100_001).multiply(number(70)).hashCode());
        for (int bits : new int[] {16_384, 16_448}) {
            System.out.println(number(bits - 1).modPow(BigInteger.valueOf(5), number(bits).setBit(0)).hashCode());
        }
        System.out.println(BigInteger.valueOf(3).pow(3_000).toString().hashCode());
    }
}
