package spellout;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import org.elasticsearch.common.xcontent.XContentHelper;
import org.elasticsearch.xcontent.XContentBuilder;
import org.elasticsearch.xcontent.XContentFactory;
import org.elasticsearch.xcontent.XContentType;

record ContentFormat(XContentType type) implements Format {
    static final Format JSON = new ContentFormat(XContentType.JSON);

    @SuppressWarnings("deprecation") // A stored source has no type beside it, so the engine guesses in the same way.
    static Format of(byte[] bytes) {
        return new ContentFormat(XContentFactory.xContentType(bytes));
    }

    @Override
    public String name() {
        return type.canonical().queryParameter();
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
