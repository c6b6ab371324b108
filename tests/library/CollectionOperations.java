import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;

/** Seeded operations on the standard collections, and streams over them. */
public class CollectionOperations {
    record Key(int group, String name) implements Comparable<Key> {
        @Override
        public int hashCode() {
            return group;
        }

        @Override
        public int compareTo(Key other) {
            return group != other.group ? group - other.group : name.compareTo(other.name);
        }
    }

    static void exercise(Map<Key, Integer> map) {
        Random random = new Random(1);
        for (int i = 0; i < 2_000; i++) {
            Key key = new Key(random.nextInt(20), Integer.toString(random.nextInt(30)));
            switch (random.nextInt(4)) {
                case 0 -> map.remove(key);
                case 1 -> map.merge(key, i, Integer::sum);
                case 2 -> map.computeIfPresent(key, (k, v) -> v % 3 == 0 ? null : v + 1);
                default -> map.put(key, i);
            }
        }
        System.out.println(map.size() + " " + map.hashCode() + " " + Collections.max(map.keySet()));
    }

    static void exercise(Queue<Integer> queue) {
        Random random = new Random(2);
        long hash = 0;
        for (int i = 0; i < 2_000; i++) {
            hash = hash * 31 + (random.nextInt(3) == 0 ? Objects.hashCode(queue.poll()) : queue.add(random.nextInt()) ? 1 : 0);
        }
        System.out.println(hash + " " + Arrays.hashCode(queue.toArray(Integer[]::new)));
    }

    public static void main(String[] args) {
        List.<Map<Key, Integer>>of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(), new Hashtable<>(),
                new ConcurrentHashMap<>(), new ConcurrentSkipListMap<>()).forEach(CollectionOperations::exercise);
        List.<Queue<Integer>>of(new ArrayDeque<>(), new LinkedList<>(), new PriorityQueue<>(), new ConcurrentLinkedQueue<>(),
                new LinkedBlockingDeque<>()).forEach(CollectionOperations::exercise);

        System.out.println(Arrays.hashCode(new Random(3).doubles(3_000).sorted().toArray()));
        System.out.println(new Random(4).ints(3_000, 0, 1_000).boxed().sorted(Comparator.reverseOrder()).distinct()
                .collect(Collectors.groupingBy(i -> i % 7, TreeMap::new, Collectors.summarizingInt(i -> i))).entrySet());
        System.out.println(Stream.iterate(1L, n -> n * 3).limit(7).gather(Gatherers.windowSliding(3)).toList());
        System.out.println(LongStream.range(0, 20_000).parallel().filter(n -> n % 3 == 0).map(n -> n * n).sum());
        Show.effect("changed while iterated", () -> {
            List<Integer> list = new ArrayList<>(List.of(1, 2, 3));
            list.forEach(list::add);
        });
    }
}
