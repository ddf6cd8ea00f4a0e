package spellout;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** For short and for long documents: how many the queue takes, and how many more once a batch has left. */
final class FillQueue {
    public static void main(String[] arguments) throws InterruptedException {
        for (String text : List.of("x", "x".repeat(1_000_000))) {
            JobQueue queue = new JobQueue(Dispatcher.BATCH_DOCUMENTS);
            System.out.println(taken(queue, text));
            queue.take();
            System.out.println(taken(queue, text));
        }
    }

    private static int taken(JobQueue queue, String text) {
        List<Job> jobs = Stream.generate(() -> new Job(new Document(Map.of("body", List.of(text)), Map.of()), null, object -> {})).limit(150_000).toList();
        return jobs.size() - queue.offer(jobs).size();
    }
}
