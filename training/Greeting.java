/** What every program does. It comes first in the record, so that its part of the image lies together. */
public class Greeting {
    public static void main(String[] args) {
        System.out.println("Good morning");
    }
}
