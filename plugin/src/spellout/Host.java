package spellout;

import java.security.PrivilegedAction;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.elasticsearch.cluster.ClusterState;
import org.elasticsearch.cluster.metadata.IndexMetadata;
import org.elasticsearch.index.IndexSettings;
import org.elasticsearch.ingest.Processor;

/** The node that the plugin runs in. Of all that the engines hand to plugins, only a processor's parameters are alike in each. */
record Host(Processor.Parameters engine) {
    ClusterState state() {
        return engine.ingestService.getClusterService().state();
    }

    /** Null unless the index exists and is set up. */
    Coverage coverage(IndexMetadata index) {
        return index == null ? null : coverage(IndexSettings.FINAL_PIPELINE.get(index.getSettings()));
    }

    /** Null unless there is such a pipeline, and it is ours. */
    Coverage coverage(String pipeline) {
        return pipeline == null ? null : Coverage.of(engine.ingestService.getPipeline(pipeline));
    }

    /** Runs a task on one of the engine's threads. */
    void execute(Runnable task) {
        engine.genericExecutor.accept(task);
    }

    void schedule(Duration delay, Runnable task) {
        engine.scheduler.apply(delay.toMillis(), task);
    }

    /** Runs tasks on the spot, but with the headers of the present request, which say who is asking. */
    Executor callersContext() {
        var context = engine.threadContext.newRestorableContext(false);
        return task -> {
            try (var restored = context.get()) {
                task.run();
            }
        };
    }

    /** The same on one of the engine's threads, or on the spot if the node is stopping and has none. */
    Executor asCaller() {
        Executor caller = callersContext();
        return task -> {
            try {
                execute(() -> caller.execute(task));
            } catch (RejectedExecutionException nodeIsStopping) {
                caller.execute(task);
            }
        };
    }

    /** Makes the body of one of our threads run with the plugin's own permissions, under OpenSearch 2's Security Manager. */
    @SuppressWarnings("removal")
    static Runnable privileged(Runnable body) {
        return () -> java.security.AccessController.doPrivileged((PrivilegedAction<Void>) () -> {
            body.run();
            return null;
        });
    }
}
