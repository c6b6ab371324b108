// weft-only
// weft-flags: -Xrace:exitcode=0,log=races.log
public class VirtualCorpus {
    public static void main(String[] arguments) throws Throwable {
        RaceCorpus.run(Thread.ofVirtual(), 4);
    }
}
