package spellout;

/** One of the engine's update requests in a bulk. No pipeline sees what it makes of a stored document. */
interface Update {
    /** What is merged into the stored document. Null if a script changes it. */
    Write fragment();

    /** What is stored if there is no document yet, or null. With `doc_as_upsert` it is the fragment. */
    Write upsert();

    /** Gives a `doc_as_upsert` a fragment of its own, and leaves its upsert as it is. */
    void separateFragment(byte[] bytes);
}
