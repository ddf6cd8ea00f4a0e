package spellout;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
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
    /** One more than the annotator reads, so that it can tell that a field is over-long. */
    static final int MAX_CODE_POINTS = 1_000_001;
    static final Document PROBE = new Document(Map.of("body", List.of("")), Map.of());

    private static final int DIGEST_BYTES = 6;
    /** Python's order, which differs from Java's beyond U+FFFF. */
    private static final Comparator<String> BY_CODE_POINT = Comparator.comparing(name -> name.codePoints().toArray(), Arrays::compare);

    boolean isEmpty() {
        return fields.isEmpty();
    }

    long characters() {
        return fields.values().stream().flatMap(List::stream).mapToLong(value -> value.length() + 1).sum() - fields.size();
    }

    /** The hash of spellout/indexed/digest.py. */
    String digest() {
        MessageDigest hash = sha256();
        for (String name : fields.keySet().stream().sorted(BY_CODE_POINT).toList()) {
            List<String> values = fields.get(name);
            add(hash, name, cut(values.size() == 1 ? values.get(0) : String.join(VALUE_SEPARATOR, values), MAX_CODE_POINTS));
        }
        for (String label : List.of(Protocol.SECTION, Protocol.THREAD)) {
            if (options.get(label) instanceof String text) {
                add(hash, "\0" + label, text);
            }
        }
        return HexFormat.of().formatHex(hash.digest(), 0, DIGEST_BYTES);
    }

    static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256.", e);
        }
    }

    private static void add(MessageDigest hash, String name, String text) {
        hash.update(wellFormed(name + '\0' + codePoints(text) + '\0').getBytes(StandardCharsets.UTF_8));
        hash.update(wellFormed(text).getBytes(StandardCharsets.UTF_8));
    }

    static int codePoints(String text) {
        return text.codePointCount(0, text.length());
    }

    static String cut(String text, int codePoints) {
        boolean fits = text.length() <= codePoints || codePoints(text) <= codePoints;
        return fits ? text : text.substring(0, text.offsetByCodePoints(0, codePoints));
    }

    /** Half of a surrogate pair reads as U+FFFD, as it does to the annotator. */
    private static String wellFormed(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                int[] points = text.codePoints().map(c -> Character.getType(c) == Character.SURROGATE ? 0xFFFD : c).toArray();
                return new String(points, 0, points.length);
            }
        }
        return text;
    }
}
