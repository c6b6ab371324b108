import java.time.Duration;
import java.util.Comparator;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;

/** A Flink job: sums clicks by page and minute of event time, and finds each hour's busiest. */
public class Clicks {
    public static class Click {
        public String page;
        public long millis, count, bytes;
    }

    static Click click(long number) {
        long mixed = number * 0x9E3779B97F4A7C15L >>> 20;
        Click click = new Click();
        click.page = "/page/" + mixed % 500;
        click.millis = number * 5;
        click.count = 1;
        click.bytes = mixed % 4093;
        return click;
    }

    static Click sum(Click a, Click b) {
        Click sum = new Click();
        sum.page = a.page;
        sum.millis = Math.min(a.millis, b.millis);
        sum.count = a.count + b.count;
        sum.bytes = a.bytes + b.bytes;
        return sum;
    }

    static Click busier(Click a, Click b) {
        return (a.bytes != b.bytes ? a.bytes > b.bytes : a.millis < b.millis) ? a : b;
    }

    public static void main(String[] arguments) throws Exception {
        StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
        environment.enableCheckpointing(1000);
        environment.fromSequence(1, 5_000_000).setParallelism(1)
                .map(Clicks::click).setParallelism(1)
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Click>forMonotonousTimestamps()
                        .withTimestampAssigner((click, before) -> click.millis))
                .keyBy(click -> click.page)
                .window(TumblingEventTimeWindows.of(Duration.ofMinutes(1)))
                .reduce(Clicks::sum)
                .windowAll(TumblingEventTimeWindows.of(Duration.ofHours(1)))
                .reduce(Clicks::busier)
                .executeAndCollect(100).stream()
                .sorted(Comparator.comparingLong(click -> click.millis))
                .forEach(click -> System.out.println(click.page + " " + click.millis + " " + click.count + " " + click.bytes));
    }
}
