package spellout;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;

/** A term of an analysed phrase. */
record Word(String term, int position) {
    static List<Word> of(Analyzer analyzer, String field, String phrase) throws IOException {
        List<Word> words = new ArrayList<>();
        try (TokenStream stream = analyzer.tokenStream(field, phrase)) {
            CharTermAttribute term = stream.getAttribute(CharTermAttribute.class);
            PositionIncrementAttribute increment = stream.addAttribute(PositionIncrementAttribute.class);
            stream.reset();
            int position = -1;
            while (stream.incrementToken()) {
                position += increment.getPositionIncrement();
                words.add(new Word(term.toString(), position));
            }
            stream.end();
        }
        return words;
    }

    boolean isIndexable() {
        return term.length() <= Protocol.MAX_TERM_LENGTH;
    }

    Word movedBy(int positions) {
        return new Word(term, position + positions);
    }
}
