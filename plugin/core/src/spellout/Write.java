package spellout;

/** One of the engine's index requests. */
interface Write {
    /** The pipeline that the writer names, or null. */
    String pipeline();

    /** Whether it has `if_seq_no` and `if_primary_term`. */
    boolean isConditional();

    /** Makes it run no pipeline, and store the document at this version and not the next. */
    void keepVersion(long version);
}
