package spellout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.tokenattributes.TypeAttribute;
import org.apache.lucene.document.Field;
import org.apache.lucene.index.IndexableField;

/** A value of a text field that is stored as it was, and indexed with the other forms of its terms too. */
final class ExpandedField extends Field {
    private static final int MAX_ADDED_WORDS = 200_000;
    private static final int MAX_WORDS_OF_A_FORM = 500;
    private static final String PROBE = "quartz marble granite";

    private final Expansion expansion;

    private record Wording(List<String> forms, String written) {}

    ExpandedField(IndexableField original, Expansion expansion) {
        super(original.name(), original.stringValue(), original.fieldType());
        this.expansion = expansion;
    }

    @Override
    public TokenStream tokenStream(Analyzer analyzer, TokenStream reuse) {
        List<OverlayFilter.Placed> places;
        try {
            places = suits(analyzer) ? overlays(analyzer) : List.of();
        } catch (IOException | RuntimeException formIsRefused) {
            places = List.of();
        }
        TokenStream authors = analyzer.tokenStream(name, stringValue());
        return places.isEmpty() ? authors : new OverlayFilter(authors, stringValue(), places, !type.omitNorms());
    }

    /**
     * An analyser that keeps the whole value, or its prefixes, has no place for a word. Word pairs beside
     * the annotated field feed a phrase suggester, but for those that the engine keeps for phrase queries.
     */
    private boolean suits(Analyzer analyzer) throws IOException {
        boolean splitsWords = false;
        boolean pairsWords = false;
        try (TokenStream stream = analyzer.tokenStream(name, PROBE)) {
            OffsetAttribute offsets = stream.addAttribute(OffsetAttribute.class);
            TypeAttribute kind = stream.addAttribute(TypeAttribute.class);
            stream.reset();
            while (stream.incrementToken()) {
                splitsWords |= offsets.startOffset() == PROBE.indexOf(' ') + 1;
                pairsWords |= "shingle".equals(kind.type());
            }
            stream.end();
        }
        return splitsWords && (!pairsWords || name.equals(expansion.field()) || name.endsWith("._index_phrase"));
    }

    private List<OverlayFilter.Placed> overlays(Analyzer analyzer) throws IOException {
        Map<Wording, Overlay> known = new HashMap<>();
        List<OverlayFilter.Placed> placed = new ArrayList<>();
        int added = 0;
        for (Expansion.Place place : expansion.places()) {
            Wording wording = new Wording(place.forms(), stringValue().substring(place.start(), place.end()));
            Overlay overlay = known.get(wording);
            if (overlay == null) {
                overlay = overlay(analyzer, wording);
                known.put(wording, overlay);
            }
            added += overlay.words().size();
            if (added > MAX_ADDED_WORDS) {
                break;
            }
            placed.add(new OverlayFilter.Placed(place.start(), place.end(), overlay));
        }
        return placed;
    }

    private Overlay overlay(Analyzer analyzer, Wording wording) throws IOException {
        List<List<Word>> forms = new ArrayList<>();
        for (String form : wording.forms()) {
            forms.add(Word.of(analyzer, name, form));
        }
        forms.removeIf(words -> words.size() > MAX_WORDS_OF_A_FORM || !words.stream().allMatch(Word::isIndexable));
        return Overlay.of(forms, Word.of(analyzer, name, wording.written()));
    }
}
