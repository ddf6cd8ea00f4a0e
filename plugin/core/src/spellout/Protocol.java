package spellout;

import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The messages between processor and annotator. An answer is checked value by value, because one
 * that the index mapping refuses would fail the user's write.
 */
final class Protocol {
    static final int VERSION = 1;
    static final String PATH = "/v1/annotate";
    static final int MAX_MESSAGE_BYTES = 32 << 20;
    /** The one field of a document that the processor writes. */
    static final String FIELD = "spellout";

    /** Lucene refuses a term over 32,766 bytes, and a Java character takes up to three. */
    private static final int MAX_TERM_LENGTH = 32_766 / 3;

    private static final List<Key> MENTION = List.of(
        new Key("pair", Integer.class::isInstance),
        new Key("field", Protocol::isTerm),
        new Key("confidence", value -> value instanceof Number p && p.doubleValue() >= 0 && p.doubleValue() <= 1),
        new Key("starts", listOf(Integer.class::isInstance)));

    private static final List<Key> RESULT = List.of(
        new Key("meanings", listOf(Protocol::isTerm)),
        new Key("acronyms", listOf(Protocol::isTerm)),
        new Key("pairs", listOf(Protocol::isTerm)),
        new Key("unresolved", listOf(Protocol::isTerm)),
        new Key("mentions", listOf(mention -> fits(mention, MENTION))),
        new Key("status", value -> "~spellout_ok".equals(value) || "~spellout_truncated".equals(value)),
        new Key("model", Protocol::isTerm),
        new Key("digest", Protocol::isTerm));

    private record Key(String name, Predicate<Object> accepts) {}

    private Protocol() {}

    static Map<String, Object> request(List<Map<String, String>> documents) {
        return Map.of("protocol", VERSION, "documents", documents);
    }

    static List<?> results(Map<String, Object> answer, int documents) throws ProtocolException {
        if (!Integer.valueOf(VERSION).equals(answer.get("protocol"))) {
            throw new ProtocolException("its answer is not in protocol " + VERSION);
        }
        if (!(answer.get("results") instanceof List<?> results) || results.size() != documents) {
            throw new ProtocolException("its answer does not have one result for each document");
        }
        if (!results.stream().allMatch(result -> fits(result, RESULT))) {
            throw new ProtocolException("its answer has a malformed result");
        }
        return results;
    }

    /** Has every key, so that it replaces all the old meanings even where it is merged into them. */
    static Map<String, Object> pending() {
        Map<String, Object> result = new LinkedHashMap<>();
        for (String list : List.of("meanings", "acronyms", "pairs", "unresolved", "mentions")) {
            result.put(list, new ArrayList<>());
        }
        result.put("status", "~spellout_pending");
        result.put("model", null);
        result.put("digest", null);
        return result;
    }

    private static boolean fits(Object value, List<Key> keys) {
        return value instanceof Map<?, ?> object
            && object.size() == keys.size()
            && keys.stream().allMatch(key -> key.accepts().test(object.get(key.name())));
    }

    private static Predicate<Object> listOf(Predicate<Object> accepts) {
        return value -> value instanceof List<?> items && items.stream().allMatch(accepts);
    }

    private static boolean isTerm(Object value) {
        return value instanceof String text && text.length() <= MAX_TERM_LENGTH;
    }
}
