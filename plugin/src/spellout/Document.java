package spellout;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * What the annotator is told of one source.
 *
 * @param fields the values of each field that holds any string
 * @param options those of the protocol that are set
 */
record Document(Map<String, List<String>> fields, Map<String, Object> options) {
    static final String VALUE_SEPARATOR = "\n\n";
    static final Document PROBE = new Document(Map.of("body", List.of("")), Map.of());

    /** Python's order, which differs from Java's beyond U+FFFF. */
    private static final Comparator<String> BY_CODE_POINT = Comparator.comparing(name -> name.codePoints().toArray(), Arrays::compare);

    boolean isEmpty() {
        return fields.isEmpty();
    }

    long characters() {
        return fields.values().stream().flatMap(List::stream).mapToLong(value -> value.length() + 1).sum() - fields.size();
    }

    /** What the annotator gives as `digest`. */
    String digest() {
        StringBuilder seen = new StringBuilder();
        for (String name : fields.keySet().stream().sorted(BY_CODE_POINT).toList()) {
            append(seen, name, Digest.cut(String.join(VALUE_SEPARATOR, fields.get(name)), Digest.MAX_CODE_POINTS));
        }
        for (String label : List.of(Protocol.SECTION, Protocol.THREAD)) {
            if (options.get(label) instanceof String text) {
                append(seen, "\0" + label, text);
            }
        }
        return Digest.of(seen.toString());
    }

    private static void append(StringBuilder seen, String name, String text) {
        seen.append(name).append('\0').append(Digest.codePoints(text)).append('\0').append(text);
    }
}
