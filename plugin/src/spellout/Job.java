package spellout;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** One document that is to get our object. */
final class Job {
    final Document document;
    /** The object that it came with, or null. */
    final Object carried;
    final long characters;
    final long arrived = System.nanoTime();
    final CompletableFuture<Void> done = new CompletableFuture<>();

    private final Destination destination;

    interface Destination {
        /** @param object null if the document should have none */
        void store(Object object) throws IOException;
    }

    Job(Document document, Object carried, Destination destination) {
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
            finish(OwnObject.unaided(carried, document));
        }
    }

    /** The write goes on whatever happens here. */
    void finish(Object object) {
        try {
            destination.store(object);
        } catch (IOException | RuntimeException | Error failure) {
            FaultLog.notStored(failure);
        } finally {
            done.complete(null);
        }
    }
}
