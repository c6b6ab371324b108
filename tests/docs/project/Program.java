/** Stands for the reader's program. With an argument, it goes on until it is killed. */
public class Program {
    static Object sink;

    public static void main(String[] arguments) throws InterruptedException {
        System.out.println("running");
        for (int round = 0; round < 20 || arguments.length > 0; round++) {
            sink = new byte[100_000];
            Thread.sleep(2);
        }
    }
}
