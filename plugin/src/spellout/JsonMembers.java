package spellout;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Finds where the members of a JSON object lie, which the engines' parsers do not tell. It decodes
 * no value and leaves checking to the engine. Like the engines, it allows comments.
 */
final class JsonMembers {
    private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

    /** From the opening quote of its name to the end of its value. */
    record Member(String name, int start, int end) {}

    private final byte[] json;
    private int at;

    private JsonMembers(byte[] json) {
        this.json = json;
        int mark = BYTE_ORDER_MARK.length;
        at = json.length >= mark && Arrays.equals(json, 0, mark, BYTE_ORDER_MARK, 0, mark) ? mark : 0;
    }

    /** Null unless the bytes are an object in UTF-8 that has members. */
    static List<Member> of(byte[] json) {
        return new JsonMembers(json).members();
    }

    private List<Member> members() {
        List<Member> members = new ArrayList<>();
        for (char before = '{'; next() == before; before = ',') {
            at++;
            if (next() != '"') {
                return null;
            }
            int start = at;
            skipString();
            int nameEnd = at;
            if (next() != ':') {
                return null;
            }
            at++;
            next();
            int end = skipValue();
            members.add(new Member(name(start, nameEnd), start, end));
        }
        return next() == '}' && !members.isEmpty() ? members : null;
    }

    private String name(int start, int end) {
        String name = new String(json, start + 1, end - start - 2, UTF_8);
        return name.indexOf('\\') < 0 ? name : Format.JSON.read(("{\"" + name + "\":0}").getBytes(UTF_8)).keySet().iterator().next();
    }

    /** Returns where the value ends, and stops at the comma or brace after it. */
    private int skipValue() {
        int end = at;
        int depth = 0;
        for (int next = next(); next >= 0 && (depth > 0 || next != ',' && next != '}'); next = next()) {
            if (next == '"') {
                skipString();
            } else {
                depth += next == '{' || next == '[' ? 1 : next == '}' || next == ']' ? -1 : 0;
                at++;
            }
            end = at;
        }
        return end;
    }

    private void skipString() {
        do {
            at += json[at] == '\\' ? 2 : 1;
        } while (at < json.length && json[at] != '"');
        at++;
    }

    /** Passes white space and comments, and returns the byte after them, or -1 at the end. */
    private int next() {
        while (at < json.length) {
            if (startsWith('/', '*')) {
                for (at += 2; at < json.length && !startsWith('*', '/');) {
                    at++;
                }
                at += 2;
            } else if (startsWith('/', '/')) {
                while (at < json.length && json[at] != '\n' && json[at] != '\r') {
                    at++;
                }
            } else if (json[at] == ' ' || json[at] == '\t' || json[at] == '\n' || json[at] == '\r') {
                at++;
            } else {
                return json[at] & 0xFF;
            }
        }
        return -1;
    }

    private boolean startsWith(char first, char second) {
        return json[at] == first && at + 1 < json.length && json[at + 1] == second;
    }
}
