package spellout;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;

/**
 * Merges overlays into the author's tokens, which keep their terms, positions and offsets. As with the
 * engine's own `synonym` filter, a meaning's later words share positions with the words after the acronym.
 * For one pass only.
 */
final class OverlayFilter extends TokenFilter {
    /** An overlay, and the offsets of the text that it stands for. */
    record Placed(int start, int end, Overlay overlay) {}

    private record Added(String term, int position, Placed at) {}

    private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
    private final PositionIncrementAttribute increment = addAttribute(PositionIncrementAttribute.class);
    private final OffsetAttribute offsets = addAttribute(OffsetAttribute.class);

    private final String value;
    private final List<Placed> places;
    private final boolean hasNorms;
    private final PriorityQueue<Added> waiting = new PriorityQueue<>(Comparator.comparingInt(Added::position));
    private int nextPlace;

    /** The author's next token, or the stream's end, while added words go before it. */
    private State held;
    private boolean ended;
    private int authorsPosition = -1;
    private int authorsStart;

    private int position = -1;
    private int start;
    /** Words that the field's length still lacks. A word counts only where it has a position to itself. */
    private int owed;
    private int countedUntil;

    OverlayFilter(TokenStream input, String value, List<Placed> places, boolean hasNorms) {
        super(input);
        this.value = value;
        this.places = places;
        this.hasNorms = hasNorms;
    }

    @Override
    public boolean incrementToken() throws IOException {
        if (held == null) {
            readAuthors();
            if (!ended && !isAddedNext()) {
                return passAuthors();
            }
            held = captureState();
        }
        if (isAddedNext()) {
            Added added = waiting.remove();
            return emit(added.term(), added.position(), added.at().start(), added.at().end());
        }
        if (ended) {
            // No query has the empty term.
            return hasNorms && owed > 0 && emit("", position + 1, start, start);
        }
        restoreState(held);
        held = null;
        return passAuthors();
    }

    @Override
    public void end() {
        restoreState(held);
        increment.setPositionIncrement(Math.max(0, authorsPosition - position));
    }

    /** Opens the places that the token reaches. One whose words never come is past the analyser's limit. */
    private void readAuthors() throws IOException {
        int before = authorsPosition;
        ended = !input.incrementToken();
        if (ended) {
            input.end();
        }
        authorsPosition += increment.getPositionIncrement();
        authorsStart = offsets.startOffset();
        if (!ended && authorsPosition > before) {
            owed++;
        }
        while (nextPlace < places.size() && isReached(places.get(nextPlace))) {
            Placed place = places.get(nextPlace++);
            List<Word> written = place.overlay().written();
            if (!ended) {
                // The place may begin with stop words, or be one.
                open(place, authorsPosition - (written.isEmpty() ? 1 : written.get(0).position()));
            } else if (written.isEmpty()) {
                open(place, before + 1);
            }
        }
    }

    /** A token may begin before the place, as "(MFA)" does. The word pair "use MFA" belongs to "use". */
    private boolean isReached(Placed place) {
        return authorsStart >= place.start()
            || offsets.endOffset() > place.start()
                && value.substring(authorsStart, place.start()).chars().noneMatch(Character::isWhitespace);
    }

    private void open(Placed place, int wanted) {
        int beginning = Math.max(wanted, Math.max(position, 0));
        place.overlay().words().forEach(word -> waiting.add(new Added(word.term(), beginning + word.position(), place)));
        // The length of a place within another is part of that one's.
        if (place.end() > countedUntil) {
            owed += place.overlay().length();
            countedUntil = place.end();
        }
    }

    private boolean isAddedNext() {
        return !waiting.isEmpty() && (ended || waiting.peek().position() <= authorsPosition);
    }

    private boolean passAuthors() {
        start = authorsStart;
        return moveTo(authorsPosition);
    }

    /**
     * Lucene refuses offsets that go backwards. A word that comes after one of the author's later words can
     * no longer point at its acronym, so it points at no text rather than at the wrong text.
     */
    private boolean emit(String text, int at, int from, int to) {
        clearAttributes();
        term.append(text);
        start = Math.max(start, Math.min(from, authorsStart));
        offsets.setOffset(start, Math.max(start, to));
        return moveTo(at);
    }

    private boolean moveTo(int next) {
        increment.setPositionIncrement(next - position);
        if (next > position) {
            owed--;
        }
        position = next;
        return true;
    }
}
