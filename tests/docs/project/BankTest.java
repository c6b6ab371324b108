class BankTest {
    @org.junit.jupiter.api.Test
    void isNeverOverdrawn() throws InterruptedException {
        Bank.main(null);
    }
}
