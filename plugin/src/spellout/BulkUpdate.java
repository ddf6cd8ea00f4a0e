package spellout;

import org.elasticsearch.action.index.IndexRequest;
import org.elasticsearch.action.update.UpdateRequest;

record BulkUpdate(UpdateRequest request) implements Update {
    @Override
    public Write fragment() {
        return request.doc() == null ? null : new IndexWrite(request.doc());
    }

    @Override
    public Write upsert() {
        return request.docAsUpsert() ? fragment() : request.upsertRequest() == null ? null : new IndexWrite(request.upsertRequest());
    }

    @Override
    public void separateFragment(byte[] bytes) {
        IndexRequest upsert = request.doc();
        request.docAsUpsert(false).upsert(upsert).doc(new IndexRequest(request.index()).source(bytes, upsert.getContentType()));
    }
}
