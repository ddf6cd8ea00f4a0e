package spellout;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.elasticsearch.action.search.SearchRequest;
import org.elasticsearch.cluster.ClusterState;
import org.elasticsearch.cluster.metadata.IndexMetadata;
import org.elasticsearch.common.regex.Regex;
import org.elasticsearch.index.IndexSettings;

/** The indices that one search reaches. They are looked up only when a clause might change, which in most searches none does. */
final class Targets {
    /** "far:wiki", but neither date math nor "logs::data". */
    private static final Pattern REMOTE = Pattern.compile("[^<:]+:[^:].*");

    private final SearchRequest request;
    private final Host host;
    private final Services services;
    private List<Target> all;
    private List<Target> expanded;
    private boolean reachesOtherClusters;
    private Set<String> served;

    /** @param coverage null if it is not set up */
    record Target(IndexMetadata index, Coverage coverage) {
        String name() {
            return index.getIndex().getName();
        }

        boolean isExpanded() {
            return coverage != null && coverage.expands();
        }

        MappedFields mapping() {
            return MappedFields.of(index);
        }

        List<String> defaultFields() {
            return IndexSettings.DEFAULT_FIELD_SETTING.get(index.getSettings());
        }
    }

    Targets(SearchRequest request, Host host, Services services) {
        this.request = request;
        this.host = host;
        this.services = services;
    }

    static boolean isRemote(String expression) {
        return REMOTE.matcher(expression).matches();
    }

    /** Those of this cluster. */
    List<Target> all() {
        if (all == null) {
            String[] named = services.indices(request);
            String[] local = Arrays.stream(named).filter(name -> !isRemote(name)).toArray(String[]::new);
            reachesOtherClusters = local.length < named.length;
            ClusterState state = host.state();
            all = reachesOtherClusters && local.length == 0
                ? List.of()
                : Arrays.stream(services.resolver().concreteIndices(state, request.indicesOptions(), true, local))
                    .map(index -> Engine.index(state, index.getName()))
                    .map(index -> new Target(index, host.coverage(index)))
                    .toList();
        }
        return all;
    }

    /** Whether the search reaches no others than these, which are among its targets. */
    boolean areJust(List<Target> some) {
        return some.size() == all().size() && !reachesOtherClusters;
    }

    boolean areAllExpanded() {
        return areJust(expanded());
    }

    List<String> expandedNames() {
        return expanded().stream().map(Target::name).toList();
    }

    /** What a clause that names no field searches in the expanded indices. None, if they differ in that. */
    List<String> defaultFields() {
        List<List<String>> distinct = expanded().stream().map(Target::defaultFields).distinct().toList();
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
        Set<String> inAny = new TreeSet<>();
        Set<String> others = new HashSet<>();
        for (Target target : expanded()) {
            Set<String> own = target.mapping().textsFedBy(target.coverage.fields().textPaths());
            inAny.addAll(own);
            if (expanded().size() > 1) {
                target.mapping().names().stream().filter(name -> !own.contains(name)).forEach(others::add);
            }
        }
        inAny.removeAll(others);
        return inAny;
    }

    private List<Target> expanded() {
        if (expanded == null) {
            expanded = all().stream().filter(Target::isExpanded).toList();
        }
        return expanded;
    }
}
