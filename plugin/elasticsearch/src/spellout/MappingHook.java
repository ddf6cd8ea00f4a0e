package spellout;

import java.util.Map;
import org.elasticsearch.index.mapper.DocumentParserContext;
import org.elasticsearch.index.mapper.KeywordFieldMapper.KeywordFieldType;
import org.elasticsearch.index.mapper.MetadataFieldMapper;

/** Sees each document as it will be indexed. No mapping names it, so indices open without it. */
final class MappingHook extends MetadataFieldMapper {
    private static final String NAME = "_spellout";
    static final Map<String, TypeParser> PARSERS = Map.of(NAME, new FixedTypeParser(context -> new MappingHook()));

    private MappingHook() {
        super(new KeywordFieldType(NAME, false, false, Map.of()));
    }

    @Override
    protected String contentType() {
        return NAME;
    }

    @Override
    public void postParse(DocumentParserContext context) {}
}
