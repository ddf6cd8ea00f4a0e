package spellout;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** The shard that a bulk has just updated, reached with the rights of whoever sent that bulk. */
interface Shard {
    /** @param index the name that the writer used, which may be the only one that it has rights on */
    record Address(String index, String id, String routing) {}

    record Revision(String id, long seqNo, long primaryTerm, long version) {}

    record Rewrite(Address address, Revision of, byte[] bytes, Format format) {}

    sealed interface Reply {}

    record Found(Revision revision, byte[] bytes, Format format) implements Reply {}

    record Written(Revision revision) implements Reply {}

    record Failed(int status, Throwable cause) implements Reply {}

    /** As it is now. Null once the index is torn down, or deleted, when a further request would create it again. */
    Coverage coverage();

    /**
     * By updates that change nothing. Unlike a get, they need no right that the writer has not just
     * used, and give the whole source, with the vectors that a get leaves out.
     */
    CompletableFuture<List<Reply>> read(List<Address> addresses);

    /** At the same version, unless they have changed since. */
    CompletableFuture<List<Reply>> rewrite(List<Rewrite> rewrites);

    /** Merges each object into ours, whatever the document has become. Like any update, it raises the version. */
    CompletableFuture<Void> merge(Map<Address, Map<String, Object>> objects);
}
