package spellout;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A rewrite that leaves `_version` as it is, so that an application that sets versions itself still
 * finds its next one free. The engines can do that safely, with `if_seq_no` and `external_gte` at once,
 * but their API refuses the pair. So it is asked for by a pipeline's name, which a node without the
 * plugin refuses in turn. As it passes the pipelines by, it is good only in an index that has our mapping.
 */
final class KeepVersion {
    private static final String PREFIX = "spellout@keep-version:";
    private static final Pattern NAME = Pattern.compile(PREFIX + "(\\d{1,19})");

    private KeepVersion() {}

    static String pipeline(long version) {
        return PREFIX + version;
    }

    /** Asked once the index is known. Our mapping stays after `teardown` has detached the pipeline, and goes on to rewrite. */
    static boolean isAllowedBy(Map<String, Object> mapping) {
        return mapping.get("properties") instanceof Map<?, ?> fields
            && fields.get(Protocol.FIELD) instanceof Map<?, ?> ours
            && ours.get("properties") instanceof Map<?, ?> members
            && members.containsKey("digest");
    }

    /** False if the write does not ask for it properly; it then keeps the name, and fails by it. */
    static boolean grant(Write write) {
        if (write.pipeline() == null || !write.isConditional()) {
            return false;
        }
        Matcher name = NAME.matcher(write.pipeline());
        long version = name.matches() ? Long.parseUnsignedLong(name.group(1)) : -1;
        if (version >= 0) {
            write.keepVersion(version);
        }
        return version >= 0;
    }
}
