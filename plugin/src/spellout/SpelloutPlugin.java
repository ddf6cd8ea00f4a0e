package spellout;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.elasticsearch.action.support.ActionFilter;
import org.elasticsearch.common.io.stream.NamedWriteableRegistry;
import org.elasticsearch.common.settings.SecureSetting;
import org.elasticsearch.common.settings.SecureString;
import org.elasticsearch.common.settings.Setting;
import org.elasticsearch.common.settings.Setting.Property;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.core.TimeValue;
import org.elasticsearch.index.mapper.MetadataFieldMapper;
import org.elasticsearch.ingest.ConfigurationUtils;
import org.elasticsearch.ingest.Processor;
import org.elasticsearch.plugins.ActionPlugin;
import org.elasticsearch.plugins.IngestPlugin;
import org.elasticsearch.plugins.MapperPlugin;
import org.elasticsearch.plugins.ReloadablePlugin;

/** Registers the node settings, the processors, the filters, the mapping hook and what watches the cluster. */
public final class SpelloutPlugin extends Services.Receiver implements ActionPlugin, IngestPlugin, MapperPlugin, ReloadablePlugin {
    private static final Setting<String> URL = Setting.simpleString(NodeSettings.URL, NodeSettings.DEFAULT_URL, Property.NodeScope);
    private static final Setting<Boolean> ALLOW_HTTP = Setting.boolSetting(NodeSettings.ALLOW_HTTP, false, Property.NodeScope);
    private static final Setting<String> CA_FILE = Setting.simpleString(NodeSettings.CA_FILE, Property.NodeScope);
    private static final Setting<SecureString> TOKEN = SecureSetting.secureString(NodeSettings.TOKEN, null);
    private static final Setting<TimeValue> TIMEOUT = Setting.timeSetting(
        NodeSettings.TIMEOUT,
        TimeValue.timeValueSeconds(NodeSettings.DEFAULT_TIMEOUT_SECONDS),
        TimeValue.timeValueMillis(NodeSettings.MIN_TIMEOUT_MILLIS),
        Property.NodeScope);

    private final Settings settings;
    private final Path configFolder;
    private Host host;
    private Dispatcher dispatcher;
    private TableCopy table;

    public SpelloutPlugin(Settings settings, Path configFolder) {
        this.settings = settings;
        this.configFolder = configFolder;
    }

    @Override
    public List<Setting<?>> getSettings() {
        return List.of(URL, ALLOW_HTTP, CA_FILE, TOKEN, TIMEOUT);
    }

    @Override
    public Map<String, Processor.Factory> getProcessors(Processor.Parameters parameters) {
        host = new Host(parameters);
        dispatcher = new Dispatcher(
            NodeSettings.of(URL.get(settings), ALLOW_HTTP.get(settings), TIMEOUT.get(settings).millis(), CA_FILE.get(settings), configFolder));
        reload(settings);
        return Map.of(SpelloutProcessor.TYPE, this::createProcessor, TableCopy.REPORTER, this::createReporter);
    }

    /** Later releases of Elasticsearch pass a project id too. With varargs, one method reference fits both interfaces. */
    private Processor createProcessor(
        Map<String, Processor.Factory> factories, String tag, String description, Map<String, Object> options, Object... project
    ) {
        TextFields fields = new TextFields(
            options, (option, reason) -> ConfigurationUtils.newConfigurationException(SpelloutProcessor.TYPE, tag, option, reason));
        return new SpelloutProcessor(tag, description, fields, dispatcher, host);
    }

    private Processor createReporter(
        Map<String, Processor.Factory> factories, String tag, String description, Map<String, Object> options, Object... project
    ) {
        return table.reporter(tag, description);
    }

    /** Called once, when the node has all its parts. */
    @Override
    public List<ActionFilter> getActionFilters() {
        Repair repair = new Repair(host, dispatcher);
        table = new TableCopy(host, dispatcher.client(), services.dataFolder());
        host.engine().ingestService.getClusterService().addListener(new NewIndices(host, repair));
        return List.of(new WriteFilter(host, dispatcher, repair), new TargetGuard(host), new SearchFilter(host, services, table));
    }

    @Override
    public List<NamedWriteableRegistry.Entry> getNamedWriteables() {
        return List.of(Queries.MARK);
    }

    @Override
    public Map<String, MetadataFieldMapper.TypeParser> getMetadataMappers() {
        return StaleMeanings.parsers(() -> host);
    }

    @Override
    public void reload(Settings reloaded) {
        try (SecureString token = TOKEN.get(reloaded)) {
            dispatcher.client().useToken(token.toString());
        }
    }

    @Override
    public void close() {
        if (table != null) {
            table.close();
        }
        if (dispatcher != null) {
            dispatcher.close();
        }
    }
}
