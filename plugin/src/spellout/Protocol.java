package spellout;

import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The messages between plugin and annotator. An answer is checked value by value, because one
 * that the index mapping refuses would fail the user's write.
 */
final class Protocol {
    static final int VERSION = 1;
    static final String PATH = "/v1/annotate";
    static final int MAX_MESSAGE_BYTES = 32 << 20;
    /** The one field of a document that the plugin writes. */
    static final String FIELD = "spellout";

    // A document's options.
    static final String SECTION = "section";
    static final String THREAD = "thread";
    /** Asks for the model's section and thread fields, or else for the FAULT. Commands do, in a simulated write. */
    static final String DESCRIBE = "describe";
    static final String FAULT = "fault";

    /** Lucene refuses a term over 32,766 bytes, and a Java character takes up to three. */
    static final int MAX_TERM_LENGTH = 32_766 / 3;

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

    private static final Key LEARNED_WITH = new Key("learned_with", Map.class::isInstance);

    private record Key(String name, Predicate<Object> accepts) {}

    private Protocol() {}

    static Map<String, Object> request(List<Document> documents) {
        Map<String, Object> request = new LinkedHashMap<>();
        request.put("protocol", VERSION);
        request.put("documents", documents.stream().map(Protocol::texts).toList());
        if (documents.stream().anyMatch(document -> !document.options().isEmpty())) {
            request.put("options", documents.stream().map(Document::options).toList());
        }
        return request;
    }

    static List<?> results(Map<String, Object> answer, List<Document> documents) throws ProtocolException {
        if (!Integer.valueOf(VERSION).equals(answer.get("protocol"))) {
            throw new ProtocolException("its answer is not in protocol " + VERSION);
        }
        if (!(answer.get("results") instanceof List<?> results) || results.size() != documents.size()) {
            throw new ProtocolException("its answer does not have one result for each document");
        }
        for (int i = 0; i < results.size(); i++) {
            if (!isResult(results.get(i), documents.get(i))) {
                boolean isOlder = results.get(i) instanceof Map<?, ?> result && "spellout_ok".equals(result.get("status"));
                throw new ProtocolException(isOlder ? "it is of an earlier release than the plugin" : "its answer has a malformed result");
            }
        }
        return results;
    }

    /** Whether the value has the form of the annotator's answer for that document. */
    static boolean isResult(Object value, Document document) {
        List<Key> keys = new ArrayList<>(RESULT);
        if (document.options().containsKey(DESCRIBE)) {
            keys.add(LEARNED_WITH);
        }
        return fits(value, keys);
    }

    private static Map<String, Object> texts(Document document) {
        Map<String, Object> texts = new LinkedHashMap<>();
        document.fields().forEach((name, values) -> texts.put(name, values.size() == 1 ? values.get(0) : values));
        return texts;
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
