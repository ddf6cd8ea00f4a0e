package spellout;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.elasticsearch.cluster.ClusterState;
import org.elasticsearch.gateway.GatewayService;
import org.elasticsearch.ingest.AbstractProcessor;
import org.elasticsearch.ingest.IngestDocument;
import org.elasticsearch.ingest.Processor;

/**
 * This node's copy of the annotator's search table, for as long as any index is set up with `--expand`.
 * One thread keeps it current, and no search waits for that thread. It is saved in the node's data folder and not
 * in the cluster, where it would take a privilege to write, be open to more readers, and trouble nodes without the plugin.
 */
final class TableCopy implements AutoCloseable {
    /** The processor by which `setup` and `status` ask about the copy, in a simulated write. */
    static final String REPORTER = "spellout_table";

    private static final long POLL_MILLIS = 2_000;

    private final Host host;
    private final AnnotatorClient annotator;
    private final Path file;
    private final Thread keeper = new Thread(Host.privileged(this::keepUntilClosed), "spellout-table");
    private final Semaphore clusterChanged = new Semaphore(0);
    private volatile ClusterState state;
    private volatile boolean isWanted;
    private volatile SearchTable table;
    private volatile Instant confirmed;
    private volatile String fault;
    private String tag;

    TableCopy(Host host, AnnotatorClient annotator, Path dataFolder) {
        this.host = host;
        this.annotator = annotator;
        file = dataFolder.resolve("spellout").resolve("table.json");
        Host.privileged(this::load).run();
        host.engine().ingestService.getClusterService().addListener(event -> {
            // Until it is recovered, a cluster seems to have no indices.
            boolean isRecovered = !event.state().blocks().hasGlobalBlock(GatewayService.STATE_NOT_RECOVERED_BLOCK);
            if (isRecovered && (state == null || event.metadataChanged())) {
                state = event.state();
                clusterChanged.release();
            }
        });
        keeper.setDaemon(true);
        keeper.start();
    }

    /** Null if there is none. */
    SearchTable table() {
        return table;
    }

    boolean isWanted() {
        return isWanted;
    }

    Processor reporter(String processorTag, String description) {
        return new AbstractProcessor(processorTag, description) {
            @Override
            public String getType() {
                return REPORTER;
            }

            @Override
            public IngestDocument execute(IngestDocument document) {
                SearchTable held = table;
                Map<String, Object> report = new LinkedHashMap<>();
                report.put("model", held == null ? null : held.model());
                report.put("age_seconds", held == null ? null : Duration.between(confirmed, Instant.now()).toSeconds());
                report.put("fault", fault);
                document.setFieldValue(REPORTER, report);
                return document;
            }
        };
    }

    @Override
    public void close() {
        keeper.interrupt();
    }

    private void load() {
        try {
            if (Files.exists(file)) {
                isWanted = true;
                confirmed = Files.getLastModifiedTime(file).toInstant();
                table = SearchTable.of(Format.JSON.read(Files.readAllBytes(file)));
            }
        } catch (IOException | RuntimeException e) {
            FaultLog.LOGGER.warn("{} cannot be read, so searches find by meaning only once the annotator answers.", file);
        }
    }

    private void keepUntilClosed() {
        try {
            while (true) {
                boolean hasChanged = clusterChanged.tryAcquire(POLL_MILLIS, TimeUnit.MILLISECONDS);
                clusterChanged.drainPermits();
                try {
                    keep(hasChanged || state != null && fault != null);
                    fault = null;
                } catch (IOException | RuntimeException e) {
                    complain(FaultLog.causeOf(e));
                }
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private void keep(boolean lookAtIndices) throws IOException, InterruptedException {
        if (lookAtIndices) {
            ClusterState now = state;
            isWanted = Engine.names(now).keySet().stream()
                .map(name -> host.coverage(Engine.index(now, name)))
                .anyMatch(coverage -> coverage != null && coverage.expands());
        }
        if (isWanted) {
            refresh();
        } else if (lookAtIndices) {
            table = null;
            tag = null;
            Files.deleteIfExists(file);
        }
    }

    private void refresh() throws IOException, InterruptedException {
        AnnotatorClient.Tagged answer = annotator.table(tag);
        SearchTable fresh = answer == null ? table : SearchTable.of(Format.JSON.read(answer.body()));
        confirmed = Instant.now();
        if (answer != null) {
            try {
                save(answer.body());
                tag = answer.tag();
            } finally {
                table = fresh;
            }
        }
    }

    private void save(byte[] json) throws IOException {
        Files.createDirectories(file.getParent());
        Path draft = Files.write(file.resolveSibling("table.draft"), json);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private void complain(String cause) {
        if (fault == null) {
            FaultLog.LOGGER.warn("The search table cannot be brought up to date ({}); searches go on with {}.", cause, table == null ? "none" : "the last");
        }
        fault = cause;
    }
}
