package spellout;

import java.util.function.Supplier;
import org.elasticsearch.common.bytes.BytesArray;
import org.elasticsearch.common.bytes.BytesReference;
import org.elasticsearch.index.mapper.DocumentParserContext;

/** Shows each mapped document to {@link StaleMeanings}. */
final class MappingHook extends StaleMeanings {
    MappingHook(Supplier<Host> host) {
        super(host);
    }

    @Override
    public void postParse(DocumentParserContext context) {
        if (context.mappingLookup().getMapper(SIGN) != null) {
            var meta = context.mappingLookup().getMapping().getMeta();
            remove(context.indexSettings().getSettings(), meta, bytes(context), context.rootDoc().getFields());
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
