package spellout;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.elasticsearch.action.search.SearchRequest;
import org.elasticsearch.cluster.ClusterState;
import org.elasticsearch.cluster.metadata.IndexMetadata;
import org.elasticsearch.common.regex.Regex;
import org.elasticsearch.index.IndexSettings;

/** The indices that one search reaches. They are looked up only when a clause might change, which in most searches none does. */
final class SearchedIndices {
    /** "far:wiki", but neither date math nor "logs::data". */
    private static final Pattern REMOTE = Pattern.compile("[^<:]+:[^:].*");

    private final SearchRequest request;
    private final Host host;
    private final Services services;
    private List<Searched> all;
    private List<Searched> expanded;
    private boolean reachesOtherClusters;
    private Set<String> served;

    /** @param coverage null if it is not set up */
    record Searched(IndexMetadata index, Coverage coverage) {
        String name() {
            return index.getIndex().getName();
        }

        boolean isExpanded() {
            return coverage != null && coverage.expands();
        }

        Mappings mapping() {
            return Mappings.of(index);
        }

        List<String> defaultFields() {
            return IndexSettings.DEFAULT_FIELD_SETTING.get(index.getSettings());
        }
    }

    SearchedIndices(SearchRequest request, Host host, Services services) {
        this.request = request;
        this.host = host;
        this.services = services;
    }

    static boolean isRemote(String expression) {
        return REMOTE.matcher(expression).matches();
    }

    /** Those of this cluster. */
    List<Searched> all() {
        if (all == null) {
            String[] named = services.indices(request);
            String[] local = Arrays.stream(named).filter(name -> !isRemote(name)).toArray(String[]::new);
            reachesOtherClusters = local.length < named.length;
            ClusterState state = host.state();
            all = reachesOtherClusters && local.length == 0
                ? List.of()
                : Arrays.stream(services.resolver().concreteIndices(state, request.indicesOptions(), true, local))
                    .map(index -> Engine.index(state, index.getName()))
                    .map(index -> new Searched(index, host.coverage(index)))
                    .toList();
        }
        return all;
    }

    /** Whether the search reaches no others than these, which are among its own. */
    boolean areJust(List<Searched> some) {
        return some.size() == all().size() && !reachesOtherClusters;
    }

    boolean areAllExpanded() {
        return areJust(expanded());
    }

    List<String> expandedNames() {
        return expanded().stream().map(Searched::name).toList();
    }

    /** What a clause that names no field searches in the expanded indices. None, if they differ in that. */
    List<String> defaultFields() {
        List<List<String>> distinct = expanded().stream().map(Searched::defaultFields).distinct().toList();
        return distinct.size() == 1 ? distinct.get(0) : List.of();
    }

    /** The fields whose clauses may be widened, as far as these names or patterns reach them. */
    List<String> servedAmong(List<String> fields) {
        if (served == null) {
            served = served();
        }
        String[] patterns = fields.stream().map(TextClause::withoutBoost).toArray(String[]::new);
        return served.stream().filter(field -> Regex.simpleMatch(patterns, field)).toList();
    }

    /** A field that one index has set up may hold the readers' groups in another, and is then served in neither. */
    private Set<String> served() {
        // Rolled-over indices are many, and share a mapping.
        record Layout(Mappings mapping, List<String> paths) {}
        Map<Layout, Set<String>> byLayout = new HashMap<>();
        for (Searched each : expanded()) {
            byLayout.computeIfAbsent(new Layout(each.mapping(), each.coverage.fields().textPaths()), key -> key.mapping.textsFedBy(key.paths));
        }
        Set<String> inAny = new TreeSet<>();
        byLayout.values().forEach(inAny::addAll);
        byLayout.forEach((layout, own) -> inAny.removeIf(field -> layout.mapping.has(field) && !own.contains(field)));
        return inAny;
    }

    private List<Searched> expanded() {
        if (expanded == null) {
            expanded = all().stream().filter(Searched::isExpanded).toList();
        }
        return expanded;
    }
}
