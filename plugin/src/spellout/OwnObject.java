package spellout;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What is ours in a source that comes to us, and whether it is still true. The rules are those of bookkeeping.py. */
final class OwnObject {
    static final String PENDING = "~spellout_pending";

    private static final List<String> LISTS = List.of("meanings", "acronyms", "pairs", "unresolved", "mentions");
    /** With those that only 0.2.0 wrote. */
    private static final Set<String> KEYS =
        Set.of("meanings", "acronyms", "pairs", "unresolved", "mentions", "status", "model", "digest", "expansions", "implied");

    private OwnObject() {}

    /** The engines read the key "spellout.status" as a part of our object. */
    static boolean isKey(String name) {
        if (!name.startsWith(Protocol.FIELD)) {
            return false;
        }
        String[] steps = name.split("\\.", 3);
        return steps[0].equals(Protocol.FIELD) && (steps.length == 1 || KEYS.contains(steps[1]));
    }

    /** Whether the value is a field of the user's that has our name. A part of our object is still ours. */
    static boolean isForeign(Object value) {
        if (!(value instanceof Map<?, ?> object)) {
            return value != null;
        }
        return object.get("status") != null ? !hasOwnStatus(value) : !KEYS.containsAll(object.keySet());
    }

    static boolean hasOwnStatus(Object value) {
        return isStatus(status(value));
    }

    /** Format 1 has no mark before it. */
    static boolean isStatus(String text) {
        return text.startsWith("~spellout_") || text.startsWith("spellout_");
    }

    static boolean isPending(Object value) {
        return status(value).endsWith("spellout_pending");
    }

    /** Whether the value holds the meanings of this very text. */
    static boolean describes(Object value, Document document) {
        return hasOwnStatus(value) && !isPending(value) && !document.isEmpty() && document.digest().equals(((Map<?, ?>) value).get("digest"));
    }

    /** Has every key, so that it replaces all the old meanings even where it is merged into them. */
    static Map<String, Object> pending() {
        Map<String, Object> object = new LinkedHashMap<>();
        LISTS.forEach(list -> object.put(list, List.of()));
        object.put("status", PENDING);
        object.put("model", null);
        object.put("digest", null);
        return object;
    }

    /** The members of a source that has this object, or none for null. */
    static Map<String, Object> asMembers(Object object) {
        return object == null ? Map.of() : Map.of(Protocol.FIELD, object);
    }

    private static String status(Object value) {
        return value instanceof Map<?, ?> object && object.get("status") instanceof String text ? text : "";
    }
}
