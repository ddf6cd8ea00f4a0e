package spellout;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.elasticsearch.common.io.stream.BytesStreamOutput;
import org.elasticsearch.common.io.stream.NamedWriteable;
import org.elasticsearch.common.io.stream.NamedWriteableAwareStreamInput;
import org.elasticsearch.common.io.stream.NamedWriteableRegistry;
import org.elasticsearch.common.io.stream.StreamInput;
import org.elasticsearch.common.io.stream.Writeable;
import org.elasticsearch.index.query.BoolQueryBuilder;
import org.elasticsearch.index.query.BoostingQueryBuilder;
import org.elasticsearch.index.query.NestedQueryBuilder;
import org.elasticsearch.index.query.QueryBuilder;
import org.elasticsearch.index.query.TermsQueryBuilder;
import org.elasticsearch.index.query.WrapperQueryBuilder;
import org.elasticsearch.index.query.functionscore.FunctionScoreQueryBuilder;
import org.elasticsearch.search.builder.SearchSourceBuilder;

/**
 * Copies a search or a query with the queries inside it changed. None is changed in place, since its sender may use it again.
 *
 * <p>The copy is written and read as if for another node, with a mark in the place of each inner query. That keeps
 * every option, and works for kinds whose class a plugin cannot see. JSON would be slow, and lose options of `knn`.
 *
 * @param finding changes the queries that find and highlight documents
 * @param others changes the rest, which exclude, demote, rescore, aggregate, or are about other documents
 */
record Queries(Services services, UnaryOperator<QueryBuilder> finding, UnaryOperator<QueryBuilder> others) {
    /** Tells the engine how to read a mark. None leaves this class. */
    static final NamedWriteableRegistry.Entry MARK =
        new NamedWriteableRegistry.Entry(QueryBuilder.class, "spellout_mark", in -> ((MarkedInput) in).inner.remove());

    private static final Set<String> FINDING_BY_ALL = Set.of("dis_max", "constant_score", "script_score", "hybrid");

    /** The same object, if nothing in it changes. */
    QueryBuilder changeIn(QueryBuilder query) {
        if (query instanceof WrapperQueryBuilder wrapper) {
            QueryBuilder inner = services.parse(Format.JSON.read(wrapper.source()));
            QueryBuilder changed = finding.apply(inner);
            return changed == inner ? query : changed;
        }
        if (query instanceof TermsQueryBuilder) {
            // It may be long, and a lookup's query is for another index.
            return query;
        }
        var reader = services.writeables().getReader(QueryBuilder.class, query.getWriteableName());
        return copy(query, reader, inner -> (findsBy(query, inner) ? finding : others).apply(inner));
    }

    /** The same object, if nothing in it changes. */
    SearchSourceBuilder changeIn(SearchSourceBuilder source, List<QueryBuilder> main) {
        List<QueryBuilder> finders = new ArrayList<>(main);
        if (source.highlighter() != null) {
            finders.add(source.highlighter().highlightQuery());
            source.highlighter().fields().forEach(field -> finders.add(field.highlightQuery()));
        }
        return copy(source, SearchSourceBuilder::new, inner -> (isAmong(finders, inner) ? finding : others).apply(inner));
    }

    private static boolean findsBy(QueryBuilder query, QueryBuilder inner) {
        return query instanceof BoolQueryBuilder bool && !isAmong(bool.mustNot(), inner)
            || query instanceof BoostingQueryBuilder boosting && inner == boosting.positiveQuery()
            || query instanceof NestedQueryBuilder nested && inner == nested.query()
            || query instanceof FunctionScoreQueryBuilder scored && inner == scored.query()
            || FINDING_BY_ALL.contains(query.getName());
    }

    /** An equal query may stand in another place. */
    private static boolean isAmong(List<QueryBuilder> queries, QueryBuilder query) {
        return queries.stream().anyMatch(each -> each == query);
    }

    private <T extends Writeable> T copy(T original, Writeable.Reader<? extends T> reader, UnaryOperator<QueryBuilder> change) {
        try (MarkedOutput out = new MarkedOutput(change)) {
            original.writeTo(out);
            return out.hasChanged ? reader.read(new MarkedInput(out.bytes().streamInput(), services.writeables(), out.inner)) : original;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static final class MarkedOutput extends BytesStreamOutput {
        private final UnaryOperator<QueryBuilder> change;
        final Queue<QueryBuilder> inner = new ArrayDeque<>();
        boolean hasChanged;

        MarkedOutput(UnaryOperator<QueryBuilder> change) {
            this.change = change;
        }

        @Override
        public void writeNamedWriteable(NamedWriteable part) throws IOException {
            if (part instanceof QueryBuilder query) {
                QueryBuilder changed = change.apply(query);
                hasChanged |= changed != query;
                inner.add(changed);
                writeString(MARK.name);
            } else {
                super.writeNamedWriteable(part);
            }
        }
    }

    private static final class MarkedInput extends NamedWriteableAwareStreamInput {
        final Queue<QueryBuilder> inner;

        MarkedInput(StreamInput bytes, NamedWriteableRegistry writeables, Queue<QueryBuilder> inner) {
            super(bytes, writeables);
            this.inner = inner;
        }
    }
}
