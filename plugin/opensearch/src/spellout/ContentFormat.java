package spellout;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import org.opensearch.common.xcontent.XContentHelper;
import org.opensearch.core.xcontent.MediaType;
import org.opensearch.core.xcontent.MediaTypeRegistry;
import org.opensearch.core.xcontent.XContentBuilder;

record ContentFormat(MediaType type) implements Format {
    static final Format JSON = new ContentFormat(MediaTypeRegistry.JSON);

    @SuppressWarnings("deprecation") // A stored source has no type beside it, so the engine guesses in the same way.
    static Format of(byte[] bytes) {
        return new ContentFormat(MediaTypeRegistry.mediaTypeFromBytes(bytes, 0, bytes.length));
    }

    @Override
    public String name() {
        return type.subtype();
    }

    @Override
    public Map<String, Object> read(byte[] bytes) {
        return XContentHelper.convertToMap(type.xContent(), bytes, 0, bytes.length, true);
    }

    @Override
    public byte[] write(Map<String, Object> object) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new XContentBuilder(type.xContent(), bytes).map(object).close();
        return bytes.toByteArray();
    }
}
