package spellout;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The fields that a pipeline names, read by the same rules as spellout/corpus/source.py. */
final class TextFields {
    private static final String OPTION = "fields";
    private static final int MAX_LABEL_CODE_POINTS = 1_000;

    private final List<String> paths = new ArrayList<>();
    private final Map<String, String> labelPaths = new LinkedHashMap<>();
    private final Map<String, Object> flags = new LinkedHashMap<>();
    private final List<String> allPaths;

    /**
     * @param options the processor's; those that it knows are taken out, and the engine refuses the rest
     * @param refusal from an option and a reason, makes the exception that the engine reports as the caller's mistake
     */
    TextFields(Map<String, Object> options, BiFunction<String, String, RuntimeException> refusal) {
        Object option = options.remove(OPTION);
        if (!(option instanceof List<?> names)) {
            throw refusal.apply(OPTION, option == null ? "required property is missing" : "property isn't a list");
        }
        if (names.isEmpty()) {
            throw refusal.apply(OPTION, "is empty; name at least one text field.");
        }
        names.forEach(name -> paths.add(path(OPTION, name, refusal)));
        for (String label : List.of(Protocol.SECTION, Protocol.THREAD)) {
            Object name = options.remove(label + "_field");
            if (name != null) {
                labelPaths.put(label, path(label + "_field", name, refusal));
            }
        }
        allPaths = Stream.concat(paths.stream(), labelPaths.values().stream()).toList();
        Object describe = options.remove(Protocol.DESCRIBE);
        if (Boolean.TRUE.equals(describe)) {
            flags.put(Protocol.DESCRIBE, true);
        } else if (describe != null && !Boolean.FALSE.equals(describe)) {
            throw refusal.apply(Protocol.DESCRIBE, "holds [" + describe + "]; give true or false.");
        }
        // Pipelines that 0.2.0 stored have it.
        options.remove("expand");
    }

    /** Those of setup's record, or null if the value is no record. */
    static TextFields inRecord(Object record) {
        try {
            Map<String, Object> options = new LinkedHashMap<>();
            ((Map<?, ?>) record).forEach((key, value) -> options.put(key.toString(), value));
            return new TextFields(options, (option, reason) -> new IllegalArgumentException(reason));
        } catch (RuntimeException noRecord) {
            return null;
        }
    }

    /** Of the text alone. */
    List<String> textPaths() {
        return List.copyOf(paths);
    }

    /** Of the text, the section and the thread. */
    List<String> paths() {
        return allPaths;
    }

    /** Whether a top-level member of that name can hold any of them. */
    boolean liesIn(String name) {
        for (String path : allPaths) {
            if (path.startsWith(name) && (path.length() == name.length() || path.charAt(name.length()) == '.')) {
                return true;
            }
        }
        return false;
    }

    Document read(Map<String, Object> source) {
        Map<String, List<String>> fields = new LinkedHashMap<>();
        for (String path : paths) {
            List<String> values = strings(leaves(source, path));
            if (!values.isEmpty()) {
                fields.put(path, values);
            }
        }
        Map<String, Object> options = new LinkedHashMap<>(flags);
        labelPaths.forEach((label, path) -> leaves(source, path).stream()
            .map(TextFields::label)
            .filter(text -> !text.isEmpty())
            .findFirst()
            .ifPresent(text -> options.put(label, text)));
        return new Document(fields, options);
    }

    private static String path(String option, Object name, BiFunction<String, String, RuntimeException> refusal) {
        if (!(name instanceof String path) || path.isEmpty() || (path + ".").startsWith(Protocol.FIELD + ".")) {
            throw refusal.apply(option, "holds [" + name + "]; name your own fields.");
        }
        return path;
    }

    /** Leaves out what lies past the annotator's limit once the values are joined. */
    private static List<String> strings(List<Object> leaves) {
        List<String> values = new ArrayList<>();
        int room = Document.MAX_CODE_POINTS;
        for (Object leaf : leaves) {
            if (leaf instanceof String text && room > -Document.VALUE_SEPARATOR.length()) {
                String kept = Document.cut(text, Math.max(room, 0));
                values.add(kept);
                room -= Document.codePoints(kept) + Document.VALUE_SEPARATOR.length();
            }
        }
        return values;
    }

    /** A number is written without an exponent or trailing zeros, so that 7, 7.0 and "7" are one label. */
    private static String label(Object leaf) {
        String text = leaf instanceof String string ? string : "";
        if (leaf instanceof Number number && Double.isFinite(number.doubleValue())) {
            text = new BigDecimal(number.toString()).stripTrailingZeros().toPlainString();
        }
        return Document.cut(text, MAX_LABEL_CODE_POINTS);
    }

    private static List<Object> leaves(Map<String, Object> source, String path) {
        List<Object> found = new ArrayList<>();
        collect(source, path, found);
        return found;
    }

    private static void collect(Object value, String path, List<Object> found) {
        if (value instanceof List<?> items) {
            items.forEach(item -> collect(item, path, found));
        } else if (path.isEmpty()) {
            found.add(value);
        } else if (value instanceof Map<?, ?> object) {
            // Engines read {"a.b": 1} and {"a": {"b": 1}} alike, so any run of steps may be one key.
            for (int dot = path.indexOf('.'); dot >= 0; dot = path.indexOf('.', dot + 1)) {
                collect(object.get(path.substring(0, dot)), path.substring(dot + 1), found);
            }
            collect(object.get(path), "", found);
        }
    }
}
