package spellout;

import java.time.Duration;
import java.util.concurrent.Executor;

/** What the core borrows from the engine that it runs in. */
interface Host {
    Format json();

    /** Runs a task on one of the engine's threads. */
    void execute(Runnable task);

    void schedule(Duration delay, Runnable task);

    /** Runs tasks on the spot, but with the headers of the present request, which say who is writing. */
    Executor callersContext();

    /** Makes the body of one of our threads run with the plugin's own permissions. */
    default Runnable privileged(Runnable body) {
        return body;
    }
}
