package spellout;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.elasticsearch.cluster.metadata.IndexMetadata;

/** The fields of one mapping, by their full names. */
final class MappedFields {
    private static final Set<String> TEXT_TYPES = Set.of("text", "match_only_text", "search_as_you_type");
    private static final Map<Object, MappedFields> KNOWN = Collections.synchronizedMap(new WeakHashMap<>());

    private final Map<String, Map<String, Object>> fields = new HashMap<>();

    private MappedFields(Map<String, Object> mapping) {
        add("", mapping.get("properties"));
        add("", mapping.get("runtime"));
        add("", mapping.get("derived"));
    }

    static MappedFields of(IndexMetadata index) {
        var mapping = index.mapping();
        return mapping == null ? new MappedFields(Map.of()) : KNOWN.computeIfAbsent(mapping.source(), key -> new MappedFields(mapping.sourceAsMap()));
    }

    Set<String> names() {
        return fields.keySet();
    }

    /** Also true without the plugin's pipeline, and after a teardown: no engine can unmap a field. */
    boolean hasOurs() {
        return fields.containsKey(Protocol.FIELD + ".pairs") && fields.containsKey(Protocol.FIELD + ".meanings");
    }

    /** The text fields that index what is at these paths: they, their `copy_to` targets, and the sub-fields of both. */
    Set<String> textsFedBy(List<String> paths) {
        List<String> fed = new ArrayList<>(paths);
        for (String path : paths) {
            if (options(path).get("copy_to") instanceof List<?> copies) {
                copies.forEach(copy -> fed.add(copy.toString()));
            }
        }
        Set<String> texts = new HashSet<>(fed);
        fed.forEach(name -> Queries.object(options(name).get("fields")).keySet().forEach(sub -> texts.add(name + "." + sub)));
        texts.removeIf(name -> !TEXT_TYPES.contains(String.valueOf(options(name).get("type"))));
        return texts;
    }

    private Map<String, Object> options(String name) {
        return fields.getOrDefault(name, Map.of());
    }

    private void add(String prefix, Object members) {
        Queries.object(members).forEach((name, member) -> {
            Map<String, Object> options = Queries.object(member);
            if (!options.containsKey("properties")) {
                fields.put(prefix + name, options);
            }
            add(prefix + name + ".", options.get("properties"));
            add(prefix + name + ".", options.get("fields"));
        });
    }
}
