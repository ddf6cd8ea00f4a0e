package spellout;

import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Throws an Error on the dispatcher's threads more often than it has threads. Then an annotator of its own hangs. */
final class SurviveErrors {
    public static void main(String[] arguments) throws Exception {
        Map<String, Object> fatal = new HashMap<>() {
            @Override
            public boolean isEmpty() {
                throw new OutOfMemoryError();
            }
        };
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
            Dispatcher dispatcher = new Dispatcher(NodeSettings.of("http://127.0.0.1:" + silent.getLocalPort(), false, 100, "", null))) {
            for (int i = 0; i <= 20; i++) {
                Document document = new Document(Map.of("body", List.of("text")), i < 20 ? fatal : Map.of());
                Job job = new Job(document, null, object -> System.out.println(((Map<?, ?>) object).get("status")));
                dispatcher.annotate(List.of(job), false).get(2, TimeUnit.MINUTES);
            }
            System.out.println(dispatcher.log().lastCause());
        }
    }
}
