package spellout;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.elasticsearch.action.index.IndexRequest;
import org.elasticsearch.common.bytes.BytesReference;

/** A document's bytes, seen as its top-level members, of which ours can be replaced and the rest left as they are. */
abstract class Source {
    final byte[] bytes;

    Source(byte[] bytes) {
        this.bytes = bytes;
    }

    static Source of(IndexRequest write) {
        return of(BytesReference.toBytes(write.source()), new Format(write.getContentType().xContent()));
    }

    /** A stored source has no type beside it, so the engine goes by its first bytes too. */
    static Source of(byte[] bytes) {
        var type = Engine.typeOf(bytes);
        return of(bytes, type == null ? Format.JSON : new Format(type.xContent()));
    }

    private static Source of(byte[] bytes, Format format) {
        List<JsonMembers.Member> members = format.equals(Format.JSON) ? JsonMembers.of(bytes) : null;
        return members == null ? new ParsedSource(bytes, format) : new JsonSource(bytes, members);
    }

    abstract List<String> names();

    /** In a map of their own. */
    abstract Map<String, Object> members(Predicate<String> isWanted);

    /** With these members at its end, in the place of all that are ours. */
    abstract byte[] withOwn(Map<String, Object> own);

    /** Gives the request this source with those members. */
    void store(Map<String, Object> own, IndexRequest write) {
        if (!own.isEmpty() || hasOwn()) {
            write.source(withOwn(own), write.getContentType());
        }
    }

    /** The value under our name, which may be the user's. Null if there is none. */
    Object carried() {
        return members(Protocol.FIELD::equals).get(Protocol.FIELD);
    }

    boolean hasOwn() {
        return names().stream().anyMatch(OwnObject::isKey);
    }

    /** The members that hold the text or our object. No other is parsed. */
    Map<String, Object> part(TextFields fields) {
        return members(name -> name.equals(Protocol.FIELD) || fields.liesIn(name));
    }

    /** Whether both hold the same but for what is ours, however they are written. */
    boolean hasSameContentAs(Source other) {
        return Arrays.equals(withOwn(Map.of()), other.withOwn(Map.of())) || content().equals(other.content());
    }

    /** As a client reads it, in JSON, which has no bytes and one kind of fraction. */
    private Map<String, Object> content() {
        return Format.JSON.read(Format.JSON.write(members(name -> !OwnObject.isKey(name))));
    }
}
