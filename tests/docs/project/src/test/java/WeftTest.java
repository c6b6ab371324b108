public class WeftTest {
    @org.junit.Test
    public void runsOnWeft() {
        org.junit.Assert.assertTrue(System.getProperty("java.vm.name").startsWith("Weft"));
    }
}
