package spellout;

import java.security.PrivilegedAction;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.opensearch.ingest.Processor;

record OpenSearchHost(Processor.Parameters engine) implements Host {
    @Override
    public Format json() {
        return ContentFormat.JSON;
    }

    @Override
    public void execute(Runnable task) {
        engine.genericExecutor.accept(task);
    }

    @Override
    public void schedule(Duration delay, Runnable task) {
        engine.scheduler.apply(delay.toMillis(), task);
    }

    @Override
    public Executor callersContext() {
        var context = engine.threadContext.newRestorableContext(false);
        return task -> {
            try (var restored = context.get()) {
                task.run();
            }
        };
    }

    @Override
    @SuppressWarnings("removal") // OpenSearch 2 runs under the Security Manager.
    public Runnable privileged(Runnable body) {
        return () -> java.security.AccessController.doPrivileged((PrivilegedAction<Void>) () -> {
            body.run();
            return null;
        });
    }
}
