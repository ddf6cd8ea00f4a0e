package spellout;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import spellout.JsonMembers.Member;

/** JSON that is edited as bytes, so that 1.10 stays 1.10. A member is parsed only when its value is needed. */
final class JsonSource extends Source {
    private final List<Member> members;
    private final Map<String, Member> byName = new HashMap<>();

    JsonSource(byte[] bytes, List<Member> members) {
        super(bytes);
        this.members = members;
        members.forEach(member -> byName.put(member.name(), member));
    }

    @Override
    Set<String> names() {
        return byName.keySet();
    }

    @Override
    Object value(String name) throws IOException {
        return byName.containsKey(name) ? Format.JSON.read(JsonMembers.alone(bytes, byName.get(name))).get(name) : null;
    }

    @Override
    byte[] withOwn(Map<String, Object> own) throws IOException {
        byte[] added = Format.JSON.write(own);
        ByteArrayOutputStream out = new ByteArrayOutputStream(bytes.length + added.length);
        int opening = members.get(0).start();
        out.write(bytes, 0, opening);
        int previousEnd = opening;
        for (Member member : members) {
            if (!OwnObject.isKey(member.name())) {
                // Each but the first comes with the comma and spacing before it.
                int from = out.size() == opening ? member.start() : previousEnd;
                out.write(bytes, from, member.end() - from);
            }
            previousEnd = member.end();
        }
        if (out.size() > opening && !own.isEmpty()) {
            out.write(',');
        }
        // Without its braces.
        out.write(added, 1, added.length - 2);
        out.write(bytes, previousEnd, bytes.length - previousEnd);
        return out.toByteArray();
    }
}
