package spellout;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.elasticsearch.common.xcontent.XContentHelper;
import org.elasticsearch.xcontent.ToXContent;
import org.elasticsearch.xcontent.XContent;
import org.elasticsearch.xcontent.XContentBuilder;
import org.elasticsearch.xcontent.XContentType;

/** One of the engine's formats for a source. Reading and writing keep the order of keys, and throw only unchecked exceptions. */
record Format(XContent content) {
    static final Format JSON = new Format(XContentType.JSON.xContent());
    static final Format YAML = new Format(XContentType.YAML.xContent());

    private interface Content {
        void writeTo(XContentBuilder builder) throws IOException;
    }

    static Map<String, Object> json(ToXContent query) {
        return JSON.read(JSON.written(builder -> query.toXContent(builder, ToXContent.EMPTY_PARAMS)));
    }

    /** The object at a path of keys; empty if there is none. */
    @SuppressWarnings("unchecked")
    static Map<String, Object> at(Object value, String... keys) {
        for (String key : keys) {
            value = value instanceof Map<?, ?> object ? object.get(key) : null;
        }
        return value instanceof Map<?, ?> object ? (Map<String, Object>) object : Map.of();
    }

    Map<String, Object> read(byte[] bytes) {
        return XContentHelper.convertToMap(content, bytes, 0, bytes.length, true);
    }

    byte[] write(Map<String, Object> object) {
        return written(builder -> builder.map(object));
    }

    private byte[] written(Content value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (XContentBuilder builder = new XContentBuilder(content, bytes)) {
            value.writeTo(builder);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
