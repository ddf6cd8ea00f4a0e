package spellout;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The hash of spellout/indexed/digest.py. */
final class Digest {
    /** One more than the annotator reads, so that it can tell that a field is over-long. */
    static final int MAX_CODE_POINTS = 1_000_001;

    private static final int BYTES = 6;

    private Digest() {}

    static String of(String text) {
        try {
            byte[] hash = MessageDigest.getInstance("SHA-256").digest(wellFormed(text).getBytes(StandardCharsets.UTF_8));
            return HexFormat.of().formatHex(hash, 0, BYTES);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every JVM has SHA-256.", e);
        }
    }

    static int codePoints(String text) {
        return text.codePointCount(0, text.length());
    }

    static String cut(String text, int codePoints) {
        boolean fits = text.length() <= codePoints || codePoints(text) <= codePoints;
        return fits ? text : text.substring(0, text.offsetByCodePoints(0, codePoints));
    }

    /** Half of a surrogate pair reads as U+FFFD, as it does to the annotator. */
    static String wellFormed(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                int[] points = text.codePoints().map(c -> Character.getType(c) == Character.SURROGATE ? 0xFFFD : c).toArray();
                return new String(points, 0, points.length);
            }
        }
        return text;
    }
}
