package spellout;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.elasticsearch.cluster.metadata.IndexMetadata;
import org.elasticsearch.cluster.metadata.Metadata;
import org.elasticsearch.index.Index;

/** Looks an index up in the cluster state, by a method whose name and result changed in 9.1. */
final class Indices {
    private final Method lookup = Arrays.stream(Metadata.class.getMethods())
        .filter(method -> List.of("index", "findIndex").contains(method.getName()))
        .filter(method -> List.of(method.getParameterTypes()).equals(List.of(Index.class)))
        .findAny()
        .orElseThrow(() -> new IllegalStateException("The spellout plugin does not fit this Elasticsearch; upgrade spellout."));

    /** Null if it has been deleted. */
    IndexMetadata find(Metadata metadata, Index index) {
        try {
            Object found = lookup.invoke(metadata, index);
            return (IndexMetadata) (found instanceof Optional<?> optional ? optional.orElse(null) : found);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
