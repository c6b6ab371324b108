// flags: -Xshare:off
// modes: default
import java.lang.constant.MethodTypeDesc;

/** A program that has used a lambda may enter java.lang.constant by any door, even after a cold boot. */
public class FirstDescriptor {
    public static void main(String[] args) {
        Runnable parse = () -> System.out.println(MethodTypeDesc.ofDescriptor("(I)J"));
        parse.run();
    }
}
