package spellout;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.IndexOptions;
import org.apache.lucene.index.IndexableField;

/**
 * Makes the text fields of a mapped document searchable by the other forms of their terms. It goes by
 * _source and the mapping alone, so a replica and a replayed translog get the same terms. Values are known
 * by their digest, which also finds their copies in sub-fields, catch-all fields and nested documents.
 */
final class Expander {
    static final String MAPPER = "_spellout_expander";

    private Expander() {}

    /**
     * @param entries the source's `expansions`
     * @param documents the fields of each Lucene document, the root's first
     * @param isAggregated whether a field's terms serve facets and sorting, which must not change
     */
    static void expand(List<?> entries, List<List<IndexableField>> documents, Predicate<String> isAggregated) {
        Map<Object, Map<?, ?>> byDigest = new HashMap<>();
        for (Object each : entries) {
            if (each instanceof Map<?, ?> entry) {
                byDigest.putIfAbsent(entry.get("digest"), entry);
            }
        }
        Map<String, Optional<Expansion>> byValue = new HashMap<>();
        for (List<IndexableField> fields : entries.isEmpty() ? List.<List<IndexableField>>of() : documents) {
            fields.replaceAll(field -> {
                if (!isUsersText(field)) {
                    return field;
                }
                Optional<Expansion> found = byValue.computeIfAbsent(field.stringValue(), value -> fitting(byDigest, value));
                return found.isEmpty() || isAggregated.test(field.name()) ? field : new ExpandedField(field, found.get());
            });
        }
        Set<String> forms = new HashSet<>();
        byValue.values().stream().flatMap(Optional::stream).forEach(each -> each.places().forEach(place -> forms.addAll(place.forms())));
        if (entries.isEmpty() || !forms.isEmpty()) {
            documents.get(0).add(new ImpliedField(forms, byValue.keySet()));
        }
    }

    private static Optional<Expansion> fitting(Map<Object, Map<?, ?>> byDigest, String value) {
        Map<?, ?> entry = byDigest.get(Digest.of(Digest.cut(value, Digest.MAX_CODE_POINTS)));
        return Optional.ofNullable(entry == null ? null : Expansion.read(entry, value));
    }

    /** Other classes, such as the completion suggester's, make their tokens in their own way. */
    private static boolean isUsersText(IndexableField field) {
        return (field.getClass() == Field.class || field.getClass() == TextField.class)
            && field.fieldType().tokenized()
            && field.fieldType().indexOptions() != IndexOptions.NONE
            && field.stringValue() != null
            && !field.name().startsWith(Protocol.FIELD + ".");
    }
}
