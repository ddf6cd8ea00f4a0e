package standins;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.search.Query;
import org.opensearch.core.common.io.stream.StreamInput;
import org.opensearch.core.common.io.stream.StreamOutput;
import org.opensearch.core.xcontent.XContentBuilder;
import org.opensearch.core.xcontent.XContentParser;
import org.opensearch.index.query.AbstractQueryBuilder;
import org.opensearch.index.query.DisMaxQueryBuilder;
import org.opensearch.index.query.QueryBuilder;
import org.opensearch.index.query.QueryShardContext;
import org.opensearch.plugins.Plugin;
import org.opensearch.plugins.SearchPlugin;

/** The `hybrid` query of OpenSearch's neural search plugin, which cannot be downloaded: its name, its `queries()`, and no normalising. */
public final class HybridStandIn extends Plugin implements SearchPlugin {
    @Override
    public List<QuerySpec<?>> getQueries() {
        return List.of(new QuerySpec<>("hybrid", Hybrid::new, Hybrid::new));
    }

    public static final class Hybrid extends AbstractQueryBuilder<Hybrid> {
        private final List<QueryBuilder> queries = new ArrayList<>();

        Hybrid(XContentParser parser) throws IOException {
            queries.addAll(DisMaxQueryBuilder.fromXContent(parser).innerQueries());
        }

        Hybrid(StreamInput in) throws IOException {
            super(in);
            queries.addAll(in.readNamedWriteableList(QueryBuilder.class));
        }

        public List<QueryBuilder> queries() {
            return queries;
        }

        @Override
        public String getWriteableName() {
            return "hybrid";
        }

        @Override
        protected void doWriteTo(StreamOutput out) throws IOException {
            out.writeNamedWriteableList(queries);
        }

        @Override
        protected void doXContent(XContentBuilder json, Params params) throws IOException {
            json.startObject("hybrid").field("queries", queries).endObject();
        }

        @Override
        protected Query doToQuery(QueryShardContext context) throws IOException {
            DisMaxQueryBuilder any = new DisMaxQueryBuilder();
            queries.forEach(any::add);
            return any.toQuery(context);
        }

        @Override
        protected boolean doEquals(Hybrid other) {
            return queries.equals(other.queries);
        }

        @Override
        protected int doHashCode() {
            return queries.hashCode();
        }
    }
}
