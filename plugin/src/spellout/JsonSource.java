package spellout;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import spellout.JsonMembers.Member;

/** JSON that is compared and edited as bytes. A member is parsed only when its value is needed. */
final class JsonSource extends Source {
    private final List<Member> members;
    private final Map<String, Member> byName = new HashMap<>();

    JsonSource(byte[] bytes, Format format, List<Member> members) {
        super(bytes, format);
        this.members = members;
        members.forEach(member -> byName.put(member.name(), member));
    }

    @Override
    Set<String> names() {
        return byName.keySet();
    }

    @Override
    Object value(String name) throws IOException {
        return byName.containsKey(name) ? format.read(JsonMembers.alone(bytes, byName.get(name))).get(name) : null;
    }

    @Override
    boolean agreesOn(String name, Source other) throws IOException {
        if (other instanceof JsonSource json) {
            Member mine = byName.get(name);
            Member theirs = json.byName.get(name);
            if (Arrays.equals(bytes, mine.valueStart(), mine.end(), json.bytes, theirs.valueStart(), theirs.end())) {
                return true;
            }
        }
        return super.agreesOn(name, other);
    }

    @Override
    byte[] replacing(Set<String> names, Source donor) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(Math.max(bytes.length, donor.bytes.length));
        int opening = members.get(0).start();
        out.write(bytes, 0, opening);
        int previousEnd = opening;
        for (Member member : members) {
            if (!names.contains(member.name())) {
                // Each but the first comes with the comma and spacing before it.
                int from = out.size() == opening ? member.start() : previousEnd;
                out.write(bytes, from, member.end() - from);
            }
            previousEnd = member.end();
        }
        for (Member member : donor instanceof JsonSource json ? json.members : List.<Member>of()) {
            if (names.contains(member.name())) {
                if (out.size() > opening) {
                    out.write(',');
                }
                out.write(donor.bytes, member.start(), member.end() - member.start());
            }
        }
        out.write(bytes, previousEnd, bytes.length - previousEnd);
        return out.toByteArray();
    }
}
