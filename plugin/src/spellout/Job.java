package spellout;

import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** One document on its way to the annotator. Its answer and its deadline race, and the first one wins. */
final class Job {
    final Document document;
    final long characters;
    final long arrived = System.nanoTime();

    private final Map<String, Object> source;
    private final Object carried;
    private final Runnable resume;
    private final AtomicBoolean claimed = new AtomicBoolean();

    Job(Document document, Map<String, Object> source, Runnable resume) {
        this.document = document;
        this.source = source;
        this.resume = resume;
        carried = source.get(Protocol.FIELD);
        characters = document.characters();
    }

    /** For when the annotator gives no answer. A write that left the text alone keeps its meanings. */
    void finishUnaided(String fault) {
        if (document.options().containsKey(Protocol.DESCRIBE)) {
            Map<String, Object> pending = document.pending();
            pending.put(Protocol.FAULT, fault);
            finish(pending);
        } else {
            finish(OwnObject.unaided(carried, document));
        }
    }

    /** Writes the result and lets the write go on, unless that has happened already. */
    void finish(Object result) {
        if (claimed.compareAndSet(false, true)) {
            source.put(Protocol.FIELD, result);
            resume.run();
        }
    }
}
