package spellout;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Does what a pipeline cannot. The engine parses each document for its pipelines and writes it anew,
 * so that 1.10 becomes 1.1; the filter sees the same request before and after, and puts our object
 * into the bytes that were sent. It also sees the updates of a bulk, which pass the pipelines by.
 *
 * <p>A source that it cannot read is left as it is, for the engine to refuse.
 */
final class WriteFilter {
    private final Map<Write, Sent> inFlight = new ConcurrentHashMap<>();

    /** @param hidden the members that were kept from the pipelines */
    private record Sent(Write.Snapshot source, Set<String> hidden) {}

    /**
     * Returns what to run when the bulk has been answered.
     *
     * @param misread the members that the engine would take out of a source, and only because our processor runs
     */
    Runnable beforePipelines(List<Write> writes, Function<Write, Set<String>> misread) {
        Map<Write, Sent> sent = new HashMap<>();
        for (Write write : writes) {
            if (!KeepVersion.grant(write)) {
                sent.put(write, new Sent(write.source(), hide(write, misread.apply(write))));
            }
        }
        inFlight.putAll(sent);
        return () -> sent.keySet().forEach(inFlight::remove);
    }

    void afterPipelines(Write write, Coverage coverage) {
        Sent sent = inFlight.remove(write);
        if (sent == null) {
            return;
        }
        try {
            Source original = sent.source().open();
            Source piped = write.source().open();
            Set<String> changed = original.changedIn(piped);
            changed.removeAll(sent.hidden());
            if (changed.stream().allMatch(OwnObject::isKey)) {
                write.setSource(original.replacing(changed, piped));
            }
            if (coverage.paused() && piped.names().stream().anyMatch(OwnObject::isKey)) {
                dropOldMeanings(write, coverage);
            }
        } catch (IOException | RuntimeException malformed) {
            // The pipelines' own output stands.
        }
    }

    /** True if the update may change the text, so that the document must be looked at afterwards. */
    boolean afterPipelines(Update update, Coverage coverage) {
        if (update.upsert() != null) {
            afterPipelines(update.upsert(), coverage);
        }
        if (update.fragment() == null) {
            return true;
        }
        try {
            Source fragment = update.fragment().source().open();
            Object object = fragment.value(Protocol.FIELD);
            if (update.upsert() == null && fragment.names().size() == 1 && OwnObject.isBlank(object)) {
                // A repair's last resort, which must not start another.
                return false;
            }
            if (!update.fragment().equals(update.upsert())) {
                if (fragment.names().stream().anyMatch(name -> OwnObject.isKey(name) && !name.equals(Protocol.FIELD))) {
                    update.fragment().setSource(fragment.withOwn(object));
                }
            } else if (object != null && !OwnObject.isForeign(object) && (OwnObject.isPending(object) || !coverage.fields().areAllIn(fragment.toMap()))) {
                // The pipeline saw only this much, which is right for a new document and not for a stored one.
                update.separateFragment(fragment.withOwn(null));
            }
            return coverage.isTouchedBy(fragment.names());
        } catch (IOException | RuntimeException malformed) {
            return true;
        }
    }

    private static Set<String> hide(Write write, Set<String> names) {
        if (names.isEmpty()) {
            return Set.of();
        }
        try {
            Source source = write.source().open();
            Set<String> hidden = new HashSet<>(source.names());
            hidden.retainAll(names);
            if (!hidden.isEmpty()) {
                write.setSource(source.replacing(hidden, Source.of(source.format.write(Map.of()), source.format)));
            }
            return hidden;
        } catch (IOException | RuntimeException malformed) {
            return Set.of();
        }
    }

    /** With no processor to replace it, an object that the writer sends back would stay with any new text. */
    private static void dropOldMeanings(Write write, Coverage coverage) throws IOException {
        Source source = write.source().open();
        Map<String, Object> members = source.toMap();
        Object carried = members.get(Protocol.FIELD);
        if (!OwnObject.isForeign(carried)) {
            write.setSource(source.withOwn(OwnObject.unaided(carried, coverage.fields().read(members))));
        }
    }
}
