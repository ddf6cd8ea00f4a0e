package spellout;

import java.util.Map;
import java.util.function.Supplier;
import org.opensearch.index.mapper.ParseContext;
import org.opensearch.index.mapper.KeywordFieldMapper.KeywordFieldType;
import org.opensearch.index.mapper.MetadataFieldMapper;

/** Shows each mapped document to {@link StaleMeanings}. No mapping names it, so indices open without it. */
final class MappingHook extends MetadataFieldMapper {
    private static final String NAME = "_spellout";

    private final Supplier<Host> host;

    private MappingHook(Supplier<Host> host) {
        super(new KeywordFieldType(NAME, false, false, Map.of()));
        this.host = host;
    }

    /** The engine asks for these before it gives the plugin a host. */
    static Map<String, TypeParser> parsers(Supplier<Host> host) {
        return Map.of(NAME, new FixedTypeParser(context -> new MappingHook(host)));
    }

    @Override
    protected String contentType() {
        return NAME;
    }

    @Override
    public void postParse(ParseContext context) {
        if (context.mapperService().fieldType(StaleMeanings.SIGN) != null) {
            var settings = context.indexSettings().getSettings();
            StaleMeanings.remove(host.get(), settings, context.docMapper().meta(), context.sourceToParse().source(), context.rootDoc().getFields());
        }
    }
}
