package spellout;

import java.io.IOException;

/** One of the engine's index requests. Two are equal if they are the same request. */
interface Write {
    /** The source as it is now, whatever becomes of the request. Nothing is copied until it is opened. */
    Snapshot source();

    void setSource(byte[] bytes);

    /** The pipeline that the writer names, or null. */
    String pipeline();

    /** Whether it has `if_seq_no` and `if_primary_term`. */
    boolean isConditional();

    /** Makes it run no pipeline, and store the document at this version and not the next. */
    void keepVersion(long version);

    interface Snapshot {
        Source open() throws IOException;
    }
}
