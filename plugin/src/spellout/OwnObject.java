package spellout;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** What is ours in a source that comes to us, and whether it is still true. */
final class OwnObject {
    private static final Set<String> KEYS =
        Set.of("meanings", "acronyms", "pairs", "unresolved", "mentions", "expansions", "implied", "status", "model", "digest");

    private OwnObject() {}

    /** The engines read the key "spellout.status" as a part of our object. */
    static boolean isKey(String name) {
        if (!name.startsWith(Protocol.FIELD)) {
            return false;
        }
        String[] steps = name.split("\\.", 3);
        return steps[0].equals(Protocol.FIELD) && (steps.length == 1 || KEYS.contains(steps[1]));
    }

    /** Whether the value is a field of the user's that has our name. A part of our object is still ours, as in bookkeeping.py. */
    static boolean isForeign(Object value) {
        if (!(value instanceof Map<?, ?> object)) {
            return value != null;
        }
        return object.get("status") != null ? !status(value).startsWith("spellout_") : !KEYS.containsAll(object.keySet());
    }

    static boolean isPending(Object value) {
        return status(value).equals("spellout_pending");
    }

    /** A pending object that leaves no meaning when it is merged into the carried one. */
    static Map<String, Object> blank(Object carried, Document document) {
        Map<String, Object> blank = document.pending();
        if (carried instanceof Map<?, ?> object && object.containsKey(Protocol.EXPANSIONS)) {
            blank.put(Protocol.EXPANSIONS, List.of());
        }
        return blank;
    }

    static boolean isBlank(Object value) {
        return blank(value, Document.PROBE).equals(value);
    }

    /** Whether the value was made from this very text. */
    static boolean describes(Object value, Document document) {
        return value instanceof Map<?, ?> object
            && object.get("status") != null
            && !object.containsKey(Protocol.EXPANSIONS)
            && object.get("digest") instanceof String digest
            && digest.equals(document.digest());
    }

    /** What is left to store when the annotator cannot be asked: the carried object if it is still true. Null for none. */
    static Object unaided(Object carried, Document document) {
        return document.isEmpty() ? null : describes(carried, document) ? carried : document.pending();
    }

    /** Format 1 has no mark before it. */
    private static String status(Object value) {
        String status = value instanceof Map<?, ?> object && object.get("status") instanceof String text ? text : "";
        return status.startsWith("~") ? status.substring(1) : status;
    }
}
