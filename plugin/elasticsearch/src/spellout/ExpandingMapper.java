package spellout;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.lucene.index.IndexableField;
import org.elasticsearch.common.bytes.BytesReference;
import org.elasticsearch.common.xcontent.XContentHelper;
import org.elasticsearch.index.mapper.DocumentParserContext;
import org.elasticsearch.index.mapper.KeywordFieldMapper.KeywordFieldType;
import org.elasticsearch.index.mapper.MappingLookup;
import org.elasticsearch.index.mapper.MetadataFieldMapper;
import org.elasticsearch.index.mapper.TextFieldMapper.TextFieldType;
import org.elasticsearch.xcontent.XContentParser;
import org.elasticsearch.xcontent.XContentParserConfiguration;

/** Gives each mapped document to the {@link Expander}. No mapping names it, so indices open without it. */
final class ExpandingMapper extends MetadataFieldMapper {
    static final Map<String, TypeParser> PARSERS = Map.of(Expander.MAPPER, new FixedTypeParser(context -> new ExpandingMapper()));

    private static final XContentParserConfiguration ONLY_EXPANSIONS =
        XContentParserConfiguration.EMPTY.withFiltering(null, Set.of(Protocol.FIELD + "." + Protocol.EXPANSIONS), null, false);

    private ExpandingMapper() {
        super(new KeywordFieldType(Expander.MAPPER, false, false, Map.of()));
    }

    @Override
    protected String contentType() {
        return Expander.MAPPER;
    }

    @Override
    public void postParse(DocumentParserContext context) {
        MappingLookup mapping = context.mappingLookup();
        List<?> entries = mapping.getMapper(ImpliedField.NAME) == null ? null : expansions(context.sourceToParse().source());
        if (entries != null) {
            List<List<IndexableField>> documents = new ArrayList<>(List.of(context.rootDoc().getFields()));
            context.nonRootDocuments().forEach(document -> documents.add(document.getFields()));
            Expander.expand(entries, documents, name -> mapping.getFieldType(name) instanceof TextFieldType text && text.fielddata());
        }
    }

    private static List<?> expansions(Object source) {
        try (XContentParser parser = XContentHelper.createParser(ONLY_EXPANSIONS, bytes(source))) {
            return parser.map().get(Protocol.FIELD) instanceof Map<?, ?> own && own.get(Protocol.EXPANSIONS) instanceof List<?> entries
                ? entries
                : null;
        } catch (Exception notOurs) {
            return null;
        }
    }

    /** Later releases wrap the bytes in a class that earlier ones lack. */
    private static BytesReference bytes(Object source) throws ReflectiveOperationException {
        return (BytesReference) (source instanceof BytesReference ? source : source.getClass().getMethod("originalBytes").invoke(source));
    }
}
