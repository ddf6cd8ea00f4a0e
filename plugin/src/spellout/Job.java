package spellout;

import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One document that is to get our object. */
final class Job {
    final Document document;
    /** The object that it came with, or null. */
    final Object carried;
    final long characters;
    final long arrived = System.nanoTime();
    final CompletableFuture<Void> done = new CompletableFuture<>();

    private final Consumer<Object> destination;

    /** @param destination stores the object, or none if it is given null */
    Job(Document document, Object carried, Consumer<Object> destination) {
        this.document = document;
        this.carried = carried;
        this.destination = destination;
        characters = document.characters();
    }

    /** For when the annotator gives no answer. A write that left the text alone keeps its meanings. */
    void finishUnaided(String fault) {
        if (document.options().containsKey(Protocol.DESCRIBE)) {
            Map<String, Object> pending = OwnObject.pending();
            pending.put(Protocol.FAULT, fault);
            finish(pending);
        } else {
            finish(document.isEmpty() ? null : OwnObject.describes(carried, document) ? carried : OwnObject.pending());
        }
    }

    /** The write goes on whatever happens here. */
    void finish(Object object) {
        try {
            destination.accept(object);
        } catch (RuntimeException | Error failure) {
            FaultLog.notStored(failure);
        } finally {
            done.complete(null);
        }
    }
}
