package spellout;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.elasticsearch.index.query.BoolQueryBuilder;
import org.elasticsearch.index.query.DisMaxQueryBuilder;
import org.elasticsearch.index.query.QueryBuilder;
import org.elasticsearch.index.query.TermsQueryBuilder;
import spellout.SearchedIndices.Searched;

/**
 * Leaves our fields out of each clause that searches every field. Otherwise "performance" would find,
 * and delete by query, a page that only says KPI.
 *
 * @param applies to which of the indices
 * @param otherFields those that the request itself defines
 */
record Narrowing(SearchedIndices indices, Predicate<Searched> applies, Set<String> otherFields, Services services) {
    /** These match every document, but only while the clause names no field. */
    private static final Set<String> EVERYTHING = Set.of("*", "*:*");

    /** The same object, if no clause needs it. */
    QueryBuilder of(QueryBuilder query) {
        if (!TextClause.takesManyFields(query.getName())) {
            return new Queries(services, this::of, this::of).changeIn(query);
        }
        TextClause clause = TextClause.of(query.getName(), Format.json(query));
        boolean namesItsFields = !clause.fields().isEmpty() && clause.fields().stream().noneMatch(Narrowing::isEveryField);
        if (namesItsFields || EVERYTHING.contains(clause.text().strip())) {
            return query;
        }
        Map<List<String>, List<Searched>> byFields = new LinkedHashMap<>();
        for (Searched each : indices.all()) {
            List<String> fields = clause.fields().isEmpty() ? each.defaultFields() : clause.fields();
            if (fields.stream().anyMatch(Narrowing::isEveryField) && applies.test(each)) {
                byFields.computeIfAbsent(fields, key -> new ArrayList<>()).add(each);
            }
        }
        if (byFields.isEmpty()) {
            return query;
        }
        List<Searched> narrowed = byFields.values().stream().flatMap(List::stream).toList();
        if (byFields.size() == 1 && indices.areJust(narrowed)) {
            return narrow(clause, byFields.keySet().iterator().next(), narrowed);
        }
        // Each shard drops the branches that are not for its index.
        DisMaxQueryBuilder branches = new DisMaxQueryBuilder().add(new BoolQueryBuilder().must(query).mustNot(among(narrowed)));
        byFields.forEach((fields, group) -> branches.add(new BoolQueryBuilder().must(narrow(clause, fields, group)).filter(among(group))));
        return branches;
    }

    private QueryBuilder narrow(TextClause clause, List<String> named, List<Searched> group) {
        Set<String> patterns = new TreeSet<>(Mappings.patternsFor(otherFields));
        group.forEach(each -> patterns.addAll(each.mapping().allButOurs));
        if (patterns.isEmpty()) {
            // An empty list would stand for every field. Our object itself matches nothing.
            patterns.add(Protocol.FIELD);
        }
        List<String> fields = named.stream()
            .flatMap(field -> isEveryField(field) ? patterns.stream().map(pattern -> pattern + field.substring(1)) : Stream.of(field))
            .toList();
        Object lenient = TextClause.hasDefaultFields(clause.kind()) ? clause.options().getOrDefault("lenient", true) : null;
        return services.parse(clause.withoutStarAsField().with("default_field", null).with("fields", fields).with("lenient", lenient).json());
    }

    private static boolean isEveryField(String field) {
        return TextClause.withoutBoost(field).equals(TextClause.EVERY_FIELD);
    }

    private static QueryBuilder among(List<Searched> group) {
        return new TermsQueryBuilder("_index", group.stream().map(Searched::name).toList());
    }
}
