package spellout;

import java.io.IOException;
import java.util.Map;

/** One of the engine's formats for a source. Both methods keep the order of keys. */
interface Format {
    /** "json", "yaml", "cbor" or "smile". */
    String name();

    Map<String, Object> read(byte[] bytes) throws IOException;

    byte[] write(Map<String, Object> object) throws IOException;
}
