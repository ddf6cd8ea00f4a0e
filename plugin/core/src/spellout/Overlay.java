package spellout;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * What one place adds to a field. With the author's own words there, it comes to the same terms and the
 * same length whichever form the author wrote, so that BM25 prefers none of them.
 *
 * @param words at positions counted from the place's beginning
 * @param written the author's words there
 * @param length how many words longer the field counts as
 */
record Overlay(List<Word> words, List<Word> written, int length) {
    static Overlay of(List<List<Word>> forms, List<Word> written) {
        Set<Word> words = new LinkedHashSet<>();
        for (List<Word> form : forms) {
            int shift = bestShift(form, words);
            form.forEach(word -> words.add(word.movedBy(shift)));
        }
        // The acronym shares a position with its meaning, but counts as if it stood beside it.
        int length = Math.max(0, positions(words) + 1 - positions(written));
        List<Word> elsewhere = written.stream().filter(word -> !words.remove(word)).toList();
        for (Word own : elsewhere) {
            words.stream().filter(word -> word.term().equals(own.term())).findFirst().ifPresent(words::remove);
        }
        return new Overlay(List.copyOf(words), written, length);
    }

    /** "multifactor authentication" goes where it shares a word with "multi factor authentication". */
    private static int bestShift(List<Word> form, Set<Word> placed) {
        int width = placed.stream().mapToInt(Word::position).max().orElse(0);
        int best = 0;
        long mostShared = 0;
        for (int shift = 0; shift <= width; shift++) {
            int by = shift;
            long shared = form.stream().filter(word -> placed.contains(word.movedBy(by))).count();
            if (shared > mostShared) {
                best = shift;
                mostShared = shared;
            }
        }
        return best;
    }

    private static int positions(Collection<Word> words) {
        return (int) words.stream().mapToInt(Word::position).distinct().count();
    }
}
