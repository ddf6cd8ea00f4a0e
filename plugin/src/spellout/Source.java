package spellout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A document's bytes, seen as its top-level members, of which some can be replaced and the rest left as they are. */
abstract class Source {
    final byte[] bytes;
    final Format format;

    Source(byte[] bytes, Format format) {
        this.bytes = bytes;
        this.format = format;
    }

    static Source of(byte[] bytes, Format format) throws IOException {
        List<JsonMembers.Member> members = format.equals(Format.JSON) ? JsonMembers.of(bytes, format) : null;
        return members == null ? new ParsedSource(bytes, format) : new JsonSource(bytes, format, members);
    }

    abstract Set<String> names();

    /** Null if there is no such member. */
    abstract Object value(String name) throws IOException;

    /** A map that the caller may change. */
    Map<String, Object> toMap() throws IOException {
        return format.read(bytes);
    }

    /** Without the named members, and with those of them that the donor has at its end. */
    abstract byte[] replacing(Set<String> names, Source donor) throws IOException;

    /** Whether a member that both have holds the same, however it is written. */
    boolean agreesOn(String name, Source other) throws IOException {
        return same(value(name), other.value(name));
    }

    /** The members that the other has added, changed or removed. */
    Set<String> changedIn(Source other) throws IOException {
        Set<String> changed = new HashSet<>(other.names());
        for (String name : names()) {
            if (!changed.remove(name) || !agreesOn(name, other)) {
                changed.add(name);
            }
        }
        return changed;
    }

    /** With this object in the place of all that is ours; null for none. */
    byte[] withOwn(Object object) throws IOException {
        Set<String> own = new HashSet<>(names());
        own.removeIf(name -> !OwnObject.isKey(name));
        own.add(Protocol.FIELD);
        return replacing(own, of(format.write(object == null ? Map.of() : Map.of(Protocol.FIELD, object)), format));
    }

    /** Without streams, whose frames would overflow the stack at the 1,000 levels that a document may have. */
    private static boolean same(Object one, Object other) {
        if (one instanceof Map<?, ?> left && other instanceof Map<?, ?> right) {
            List<Object> counterparts = new ArrayList<>();
            left.keySet().forEach(key -> counterparts.add(right.get(key)));
            return left.keySet().equals(right.keySet()) && same(new ArrayList<>(left.values()), counterparts);
        }
        if (one instanceof List<?> left && other instanceof List<?> right) {
            boolean alike = left.size() == right.size();
            for (int i = 0; alike && i < left.size(); i++) {
                alike = same(left.get(i), right.get(i));
            }
            return alike;
        }
        // The engine reads 1e999 as infinite, and writes that as a string.
        return Objects.deepEquals(one, other) || one instanceof Double number && number.isInfinite() && number.toString().equals(other);
    }
}
