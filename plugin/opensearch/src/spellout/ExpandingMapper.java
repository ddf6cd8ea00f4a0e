package spellout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.IndexableField;
import org.opensearch.common.xcontent.LoggingDeprecationHandler;
import org.opensearch.common.xcontent.XContentHelper;
import org.opensearch.core.xcontent.NamedXContentRegistry;
import org.opensearch.core.xcontent.XContentParser;
import org.opensearch.index.mapper.KeywordFieldMapper.KeywordFieldType;
import org.opensearch.index.mapper.MapperService;
import org.opensearch.index.mapper.MetadataFieldMapper;
import org.opensearch.index.mapper.ParseContext;
import org.opensearch.index.mapper.SourceToParse;
import org.opensearch.index.mapper.TextFieldMapper.TextFieldType;

/** Gives each mapped document to the {@link Expander}. No mapping names it, so indices open without it. */
final class ExpandingMapper extends MetadataFieldMapper {
    static final Map<String, TypeParser> PARSERS = Map.of(Expander.MAPPER, new FixedTypeParser(context -> new ExpandingMapper()));

    private ExpandingMapper() {
        super(new KeywordFieldType(Expander.MAPPER, false, false, Map.of()));
    }

    @Override
    protected String contentType() {
        return Expander.MAPPER;
    }

    @Override
    public void postParse(ParseContext context) {
        MapperService mapping = context.mapperService();
        List<?> entries = mapping.fieldType(ImpliedField.NAME) == null ? null : expansions(context.sourceToParse());
        if (entries != null) {
            List<List<IndexableField>> documents = new ArrayList<>(List.of(context.rootDoc().getFields()));
            context.nonRootDocuments().forEach(document -> documents.add(document.getFields()));
            Expander.expand(entries, documents, name -> mapping.fieldType(name) instanceof TextFieldType text && text.fielddata());
        }
    }

    private static List<?> expansions(SourceToParse source) {
        try (XContentParser parser = XContentHelper.createParser(
            NamedXContentRegistry.EMPTY, LoggingDeprecationHandler.INSTANCE, source.source(), source.getMediaType())) {
            parser.nextToken();
            return enter(parser, Protocol.FIELD) && enter(parser, Protocol.EXPANSIONS) ? parser.list() : null;
        } catch (IOException | RuntimeException notOurs) {
            return null;
        }
    }

    /** From the start of an object, moves to the value of one key. */
    private static boolean enter(XContentParser parser, String key) throws IOException {
        boolean isObject = parser.currentToken() == XContentParser.Token.START_OBJECT;
        while (isObject && parser.nextToken() == XContentParser.Token.FIELD_NAME) {
            boolean isWanted = key.equals(parser.currentName());
            parser.nextToken();
            if (isWanted) {
                return true;
            }
            parser.skipChildren();
        }
        return false;
    }
}
