package spellout;

import static spellout.Target.at;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.elasticsearch.common.bytes.BytesReference;
import org.elasticsearch.common.io.stream.BytesStreamOutput;
import org.elasticsearch.common.io.stream.NamedWriteableAwareStreamInput;
import org.elasticsearch.common.io.stream.Writeable;
import org.elasticsearch.index.query.BoolQueryBuilder;
import org.elasticsearch.index.query.BoostingQueryBuilder;
import org.elasticsearch.index.query.ConstantScoreQueryBuilder;
import org.elasticsearch.index.query.DisMaxQueryBuilder;
import org.elasticsearch.index.query.NestedQueryBuilder;
import org.elasticsearch.index.query.QueryBuilder;
import org.elasticsearch.index.query.WrapperQueryBuilder;
import org.elasticsearch.index.query.functionscore.FunctionScoreQueryBuilder;
import org.elasticsearch.index.query.functionscore.FunctionScoreQueryBuilder.FilterFunctionBuilder;
import org.elasticsearch.index.query.functionscore.ScriptScoreQueryBuilder;
import org.elasticsearch.xcontent.ToXContent;
import org.elasticsearch.xcontent.XContentBuilder;

/**
 * Reads and rebuilds the engine's queries. None is changed in place, since its sender may use it again.
 * As little as possible goes by way of JSON, which is slow for a large filter and loses options of `knn`.
 */
record Queries(Services services) {
    /** Kinds whose class a plugin cannot see, with the key of their inner query. */
    private static final Map<String, String> INNER_KEYS = Map.of("has_child", "query", "has_parent", "query", "pinned", "organic", "rule", "organic");

    static Map<String, Object> json(ToXContent query) {
        try (XContentBuilder builder = XContentBuilder.builder(Format.JSON.content())) {
            return Format.JSON.read(BytesReference.toBytes(BytesReference.bytes(query.toXContent(builder, ToXContent.EMPTY_PARAMS))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    QueryBuilder parse(Map<String, Object> json) {
        try {
            return services.parse(Format.JSON.write(json));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * A copy of a query with its inner queries changed, or the same object if none is.
     *
     * @param finding changes those by which it finds documents
     * @param others changes the rest, which exclude, demote, or are about other documents
     */
    QueryBuilder withChildren(QueryBuilder query, UnaryOperator<QueryBuilder> finding, UnaryOperator<QueryBuilder> others) {
        Changes changes = new Changes();
        try {
            QueryBuilder copy = copy(query, changes.noting(finding), changes.noting(others), changes);
            return changes.any ? copy : query;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private QueryBuilder copy(QueryBuilder query, UnaryOperator<QueryBuilder> finding, UnaryOperator<QueryBuilder> others, Changes changes)
        throws IOException {
        QueryBuilder copy;
        if (query instanceof BoolQueryBuilder bool) {
            BoolQueryBuilder same = new BoolQueryBuilder().minimumShouldMatch(bool.minimumShouldMatch());
            bool.must().forEach(child -> same.must(finding.apply(child)));
            bool.should().forEach(child -> same.should(finding.apply(child)));
            bool.filter().forEach(child -> same.filter().add(finding.apply(child)));
            bool.mustNot().forEach(child -> same.mustNot(others.apply(child)));
            copy = same.adjustPureNegative(bool.adjustPureNegative());
        } else if (query instanceof DisMaxQueryBuilder best) {
            DisMaxQueryBuilder same = new DisMaxQueryBuilder().tieBreaker(best.tieBreaker());
            best.innerQueries().forEach(child -> same.add(finding.apply(child)));
            copy = same;
        } else if (query instanceof ConstantScoreQueryBuilder constant) {
            copy = new ConstantScoreQueryBuilder(finding.apply(constant.innerQuery()));
        } else if (query instanceof BoostingQueryBuilder boosting) {
            copy = new BoostingQueryBuilder(finding.apply(boosting.positiveQuery()), others.apply(boosting.negativeQuery()))
                .negativeBoost(boosting.negativeBoost());
        } else if (query instanceof NestedQueryBuilder nested) {
            NestedQueryBuilder same = new NestedQueryBuilder(nested.path(), finding.apply(nested.query()), nested.scoreMode())
                .ignoreUnmapped(nested.ignoreUnmapped());
            copy = nested.innerHit() == null ? same : same.innerHit(nested.innerHit());
        } else if (query instanceof FunctionScoreQueryBuilder scored) {
            FilterFunctionBuilder[] functions = Arrays.stream(scored.filterFunctionBuilders())
                .map(function -> new FilterFunctionBuilder(others.apply(function.getFilter()), function.getScoreFunction()))
                .toArray(FilterFunctionBuilder[]::new);
            FunctionScoreQueryBuilder same = new FunctionScoreQueryBuilder(finding.apply(scored.query()), functions)
                .scoreMode(scored.scoreMode())
                .maxBoost(scored.maxBoost());
            Optional.ofNullable(scored.boostMode()).ifPresent(same::boostMode);
            Optional.ofNullable(scored.getMinScore()).ifPresent(same::setMinScore);
            copy = same;
        } else if (query instanceof WrapperQueryBuilder wrapper) {
            return finding.apply(parse(Format.JSON.read(wrapper.source())));
        } else if (query.getName().equals("hybrid")) {
            List<QueryBuilder> legs = legsOf(query).stream().map(finding).toList();
            if (!changes.any) {
                return query;
            }
            copy = cloned(out -> out.writeNamedWriteable(query), in -> in.readNamedWriteable(QueryBuilder.class));
            Collections.copy(legsOf(copy), legs);
        } else if (query instanceof ScriptScoreQueryBuilder scripted) {
            QueryBuilder inner = finding.apply(scripted.query());
            return changes.any ? with(query, "query", inner) : query;
        } else if (INNER_KEYS.containsKey(query.getName())) {
            String key = INNER_KEYS.get(query.getName());
            QueryBuilder inner = others.apply(parse(at(json(query), query.getName(), key)));
            return changes.any ? with(query, key, inner) : query;
        } else {
            return query;
        }
        return copy.boost(query.boost()).queryName(query.queryName());
    }

    private QueryBuilder with(QueryBuilder query, String key, QueryBuilder inner) {
        Map<String, Object> json = json(query);
        at(json, query.getName()).put(key, json(inner));
        return parse(json);
    }

    /** The class belongs to OpenSearch's neural search plugin. */
    @SuppressWarnings("unchecked")
    private static List<QueryBuilder> legsOf(QueryBuilder hybrid) {
        try {
            return (List<QueryBuilder>) hybrid.getClass().getMethod("queries").invoke(hybrid);
        } catch (ReflectiveOperationException e) {
            return List.of();
        }
    }

    /** As the engine sends it to another node, so nothing is lost. */
    <T> T cloned(Writeable original, Writeable.Reader<T> reader) throws IOException {
        try (BytesStreamOutput bytes = new BytesStreamOutput()) {
            original.writeTo(bytes);
            return reader.read(new NamedWriteableAwareStreamInput(bytes.bytes().streamInput(), services.writeables()));
        }
    }

    static final class Changes {
        boolean any;

        UnaryOperator<QueryBuilder> noting(UnaryOperator<QueryBuilder> change) {
            return query -> {
                QueryBuilder changed = change.apply(query);
                any |= changed != query;
                return changed;
            };
        }
    }
}
