package spellout;

import java.util.function.Supplier;
import org.opensearch.index.mapper.ParseContext;

/** Shows each mapped document to {@link StaleMeanings}. */
final class MappingHook extends StaleMeanings {
    MappingHook(Supplier<Host> host) {
        super(host);
    }

    @Override
    public void postParse(ParseContext context) {
        if (context.mapperService().fieldType(SIGN) != null) {
            var settings = context.indexSettings().getSettings();
            remove(settings, context.docMapper().meta(), context.sourceToParse().source(), context.rootDoc().getFields());
        }
    }
}
