package spellout;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Supplier;
import org.apache.lucene.document.Field;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.util.BytesRef;
import org.elasticsearch.common.bytes.BytesReference;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.index.IndexSettings;
import org.elasticsearch.index.mapper.KeywordFieldMapper.KeywordFieldType;
import org.elasticsearch.index.mapper.MetadataFieldMapper;

/**
 * The last defence, on the shard itself: sees each document as it will be indexed, after any script or
 * merge. If our object was made from another text, it is indexed and stored as pending. That depends only
 * on the source and the set-up fields, so a replica and a replayed translog come to the same.
 *
 * <p>No mapping names this hook, so indices open without it. The translog keeps the source as it came,
 * so a get shows the old object until the next refresh.
 */
abstract class StaleMeanings extends MetadataFieldMapper {
    /** Only our mapping has this field. */
    static final String SIGN = Protocol.FIELD + ".digest";

    private static final String NAME = "_spellout";
    private static final String STATUS = Protocol.FIELD + ".status";
    private static final List<String> SOURCES = List.of("_source", "_recovery_source");
    private static final String FIELD_NAMES = "_field_names";
    /** By the identity of their bytes, which a primary on the node that annotated them gets as they are. */
    private static final Map<byte[], TextFields> CHECKED = Collections.synchronizedMap(new WeakHashMap<>());

    private final Supplier<Host> host;

    StaleMeanings(Supplier<Host> host) {
        super(new KeywordFieldType(NAME, false, false, Map.of()));
        this.host = host;
    }

    /** The engine asks for these before it gives the plugin a host. */
    static Map<String, TypeParser> parsers(Supplier<Host> host) {
        return Map.of(NAME, new FixedTypeParser(context -> new MappingHook(host)));
    }

    /** Spares this node a second parse of a source that it has just given this object. */
    static void checkAhead(BytesReference source, TextFields fields, Object object, Document document) {
        if (isTrue(object, document)) {
            CHECKED.put(BytesReference.toBytes(source), fields);
        }
    }

    @Override
    protected String contentType() {
        return NAME;
    }

    /**
     * @param meta the mapping's, or null
     * @param indexed the fields of the root document
     */
    void remove(Settings settings, Map<String, Object> meta, BytesReference stored, List<IndexableField> indexed) {
        try {
            TextFields fields = fields(settings, meta);
            byte[] bytes = BytesReference.toBytes(stored);
            Source source = fields == null || CHECKED.remove(bytes) == fields ? null : Source.of(bytes);
            if (source == null || !source.hasOwn()) {
                return;
            }
            Map<String, Object> part = source.part(fields);
            Object carried = part.get(Protocol.FIELD);
            Document document = fields.read(part);
            boolean isAlone = source.names().stream().filter(OwnObject::isKey).count() == 1;
            if (!(isAlone && isTrue(carried, document)) && !OwnObject.isForeign(carried)) {
                replace(document.isEmpty() ? null : OwnObject.pending(), indexed);
            }
        } catch (RuntimeException failure) {
            FaultLog.notStored(failure);
        }
    }

    private static boolean isTrue(Object object, Document document) {
        return OwnObject.isPending(object) ? !document.isEmpty() : OwnObject.describes(object, document);
    }

    /** An application may replace `_meta`, and a node that is starting may not have its pipelines yet. */
    private TextFields fields(Settings settings, Map<String, Object> meta) {
        Coverage coverage = host.get().coverage(IndexSettings.FINAL_PIPELINE.get(settings));
        if (coverage != null) {
            return coverage.fields();
        }
        boolean isWanted = meta != null && meta.get(Protocol.FIELD) instanceof Map<?, ?> record && Boolean.TRUE.equals(record.get("plugin"));
        return isWanted ? TextFields.inRecord(meta.get(Protocol.FIELD)) : null;
    }

    private static void replace(Object pending, List<IndexableField> indexed) {
        // Lucene refuses a document that has a field's terms without its doc values, so all of the status stays or none.
        List<IndexableField> status = indexed.stream().filter(field -> field.name().equals(STATUS)).toList();
        boolean marks = pending != null && status.stream().allMatch(StaleMeanings::holdsStatus);
        indexed.removeIf(field -> {
            String name = field.name().equals(FIELD_NAMES) && field.stringValue() != null ? field.stringValue() : field.name();
            return OwnObject.isKey(name) && !(marks && name.startsWith(STATUS));
        });
        // Older engines let no indexed field change its bytes.
        indexed.replaceAll(field -> field.name().equals(STATUS) ? new Field(STATUS, new BytesRef(OwnObject.PENDING), field.fieldType()) : field);
        for (IndexableField field : indexed) {
            if (SOURCES.contains(field.name()) && field instanceof Field stored && stored.binaryValue() != null) {
                stored.setBytesValue(Source.of(BytesRef.deepCopyOf(stored.binaryValue()).bytes).withOwn(OwnObject.asMembers(pending)));
            }
        }
    }

    private static boolean holdsStatus(IndexableField field) {
        return field.binaryValue() != null && OwnObject.isStatus(field.binaryValue().utf8ToString());
    }
}
