package spellout;

import java.io.IOException;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.FieldType;
import org.apache.lucene.index.IndexOptions;

/** The terms that only expansion gave a document. By them a query can ask for the author's own words. */
final class ImpliedField extends Field {
    static final String NAME = Protocol.FIELD + ".implied";

    private static final String MARKER = "~expanded";
    private static final FieldType TYPE = new FieldType();

    static {
        TYPE.setIndexOptions(IndexOptions.DOCS);
        TYPE.setOmitNorms(true);
        TYPE.freeze();
    }

    private final Collection<String> forms;
    private final Collection<String> texts;

    ImpliedField(Collection<String> forms, Collection<String> texts) {
        super(NAME, "", TYPE);
        this.forms = forms;
        this.texts = texts;
    }

    @Override
    public TokenStream tokenStream(Analyzer analyzer, TokenStream reuse) {
        List<String> implied;
        try {
            implied = implied(analyzer);
        } catch (IOException | RuntimeException textIsRefused) {
            implied = List.of();
        }
        Iterator<String> terms = Stream.concat(Stream.of(MARKER), implied.stream()).iterator();
        return new TokenStream() {
            private final CharTermAttribute term = addAttribute(CharTermAttribute.class);

            @Override
            public boolean incrementToken() {
                clearAttributes();
                boolean hasMore = terms.hasNext();
                if (hasMore) {
                    term.append(terms.next());
                }
                return hasMore;
            }
        };
    }

    private List<String> implied(Analyzer analyzer) throws IOException {
        CharArraySet added = new CharArraySet(forms.size(), false);
        for (String form : forms) {
            Word.of(analyzer, NAME, form).stream().filter(Word::isIndexable).forEach(word -> added.add(word.term()));
        }
        CharArraySet written = new CharArraySet(added.size(), false);
        for (String text : texts) {
            try (TokenStream stream = analyzer.tokenStream(NAME, text)) {
                CharTermAttribute term = stream.getAttribute(CharTermAttribute.class);
                stream.reset();
                while (written.size() < added.size() && stream.incrementToken()) {
                    if (added.contains(term.buffer(), 0, term.length()) && !written.contains(term.buffer(), 0, term.length())) {
                        written.add(term.toString());
                    }
                }
            }
        }
        return added.stream().filter(term -> !written.contains(term)).map(term -> new String((char[]) term)).toList();
    }
}
