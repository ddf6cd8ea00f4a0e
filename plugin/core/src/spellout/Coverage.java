package spellout;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Set;

/** What an index's final pipeline says of us. */
record Coverage(TextFields fields, boolean paused) {
    /** Followed by setup's record, as in spellout/setup/pipelines.py. */
    private static final String DESCRIPTION = "Managed by `spellout setup`; do not edit. ";

    /** Our processor, on either engine. */
    interface OwnProcessor {
        TextFields fields();
    }

    /** Null if the pipeline has nothing to do with us. A paused one has no processor to ask, but its description. */
    static Coverage of(List<?> processors, String description, Format json) {
        for (Object processor : processors) {
            if (processor instanceof OwnProcessor ours) {
                return new Coverage(ours.fields(), false);
            }
        }
        if (description == null || !description.startsWith(DESCRIPTION)) {
            return null;
        }
        try {
            var options = new HashMap<>(json.read(description.substring(DESCRIPTION.length()).getBytes(UTF_8)));
            return new Coverage(new TextFields(options, (option, reason) -> new IllegalArgumentException(reason)), true);
        } catch (IOException | RuntimeException editedByHand) {
            return null;
        }
    }

    /** Whether a partial document with these members can change the text, or our object. */
    boolean isTouchedBy(Set<String> names) {
        return names.stream().anyMatch(OwnObject::isKey) || fields.paths().stream().anyMatch(path -> reaches(names, path));
    }

    private static boolean reaches(Set<String> names, String path) {
        return names.stream().anyMatch(name -> path.equals(name) || path.startsWith(name + "."));
    }
}
