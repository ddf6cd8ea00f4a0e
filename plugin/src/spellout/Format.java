package spellout;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Map;
import org.elasticsearch.common.xcontent.XContentHelper;
import org.elasticsearch.xcontent.XContent;
import org.elasticsearch.xcontent.XContentBuilder;
import org.elasticsearch.xcontent.XContentType;

/** One of the engine's formats for a source. Reading and writing keep the order of keys. */
record Format(XContent content) {
    static final Format JSON = new Format(XContentType.JSON.xContent());
    static final Format YAML = new Format(XContentType.YAML.xContent());

    Map<String, Object> read(byte[] bytes) throws IOException {
        return XContentHelper.convertToMap(content, bytes, 0, bytes.length, true);
    }

    byte[] write(Map<String, Object> object) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new XContentBuilder(content, bytes).map(object).close();
        return bytes.toByteArray();
    }
}
