package spellout;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.elasticsearch.action.DocWriteResponse;
import org.elasticsearch.action.index.IndexRequest;
import org.elasticsearch.index.VersionType;
import org.elasticsearch.index.seqno.SequenceNumbers;
import org.elasticsearch.ingest.IngestService;
import spellout.StoredDocuments.Address;
import spellout.StoredDocuments.Reply;

/**
 * A rewrite that leaves `_version` as it is, so that an application that sets versions itself still
 * finds its next one free. The engines can do that safely, with `if_seq_no` and `external_gte` at once,
 * but their API refuses the pair. So it is asked for by a pipeline's name, which a node without the
 * plugin refuses in turn. As it passes the user's pipelines by, it may change nothing but our object.
 */
final class KeepVersion {
    private static final String PREFIX = "spellout@keep-version:";
    private static final Pattern NAME = Pattern.compile(PREFIX + "(\\d{1,19})");
    /**
     * Added to the primary term in a rewrite's condition until it is granted. Not every engine can abort one item
     * of a bulk, but each refuses a condition that no document meets. It also tells such a rewrite from a write
     * to which a user's pipeline has given the same pair.
     */
    private static final long WITHHELD = 1L << 62;

    private final Map<Address, List<IndexRequest>> claims = new LinkedHashMap<>();

    static String pipeline(long version) {
        return PREFIX + version;
    }

    /**
     * Before the pipelines. The write will end in a conflict unless {@link #grant} finds it harmless.
     * False if it does not ask properly; it then keeps the name, and fails by it.
     */
    static boolean prepare(IndexRequest write) {
        if (write.getPipeline() == null || !isConditional(write) || write.ifPrimaryTerm() >= WITHHELD) {
            return false;
        }
        Matcher name = NAME.matcher(write.getPipeline());
        long version = name.matches() ? Long.parseUnsignedLong(name.group(1)) : -1;
        if (version >= 0) {
            write.versionType(VersionType.EXTERNAL_GTE).version(version).setIfPrimaryTerm(write.ifPrimaryTerm() + WITHHELD);
            write.setPipeline(IngestService.NOOP_PIPELINE_NAME).setFinalPipeline(IngestService.NOOP_PIPELINE_NAME);
            write.isPipelineResolved(true);
        }
        return version >= 0;
    }

    static boolean isConditional(IndexRequest write) {
        return write.ifSeqNo() != SequenceNumbers.UNASSIGNED_SEQ_NO;
    }

    /** At the shard. False if the write is no such rewrite. */
    boolean claim(IndexRequest write) {
        boolean isRewrite = write.ifPrimaryTerm() >= WITHHELD && write.versionType() == VersionType.EXTERNAL_GTE;
        if (isRewrite) {
            claims.computeIfAbsent(Address.of(write), address -> new ArrayList<>()).add(write);
        }
        return isRewrite;
    }

    boolean isEmpty() {
        return claims.isEmpty();
    }

    /** What is compared here is what gets replaced, since each write is conditional on that very revision. */
    CompletableFuture<Void> grant(StoredDocuments documents) {
        // By the mapping, since `teardown` detaches the pipeline before it rewrites.
        if (claims.isEmpty() || !Mappings.of(documents.metadata()).has(StaleMeanings.SIGN)) {
            return completedFuture(null);
        }
        return documents.read(List.copyOf(claims.keySet()), List.of(), found -> {
            found.forEach((address, stored) -> claims.get(address).stream()
                .filter(write -> isHarmless(write, stored, documents.index()))
                .forEach(write -> write.setIfPrimaryTerm(stored.response().getPrimaryTerm())));
            return completedFuture(null);
        });
    }

    private static boolean isHarmless(IndexRequest write, Reply stored, String index) {
        DocWriteResponse read = stored.response();
        if (read == null || !read.getIndex().equals(index) || read.getSeqNo() != write.ifSeqNo()
            || read.getPrimaryTerm() != write.ifPrimaryTerm() - WITHHELD || read.getVersion() != write.version()) {
            return false;
        }
        try {
            Source before = stored.source();
            Source after = Source.of(write);
            return !OwnObject.isForeign(before.carried())
                && !OwnObject.isForeign(after.carried())
                && before.hasSameContentAs(after);
        } catch (RuntimeException malformed) {
            return false;
        }
    }
}
