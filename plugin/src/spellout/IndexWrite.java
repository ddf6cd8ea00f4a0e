package spellout;

import org.elasticsearch.action.index.IndexRequest;
import org.elasticsearch.common.bytes.BytesReference;
import org.elasticsearch.index.VersionType;
import org.elasticsearch.index.seqno.SequenceNumbers;
import org.elasticsearch.ingest.IngestService;

record IndexWrite(IndexRequest request) implements Write {
    @Override
    public Snapshot source() {
        BytesReference bytes = request.source();
        return () -> Source.of(BytesReference.toBytes(bytes), new Format(request.getContentType().xContent()));
    }

    @Override
    public void setSource(byte[] bytes) {
        request.source(bytes, request.getContentType());
    }

    @Override
    public String pipeline() {
        return request.getPipeline();
    }

    @Override
    public boolean isConditional() {
        return request.ifSeqNo() != SequenceNumbers.UNASSIGNED_SEQ_NO;
    }

    /** The engine's API lets no request have both. */
    boolean keepsVersion() {
        return isConditional() && request.versionType() == VersionType.EXTERNAL_GTE;
    }

    @Override
    public void keepVersion(long version) {
        request.versionType(VersionType.EXTERNAL_GTE).version(version);
        request.setPipeline(IngestService.NOOP_PIPELINE_NAME).setFinalPipeline(IngestService.NOOP_PIPELINE_NAME);
        request.isPipelineResolved(true);
    }
}
