package spellout;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import spellout.JsonMembers.Member;

/** JSON that is edited as bytes, so that 1.10 stays 1.10. A member is parsed only when its value is needed. */
final class JsonSource extends Source {
    private final List<Member> members;
    private final List<String> names;

    JsonSource(byte[] bytes, List<Member> members) {
        super(bytes);
        this.members = members;
        names = members.stream().map(Member::name).toList();
    }

    @Override
    List<String> names() {
        return names;
    }

    @Override
    Map<String, Object> members(Predicate<String> isWanted) {
        if (names.stream().allMatch(isWanted)) {
            return Format.JSON.read(bytes);
        }
        ByteArrayOutputStream object = new ByteArrayOutputStream();
        object.write('{');
        for (Member member : members) {
            if (isWanted.test(member.name())) {
                if (object.size() > 1) {
                    object.write(',');
                }
                object.write(bytes, member.start(), member.end() - member.start());
            }
        }
        object.write('}');
        return Format.JSON.read(object.toByteArray());
    }

    @Override
    byte[] withOwn(Map<String, Object> own) {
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
