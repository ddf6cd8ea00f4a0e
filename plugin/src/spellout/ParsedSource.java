package spellout;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * A source in another format than JSON. The binary ones give each number a type, so they lose no
 * value by being written anew in the same order. YAML would, and gets new members as further lines.
 */
final class ParsedSource extends Source {
    private final Format format;
    private final Map<String, Object> members;

    ParsedSource(byte[] bytes, Format format) {
        super(bytes);
        this.format = format;
        members = format.read(bytes);
    }

    @Override
    List<String> names() {
        return List.copyOf(members.keySet());
    }

    @Override
    Map<String, Object> members(Predicate<String> isWanted) {
        Map<String, Object> wanted = new LinkedHashMap<>(members);
        wanted.keySet().removeIf(isWanted.negate());
        return wanted;
    }

    @Override
    byte[] withOwn(Map<String, Object> own) {
        Map<String, Object> edited = members(name -> !OwnObject.isKey(name));
        edited.putAll(own);
        byte[] extended = !hasOwn() && format.equals(Format.YAML) ? withLines(own) : null;
        return extended != null && holds(extended, edited) ? extended : format.write(edited);
    }

    private byte[] withLines(Map<String, Object> added) {
        String yaml = new String(bytes, UTF_8);
        String lines = new String(format.write(added), UTF_8).replaceFirst("^---\n", "");
        return (yaml + (yaml.endsWith("\n") ? "" : "\n") + lines).getBytes(UTF_8);
    }

    /** Lines cannot be added to YAML that is indented, in braces or has an end mark. */
    private boolean holds(byte[] yaml, Map<String, Object> expected) {
        try {
            return format.read(yaml).equals(expected);
        } catch (RuntimeException malformed) {
            return false;
        }
    }
}
