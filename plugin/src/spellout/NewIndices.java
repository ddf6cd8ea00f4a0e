package spellout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static spellout.Format.at;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.elasticsearch.ExceptionsHelper;
import org.elasticsearch.action.ActionListener;
import org.elasticsearch.action.admin.indices.mapping.put.PutMappingRequest;
import org.elasticsearch.action.admin.indices.refresh.RefreshRequest;
import org.elasticsearch.action.admin.indices.settings.put.UpdateSettingsRequest;
import org.elasticsearch.action.search.SearchRequest;
import org.elasticsearch.cluster.ClusterChangedEvent;
import org.elasticsearch.cluster.ClusterState;
import org.elasticsearch.cluster.ClusterStateListener;
import org.elasticsearch.cluster.metadata.IndexMetadata;
import org.elasticsearch.common.regex.Regex;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.index.IndexSettings;
import org.elasticsearch.index.query.QueryBuilders;
import org.elasticsearch.ingest.IngestMetadata;
import org.elasticsearch.search.builder.SearchSourceBuilder;
import org.elasticsearch.search.sort.SortOrder;
import spellout.StoredDocuments.Address;

/**
 * Covers an index that joins a target, as spellout/setup/covering.py does, and annotates what it holds by then.
 *
 * <p>It acts with the node's own rights. So it never touches an index that was in a target's reach when that was
 * recorded: a record can do only what an index template could, and TargetGuard asks for that privilege. Every node
 * notes who joins, and one ingest node acts, so that another goes on if it leaves.
 */
final class NewIndices implements ClusterStateListener {
    /** Before each round. A write that was under way when the pipeline came may land after the first. */
    private static final int[] PAUSE_SECONDS = {0, 2, 20};
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(5);
    /** The newest so many of an index are read. More is a job for `spellout run`, which keeps to a rate. */
    private static final int MAX_DOCUMENTS = 100_000;
    private static final int PAGE_SIZE = 500;
    /** Such as "delete-by-query [wiki, logs-*]". */
    private static final Pattern INDICES_OF_TASK = Pattern.compile("^\\S+ \\[(.*?)]");

    private record Hit(String id, String routing, long seqNo, Object ours) {}

    private interface PageReader {
        boolean goesOnAfter(List<Hit> page) throws Exception;
    }

    private final Host host;
    private final Repair repair;
    private final Set<String> waiting = new HashSet<>();
    /** Two, so that no index waits for another's documents. */
    private final Executor covering = oneAtATime();
    private final Executor annotating = oneAtATime();
    private IngestMetadata readFrom;
    private volatile List<Target> targets = List.of();

    NewIndices(Host host, Repair repair) {
        this.host = host;
        this.repair = repair;
    }

    @Override
    public void clusterChanged(ClusterChangedEvent event) {
        ClusterState now = event.state();
        // By the targets as they were before this change.
        for (String name : event.metadataChanged() && !targets.isEmpty() ? Engine.names(now).keySet() : Set.<String>of()) {
            IndexMetadata index = Engine.index(now, name);
            IndexMetadata before = Engine.index(event.previousState(), name);
            if (index != before && targetOf(now, name) != null && !(isSame(index, before) && targetOf(event.previousState(), name) != null)) {
                waiting.add(name);
            }
        }
        if (Engine.pipelines(now) != readFrom) {
            readFrom = Engine.pipelines(now);
            targets = readFrom == null ? List.of() : readFrom.getPipelines().values().stream()
                .filter(pipeline -> pipeline.getId().startsWith(Target.PREFIX))
                .map(pipeline -> Target.in(Engine.definition(pipeline).get("description")))
                .filter(Objects::nonNull)
                .sorted(Comparator.comparing((Target target) -> -target.name().length()).thenComparing(Target::name))
                .toList();
        }
        waiting.removeIf(name -> isSeenTo(now, name));
    }

    private boolean isSeenTo(ClusterState state, String name) {
        IndexMetadata index = Engine.index(state, name);
        if (targetOf(state, name) == null || host.coverage(index) != null && !Mappings.of(index).record().isEmpty()) {
            return true;
        }
        var ingestNodes = state.nodes().getIngestNodes().keySet();
        boolean acts = !ingestNodes.isEmpty() && Collections.min(ingestNodes).equals(state.nodes().getLocalNodeId()) && isWritable(index);
        if (acts) {
            schedule(name, 0, Duration.ZERO);
        }
        return acts;
    }

    private void schedule(String name, int round, Duration pause) {
        Runnable next = () -> {
            if (round + 1 < PAUSE_SECONDS.length) {
                schedule(name, round + 1, Duration.ofSeconds(PAUSE_SECONDS[round + 1]));
            }
        };
        Runnable annotate = () -> annotating.execute(() -> attempt(name, round, () -> annotate(name), next));
        host.schedule(pause, () -> covering.execute(() -> attempt(name, round, () -> cover(name), annotate)));
    }

    /** What may pass is tried again, such as the shards of a restore that cannot be searched yet. */
    private void attempt(String name, int round, Callable<Boolean> step, Runnable then) {
        // Elasticsearch's security knows this origin. OpenSearch's lets a request without a user pass.
        try (var restored = host.engine().threadContext.stashWithOrigin("ingest")) {
            if (step.call()) {
                then.run();
            }
        } catch (Exception failure) {
            Throwable cause = ExceptionsHelper.unwrapCause(failure.getCause() == null ? failure : failure.getCause());
            if (Set.of(404, 429, 503).contains(ExceptionsHelper.status(cause).getStatus())) {
                schedule(name, round, AFTER_FAILURE);
            } else {
                FaultLog.LOGGER.warn("The new index {} may not be covered ({}); run `spellout status {}`.", name, cause.toString(), name);
            }
        }
    }

    /** The mapping comes first, which a strict index needs. False if the index is to stay as it is. */
    private boolean cover(String name) throws Exception {
        ClusterState state = host.state();
        IndexMetadata index = Engine.index(state, name);
        Target target = targetOf(state, name);
        if (target == null || !isWritable(index) || Target.is(Mappings.of(index).record().get("plugin"), "false")) {
            return false;
        }
        Coverage attached = host.coverage(index);
        if (attached != null && !Mappings.of(index).record().isEmpty()) {
            return true;
        }
        if (target.refuses(index) || hasUnmappedField(index)) {
            FaultLog.LOGGER.warn("The new index {} cannot be covered, and works as a plain one; `spellout status {}` says why.", name, name);
            return false;
        }
        Map<String, Object> record = new HashMap<>(attached == null ? target.record() : attached.record());
        String pipeline = attached == null ? pipelineFor(state, index, target, record) : null;
        if (record.isEmpty()) {
            return false;
        }
        // Read as late as can be, since all of _meta is replaced.
        Map<String, Object> mappings = Mappings.of(Engine.index(host.state(), name)).json;
        Map<String, Object> meta = new HashMap<>(at(mappings, "_meta"));
        meta.put(Protocol.FIELD, record);
        var indices = host.engine().client.admin().indices();
        Map<String, Object> mapping = Map.of("_meta", meta, "properties", Map.of(Protocol.FIELD, target.fittedTo(mappings)));
        boolean everyNodeKnows = indices.putMapping(new PutMappingRequest(name).source(mapping)).get().isAcknowledged();
        IndexMetadata now = Engine.index(host.state(), name);
        if (!everyNodeKnows || !isSame(now, index) || !finalPipeline(now).equals(finalPipeline(index))) {
            schedule(name, 0, AFTER_FAILURE);
            return false;
        }
        if (pipeline != null && targetOf(host.state(), name) != null) {
            indices.updateSettings(new UpdateSettingsRequest(Settings.builder().put("index.final_pipeline", pipeline).build(), name)).get();
            FaultLog.LOGGER.info("Covered {}, a new index of {}.", name, target.name());
        }
        return true;
    }

    /** The target's, or one like it that first calls the user's own, which is then added to the record. As in pipelines.py. */
    private String pipelineFor(ClusterState state, IndexMetadata index, Target target, Map<String, Object> record) throws Exception {
        var stored = Engine.pipelines(state).getPipelines();
        String called = finalPipeline(index);
        if (called.startsWith("spellout@")) {
            // Restored, with a pipeline that has been emptied since or is missing.
            var calls = stored.containsKey(called) ? (List<?>) Engine.definition(stored.get(called)).get("processors") : List.of();
            Object first = calls.isEmpty() ? Mappings.of(index).record().get("previous_pipeline") : at(calls.get(0), "pipeline").get("name");
            called = Objects.toString(first, "_none");
        }
        if (host.coverage(target.pipeline()) == null) {
            throw new IllegalStateException("the pipeline " + target.pipeline() + " is missing");
        }
        if (called.equals("_none")) {
            return target.pipeline();
        }
        record.put("previous_pipeline", called);
        String name = target.pipeline() + "@" + HexFormat.of().formatHex(Document.sha256().digest(called.getBytes(UTF_8)), 0, 4);
        if (host.coverage(name) == null) {
            List<Object> processors = new ArrayList<>(List.of(Map.of("pipeline", Map.of("name", called))));
            processors.addAll((List<?>) Engine.definition(stored.get(target.pipeline())).get("processors"));
            String description = Coverage.DESCRIPTION + new String(Format.JSON.write(record), UTF_8);
            Engine.putPipeline(host, name, Format.JSON.write(Map.of("description", description, "processors", processors))).get();
        } else if (!called.equals(host.coverage(name).record().get("previous_pipeline"))) {
            throw new IllegalStateException("the pipeline " + name + " calls another");
        }
        return name;
    }

    /** Where new fields are not mapped, only the documents can show that `spellout` is the user's own. */
    private boolean hasUnmappedField(IndexMetadata index) throws Exception {
        Map<String, Object> mappings = Mappings.of(index).json;
        return (Target.is(mappings.get("dynamic"), "false") || Target.is(mappings.get("dynamic"), "runtime"))
            && at(mappings, "properties", Protocol.FIELD).isEmpty()
            && !readUnannotated(index, page -> page.stream().noneMatch(hit -> OwnObject.isForeign(hit.ours())));
    }

    private boolean annotate(String name) throws Exception {
        IndexMetadata index = Engine.index(host.state(), name);
        Coverage coverage = host.coverage(index);
        boolean mayWrite = coverage != null && !coverage.paused() && !Mappings.of(index).runsInference();
        return mayWrite && readUnannotated(index, page -> {
            if (isUnderByQuery(index)) {
                schedule(name, 0, AFTER_FAILURE);
                return false;
            }
            repair.annotate(name, page.stream().map(hit -> new Address(name, hit.id(), hit.routing())).toList()).get();
            return true;
        });
    }

    /** Such a task stops at the first document that was written after it began. As in reindex/rewriting.py. */
    private boolean isUnderByQuery(IndexMetadata index) {
        var tasks = host.engine().client.admin().cluster().prepareListTasks().setActions("indices:data/write/*/byquery").setDetailed(true).get();
        String[] patterns = tasks.getTasks().stream()
            .flatMap(task -> INDICES_OF_TASK.matcher(String.valueOf(Engine.description(task))).results())
            .flatMap(named -> Stream.of(named.group(1).split(", ")))
            .map(each -> each.isEmpty() || each.equals("_all") ? "*" : each)
            .toArray(String[]::new);
        return Stream.concat(Target.namesOf(index), Stream.ofNullable(streamOf(host.state(), index))).anyMatch(name -> Regex.simpleMatch(patterns, name));
    }

    /** Newest first. False if the reader has stopped it. */
    private boolean readUnannotated(IndexMetadata index, PageReader reader) throws Exception {
        String name = index.getIndex().getName();
        host.engine().client.admin().indices().refresh(new RefreshRequest(name)).get();
        for (int shard = 0; shard < index.getNumberOfShards(); shard++) {
            long below = Long.MAX_VALUE;
            for (int read = 0; below > 0 && read < MAX_DOCUMENTS / index.getNumberOfShards(); read += PAGE_SIZE) {
                List<Hit> page = search(name, shard, below).get();
                if (!page.isEmpty() && !reader.goesOnAfter(page)) {
                    return false;
                }
                below = page.size() < PAGE_SIZE ? 0 : page.get(PAGE_SIZE - 1).seqNo();
            }
        }
        return true;
    }

    private CompletableFuture<List<Hit>> search(String index, int shard, long belowSeqNo) {
        var query = QueryBuilders.boolQuery()
            .filter(QueryBuilders.rangeQuery("_seq_no").lt(belowSeqNo))
            .mustNot(QueryBuilders.existsQuery(Protocol.FIELD + ".status"));
        var body = new SearchSourceBuilder().query(query).size(PAGE_SIZE).sort("_seq_no", SortOrder.DESC).fetchSource(Protocol.FIELD, null);
        var request = new SearchRequest(index).source(body).preference("_shards:" + shard).allowPartialSearchResults(false);
        CompletableFuture<List<Hit>> page = new CompletableFuture<>();
        // Elasticsearch frees the hits when the listener returns.
        host.engine().client.search(request, ActionListener.wrap(response -> {
            List<Hit> hits = new ArrayList<>();
            for (var hit : response.getHits()) {
                String routing = hit.field("_routing") == null ? null : hit.field("_routing").getValue();
                hits.add(new Hit(hit.getId(), routing, ((Number) hit.getSortValues()[0]).longValue(), at(hit.getSourceAsMap()).get(Protocol.FIELD)));
            }
            page.complete(hits);
        }, page::completeExceptionally));
        return page;
    }

    private Target targetOf(ClusterState state, String name) {
        IndexMetadata index = Engine.index(state, name);
        return targets.stream().filter(target -> index != null && target.reaches(index, streamOf(state, index))).findFirst().orElse(null);
    }

    /** Null unless it backs a data stream. */
    private static String streamOf(ClusterState state, IndexMetadata index) {
        var named = Engine.names(state).get(index.getIndex().getName());
        return named == null || named.getParentDataStream() == null ? null : named.getParentDataStream().getName();
    }

    /** A restore over a closed index keeps its id, and begins a new history. */
    private static boolean isSame(IndexMetadata index, IndexMetadata other) {
        return index != null && other != null && index.getIndexUUID().equals(other.getIndexUUID())
            && Objects.equals(index.getSettings().get("index.history.uuid"), other.getSettings().get("index.history.uuid"));
    }

    /** Not while it is closed, blocked, a follower, or being filled by `spellout reindex --to`. */
    private static boolean isWritable(IndexMetadata index) {
        Settings settings = index.getSettings();
        return index.getState() == IndexMetadata.State.OPEN
            && settings.getByPrefix("index.blocks.").keySet().stream().noneMatch(block -> Target.is(settings.get("index.blocks." + block), "true"))
            && !Target.is(settings.get("index.xpack.ccr.following_index"), "true")
            && settings.get("index.plugins.replication.follower.leader_index") == null
            && !at(Mappings.of(index).json, "_meta").containsKey("spellout_copy");
    }

    private static String finalPipeline(IndexMetadata index) {
        return IndexSettings.FINAL_PIPELINE.get(index.getSettings());
    }

    private Executor oneAtATime() {
        return new Executor() {
            private CompletableFuture<?> last = CompletableFuture.completedFuture(null);

            @Override
            public synchronized void execute(Runnable task) {
                last = last.whenCompleteAsync((result, failure) -> task.run(), host::execute);
            }
        };
    }
}
