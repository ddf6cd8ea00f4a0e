package spellout;

import static spellout.Format.at;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import org.elasticsearch.cluster.metadata.IndexMetadata;

/** An index's mapping, parsed once, with its fields by their full names. */
final class Mappings {
    private static final String OURS = Protocol.FIELD + ".";
    private static final Set<String> TEXT_TYPES = Set.of("text", "match_only_text", "search_as_you_type");
    private static final Map<Object, Mappings> KNOWN = Collections.synchronizedMap(new WeakHashMap<>());

    private final Map<String, Map<String, Object>> fields = new HashMap<>();
    /** Shared, so never to be changed. */
    final Map<String, Object> json;
    final Set<String> allButOurs;

    private Mappings(Map<String, Object> mapping) {
        json = mapping;
        add("", mapping.get("properties"));
        add("", mapping.get("runtime"));
        add("", mapping.get("derived"));
        allButOurs = patternsFor(fields.keySet());
    }

    /** Empty for null. */
    static Mappings of(IndexMetadata index) {
        var mapping = index == null ? null : index.mapping();
        return mapping == null ? new Mappings(Map.of()) : KNOWN.computeIfAbsent(mapping.source(), key -> new Mappings(mapping.sourceAsMap()));
    }

    /** Patterns that match what * does among these names, which is none that begins with an underscore, and none of ours. */
    static Set<String> patternsFor(Collection<String> names) {
        return names.stream().filter(name -> !name.startsWith("_") && !name.startsWith(OURS)).map(Mappings::pattern).collect(Collectors.toSet());
    }

    /** Setup's; empty if there is none. */
    Map<String, Object> record() {
        return at(json, "_meta", Protocol.FIELD);
    }

    /** Whether the engine calls a model for each write, which may be billed. Such an index gets no write of ours. */
    boolean runsInference() {
        return fields.values().stream().anyMatch(options -> String.valueOf(options.get("type")).startsWith("semantic"));
    }

    boolean has(String name) {
        return fields.containsKey(name);
    }

    /** Also true without the plugin's pipeline, and after a teardown: no engine can unmap a field. */
    boolean hasOurs() {
        return has(OURS + "pairs") && has(OURS + "meanings");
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
        fed.forEach(name -> at(options(name), "fields").keySet().forEach(sub -> texts.add(name + "." + sub)));
        texts.removeIf(name -> !TEXT_TYPES.contains(String.valueOf(options(name).get("type"))));
        return texts;
    }

    /**
     * The shortest that matches the field and none of ours: "t*" for "title", "sk*" for "sku". Unlike a list of
     * names, these stay few, and pass over fields that cannot be searched, as * does. No two of them overlap.
     */
    private static String pattern(String name) {
        int end = 0;
        while (OURS.startsWith(name.substring(0, end))) {
            if (end == name.length()) {
                return name;
            }
            end = name.offsetByCodePoints(end, 1);
        }
        return name.substring(0, end) + "*";
    }

    private Map<String, Object> options(String name) {
        return fields.getOrDefault(name, Map.of());
    }

    private void add(String prefix, Object members) {
        at(members).forEach((name, member) -> {
            Map<String, Object> options = at(member);
            if (!options.containsKey("properties")) {
                fields.put(prefix + name, options);
            }
            add(prefix + name + ".", options.get("properties"));
            add(prefix + name + ".", options.get("fields"));
        });
    }
}
