package spellout;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.lucene.document.Field;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.util.BytesRef;
import org.elasticsearch.common.bytes.BytesReference;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.index.IndexSettings;

/**
 * The last defence, on the shard itself: sees each document as it will be indexed, after any script or
 * merge. If our object was made from another text, it is indexed and stored as pending. That depends only
 * on the source and the set-up fields, so a replica and a replayed translog come to the same.
 *
 * <p>The translog keeps the source as it came, so a get shows the old object until the next refresh.
 */
final class StaleMeanings {
    /** Only our mapping has this field. */
    static final String SIGN = Protocol.FIELD + ".digest";

    private static final String STATUS = Protocol.FIELD + ".status";
    private static final List<String> SOURCES = List.of("_source", "_recovery_source");
    private static final String FIELD_NAMES = "_field_names";

    private StaleMeanings() {}

    /**
     * @param meta the mapping's, or null
     * @param indexed the fields of the root document
     */
    static void remove(Host host, Settings settings, Map<String, Object> meta, BytesReference bytes, List<IndexableField> indexed) {
        try {
            TextFields fields = fields(host, settings, meta);
            Source source = fields == null ? null : Source.of(BytesReference.toBytes(bytes));
            if (source == null || !source.hasOwn()) {
                return;
            }
            Map<String, Object> part = source.part(fields);
            Object carried = part.get(Protocol.FIELD);
            Document document = fields.read(part);
            boolean isAlone = source.names().stream().filter(OwnObject::isKey).count() == 1;
            boolean isTrue = isAlone && (OwnObject.isPending(carried) || OwnObject.describes(carried, document));
            if (!isTrue && !OwnObject.isForeign(carried)) {
                replace(document.isEmpty() ? null : OwnObject.pending(), indexed);
            }
        } catch (IOException | RuntimeException failure) {
            FaultLog.notStored(failure);
        }
    }

    /** An application may replace `_meta`, and a node that is starting may not have its pipelines yet. */
    private static TextFields fields(Host host, Settings settings, Map<String, Object> meta) {
        Coverage coverage = host.coverage(IndexSettings.FINAL_PIPELINE.get(settings));
        if (coverage != null) {
            return coverage.fields();
        }
        boolean isWanted = meta != null && meta.get(Protocol.FIELD) instanceof Map<?, ?> record && Boolean.TRUE.equals(record.get("plugin"));
        return isWanted ? TextFields.inRecord(meta.get(Protocol.FIELD)) : null;
    }

    private static void replace(Object pending, List<IndexableField> indexed) throws IOException {
        // Lucene refuses a document that has a field's terms without its doc values, so all of the status stays or none.
        List<IndexableField> status = indexed.stream().filter(field -> field.name().equals(STATUS)).toList();
        boolean marks = pending != null && status.stream().allMatch(StaleMeanings::holdsStatus);
        indexed.removeIf(field -> {
            String name = field.name().equals(FIELD_NAMES) && field.stringValue() != null ? field.stringValue() : field.name();
            return OwnObject.isKey(name) && !(marks && name.startsWith(STATUS));
        });
        for (IndexableField field : indexed) {
            if (field.name().equals(STATUS)) {
                ((Field) field).setBytesValue(new BytesRef(OwnObject.PENDING));
            } else if (SOURCES.contains(field.name()) && field instanceof Field stored && stored.binaryValue() != null) {
                stored.setBytesValue(Source.of(BytesRef.deepCopyOf(stored.binaryValue()).bytes).withOwn(OwnObject.asMembers(pending)));
            }
        }
    }

    private static boolean holdsStatus(IndexableField field) {
        return field instanceof Field && field.binaryValue() != null && OwnObject.isStatus(field.binaryValue().utf8ToString());
    }
}
