package spellout;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import org.elasticsearch.index.query.BoolQueryBuilder;
import org.elasticsearch.index.query.DisMaxQueryBuilder;
import org.elasticsearch.index.query.MatchNoneQueryBuilder;
import org.elasticsearch.index.query.NestedQueryBuilder;
import org.elasticsearch.index.query.QueryBuilder;
import spellout.SearchTable.Span;
import spellout.SearchTable.Swap;

/**
 * Gives each text clause of one query the other forms of its acronyms and meanings, as alternatives.
 * A test holds it equal to spellout/rewriting, which gives the reasons for their shape.
 */
final class Widening {
    /** As a clause's name, or one of a request's statistics groups. */
    static final String OPT_OUT = "spellout-off";

    private static final int MAX_ALTERNATIVES = 12;
    /** The engines allow 1,024 terms at the least. */
    private static final int MAX_TERMS_IN_CLAUSE = 500;
    private static final int MAX_TERMS_IN_QUERY = 900;

    private final SearchTable table;
    private final SearchedIndices indices;
    private final Services services;
    private final SortedSet<String> collectedPairs = new TreeSet<>();
    private int terms;

    /** What becomes of a swap that holds only in documents with a pair. Inside `nested`, no filter can see the pairs. */
    private enum Pairs { FILTER, COLLECT, WITHOUT }

    private record Choice(Span span, Swap swap) {}

    private Widening(SearchTable table, SearchedIndices indices, Services services) {
        this.table = table;
        this.indices = indices;
        this.services = services;
    }

    /** The same object, if there is nothing to add or no room for it. */
    static QueryBuilder of(QueryBuilder query, SearchTable table, SearchedIndices indices, Services services) {
        Widening widening = new Widening(table, indices, services);
        QueryBuilder widened = widening.walk(query, Pairs.FILTER);
        return widening.terms > MAX_TERMS_IN_QUERY ? query : widened;
    }

    private QueryBuilder walk(QueryBuilder query, Pairs pairs) {
        if (OPT_OUT.equals(query.queryName()) || isSealed(query) || terms > MAX_TERMS_IN_QUERY) {
            return query;
        }
        if (TextClause.isKind(query.getName())) {
            Map<String, Object> widened = widen(TextClause.of(query.getName(), Format.json(query)), pairs);
            return widened == null ? query : services.parse(widened);
        }
        if (query instanceof NestedQueryBuilder nested && pairs == Pairs.FILTER) {
            return outermost(nested);
        }
        if (query instanceof NestedQueryBuilder nested && pairs == Pairs.WITHOUT) {
            // A second copy of the inner hits would be refused, and one of the name would replace the first.
            return new NestedQueryBuilder(nested.path(), walk(nested.query(), pairs), nested.scoreMode())
                .ignoreUnmapped(nested.ignoreUnmapped())
                .boost(nested.boost());
        }
        return new Queries(services, inner -> walk(inner, pairs), inner -> inner).changeIn(query);
    }

    /** A document that matches only by a swap that needs a pair must have one, which is asked outside. */
    private QueryBuilder outermost(NestedQueryBuilder nested) {
        collectedPairs.clear();
        QueryBuilder widened = walk(nested, Pairs.COLLECT);
        if (collectedPairs.isEmpty()) {
            return widened;
        }
        QueryBuilder guard = new BoolQueryBuilder().should(walk(nested, Pairs.WITHOUT)).should(services.parse(has(collectedPairs)));
        return new DisMaxQueryBuilder().add(new BoolQueryBuilder().must(widened).filter(guard)).add(new MatchNoneQueryBuilder());
    }

    /** What is widened already ends so, here and in Python. */
    private static boolean isSealed(QueryBuilder query) {
        List<QueryBuilder> inner = query instanceof DisMaxQueryBuilder best ? best.innerQueries() : List.of();
        return !inner.isEmpty() && inner.get(inner.size() - 1) instanceof MatchNoneQueryBuilder;
    }

    /** Null to leave the clause alone. */
    private Map<String, Object> widen(TextClause named, Pairs pairs) {
        TextClause clause = named.with("_name", null);
        List<List<Choice>> candidates = choices(clause.spans(table), pairs);
        if (candidates.isEmpty()) {
            return null;
        }
        List<String> fields = clause.fields().isEmpty() ? indices.defaultFields() : clause.fields();
        List<String> served = indices.servedAmong(fields);
        int width = Math.max(fields.size(), served.size()) * clause.termsPerWord();
        int ownTerms = width * SearchTable.countWords(clause.text());
        int total = ownTerms;
        List<Object> alternatives = new ArrayList<>();
        for (List<Choice> choices : served.isEmpty() ? List.<List<Choice>>of() : candidates) {
            int cost = ownTerms + 2 * width * choices.stream().mapToInt(each -> SearchTable.countWords(each.swap.text())).sum();
            if (total + cost > MAX_TERMS_IN_CLAUSE) {
                break;
            }
            total += cost;
            alternatives.add(alternative(clause, choices, served, pairs));
            choices.forEach(choice -> collectedPairs.addAll(choice.swap.pairs()));
        }
        if (alternatives.isEmpty()) {
            return null;
        }
        terms += total;
        alternatives.add(0, clause.json());
        alternatives.add(Map.of("match_none", Map.of()));
        Object name = named.options().get("_name");
        return Map.of("dis_max", name == null ? Map.of("queries", alternatives) : Map.of("queries", alternatives, "_name", name));
    }

    /** Each span with its best swap, then all of those at once, then each span with its second, and so on. */
    private static List<List<Choice>> choices(List<Span> spans, Pairs pairs) {
        List<List<Choice>> bySpan = spans.stream()
            .map(span -> span.swaps().stream()
                .filter(swap -> pairs != Pairs.WITHOUT || swap.pairs().isEmpty())
                .map(swap -> new Choice(span, swap))
                .toList())
            .filter(ranked -> !ranked.isEmpty())
            .toList();
        List<List<Choice>> all = new ArrayList<>();
        List<Choice> together = new ArrayList<>();
        for (List<Choice> ranked : bySpan) {
            Choice best = ranked.get(0);
            all.add(List.of(best));
            if (together.isEmpty() || best.span.start() >= together.get(together.size() - 1).span.end()) {
                together.add(best);
            }
        }
        if (together.size() > 1) {
            all.add(together);
        }
        for (int rank = 1; rank < MAX_ALTERNATIVES; rank++) {
            for (List<Choice> ranked : bySpan) {
                if (rank < ranked.size()) {
                    all.add(List.of(ranked.get(rank)));
                }
            }
        }
        return all.subList(0, Math.min(all.size(), MAX_ALTERNATIVES));
    }

    private Map<String, Object> alternative(TextClause clause, List<Choice> choices, List<String> served, Pairs pairs) {
        StringBuilder text = new StringBuilder();
        List<Object> filters = new ArrayList<>();
        double boost = 1;
        int copied = 0;
        for (Choice choice : choices) {
            Swap swap = choice.swap;
            text.append(clause.text(), copied, choice.span.start()).append(clause.written(swap.text(), choice.span.start()));
            copied = choice.span.end();
            boost *= swap.boost();
            filters.add(phrase(clause, swap.text(), served, swap.pairs().isEmpty() ? "none" : "all"));
            if (!swap.pairs().isEmpty() && pairs == Pairs.FILTER) {
                filters.add(has(swap.pairs()));
            }
        }
        if (!indices.areAllExpanded()) {
            filters.add(Map.of("terms", Map.of("_index", indices.expandedNames())));
        }
        TextClause swapped = clause.with("query", text + clause.text().substring(copied));
        if (TextClause.hasDefaultFields(clause.kind())) {
            swapped = swapped.with("lenient", true);
        }
        Map<String, Object> alternative = Map.of("bool", Map.of("must", List.of(swapped.json()), "filter", filters, "boost", boost));
        Choice only = choices.get(0);
        if (choices.size() > 1 || only.swap.besideTyped() == 1) {
            return alternative;
        }
        String typed = clause.text().substring(only.span.start(), only.span.end()).replaceFirst("\\*$", "");
        return Map.of("boosting", Map.of(
            "positive", alternative, "negative", phrase(clause, typed, served, "none"), "negative_boost", only.swap.besideTyped()));
    }

    private static Map<String, Object> phrase(TextClause clause, String text, List<String> fields, String ifNoTerms) {
        Map<String, Object> options = Map.of("query", text, "type", "phrase", "fields", fields, "lenient", true, "zero_terms_query", ifNoTerms);
        return new TextClause("multi_match", null, options).with("analyzer", clause.options().get("analyzer")).json();
    }

    /** Twice negated, so that no highlighter returns a fragment of our field. */
    private static Map<String, Object> has(Collection<String> pairs) {
        Map<String, Object> terms = Map.of("terms", Map.of(Protocol.FIELD + ".pairs", List.copyOf(pairs)));
        return Map.of("bool", Map.of("must_not", List.of(Map.of("bool", Map.of("must_not", List.of(terms))))));
    }
}
