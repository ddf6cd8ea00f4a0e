package spellout;

import java.util.Map;
import java.util.function.Supplier;
import org.elasticsearch.common.bytes.BytesArray;
import org.elasticsearch.common.bytes.BytesReference;
import org.elasticsearch.index.mapper.DocumentParserContext;
import org.elasticsearch.index.mapper.KeywordFieldMapper.KeywordFieldType;
import org.elasticsearch.index.mapper.MetadataFieldMapper;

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
    public void postParse(DocumentParserContext context) {
        if (context.mappingLookup().getMapper(StaleMeanings.SIGN) != null) {
            var meta = context.mappingLookup().getMapping().getMeta();
            StaleMeanings.remove(host.get(), context.indexSettings().getSettings(), meta, bytes(context), context.rootDoc().getFields());
        }
    }

    /** Later releases wrap the bytes in a class that earlier ones lack. */
    private static BytesReference bytes(DocumentParserContext context) {
        Object source = context.sourceToParse().source();
        try {
            return (BytesReference) (source instanceof BytesReference ? source : source.getClass().getMethod("originalBytes").invoke(source));
        } catch (ReflectiveOperationException e) {
            FaultLog.notStored(e);
            return new BytesArray("{}");
        }
    }
}
