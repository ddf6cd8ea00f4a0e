package spellout;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.elasticsearch.index.query.BoolQueryBuilder;
import org.elasticsearch.index.query.DisMaxQueryBuilder;
import org.elasticsearch.index.query.QueryBuilder;
import org.elasticsearch.index.query.TermsQueryBuilder;
import spellout.Targets.Target;

/**
 * Leaves our fields out of each clause that searches every field. Otherwise "performance" would find,
 * and delete by query, a page that only says KPI.
 *
 * @param applies to which of the targets
 * @param otherFields those that the request itself defines
 */
record Narrowing(Targets targets, Predicate<Target> applies, Set<String> otherFields, Queries queries) {
    private static final String OURS = Protocol.FIELD + ".";
    /** These match every document, but only while the clause names no field. */
    private static final Set<String> EVERYTHING = Set.of("*", "*:*");

    /** The same object, if no clause needs it. */
    QueryBuilder of(QueryBuilder query) {
        if (!TextClause.hasDefaultFields(query.getName())) {
            return queries.withChildren(query, this::of, this::of);
        }
        TextClause clause = TextClause.of(query.getName(), Queries.json(query));
        boolean namesItsFields = !clause.fields().isEmpty() && clause.fields().stream().noneMatch(Narrowing::isEveryField);
        if (namesItsFields || EVERYTHING.contains(clause.text().strip())) {
            return query;
        }
        Map<List<String>, List<Target>> byFields = new LinkedHashMap<>();
        for (Target target : targets.all()) {
            List<String> fields = clause.fields().isEmpty() ? target.defaultFields() : clause.fields();
            if (fields.stream().anyMatch(Narrowing::isEveryField) && applies.test(target)) {
                byFields.computeIfAbsent(fields, key -> new ArrayList<>()).add(target);
            }
        }
        if (byFields.isEmpty()) {
            return query;
        }
        List<Target> narrowed = byFields.values().stream().flatMap(List::stream).toList();
        if (byFields.size() == 1 && targets.areJust(narrowed)) {
            return narrow(clause, byFields.keySet().iterator().next(), narrowed);
        }
        // Each shard drops the branches that are not for its index.
        DisMaxQueryBuilder branches = new DisMaxQueryBuilder().add(new BoolQueryBuilder().must(query).mustNot(among(narrowed)));
        byFields.forEach((fields, group) -> branches.add(new BoolQueryBuilder().must(narrow(clause, fields, group)).filter(among(group))));
        return branches;
    }

    private QueryBuilder narrow(TextClause clause, List<String> named, List<Target> group) {
        List<String> names = new ArrayList<>(otherFields);
        group.forEach(target -> names.addAll(target.mapping().names()));
        // The engines' own * passes over names that begin with an underscore.
        List<String> patterns = names.stream()
            .filter(name -> !name.startsWith("_") && !name.startsWith(OURS))
            .map(Narrowing::pattern)
            .distinct()
            .sorted()
            .toList();
        List<String> fields = named.stream()
            .flatMap(field -> isEveryField(field) ? patterns.stream().map(pattern -> pattern + field.substring(1)) : List.of(field).stream())
            .toList();
        Object lenient = clause.options().getOrDefault("lenient", true);
        return queries.parse(clause.with("default_field", null).with("fields", fields).with("lenient", lenient).json());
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

    private static boolean isEveryField(String field) {
        return TextClause.withoutBoost(field).equals(TextClause.EVERY_FIELD);
    }

    private static QueryBuilder among(List<Target> group) {
        return new TermsQueryBuilder("_index", group.stream().map(Target::name).toList());
    }
}
