package spellout;

import java.net.ProtocolException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The forms that people type, and what each may be swapped for. A test holds it equal to spellout/rewriting/table.py. */
record SearchTable(String model, NavigableMap<String, List<Swap>> forms) {
    /** No form reaches across this character. */
    static final String BARRIER = "\0";

    private static final int FORMAT = 1;
    private static final int MAX_FORM_WORDS = 12;
    private static final int MAX_COMPLETIONS = 8;
    private static final String UNSPACED = "\\u0e00-\\u0eff\\u2e80-\\ud7ff";
    private static final String LETTER = "[\\p{L}\\p{N}_\\u0300-\\u036f&&[^" + UNSPACED + "]]";
    private static final Pattern WORD = Pattern.compile(
        "[\\p{L}\\p{N}&&[" + UNSPACED + "]]|" + LETTER + "++(?:['’.]" + LETTER + "++)*+|&");
    private static final Pattern IGNORED = Pattern.compile("[\\u0300-\\u036f'’.]");

    /**
     * @param pairs a document must have one of these, if there are any
     * @param besideTyped multiplies the boost in a document that also has the form that was typed
     */
    record Swap(String text, double boost, double besideTyped, List<String> pairs) {}

    record Span(int start, int end, List<Swap> swaps) {}

    static SearchTable of(Map<String, Object> json) throws ProtocolException {
        if (!Integer.valueOf(FORMAT).equals(json.get("format"))) {
            throw new ProtocolException("its search table is not in format " + FORMAT + ", so it is of another release");
        }
        try {
            NavigableMap<String, List<Swap>> forms = new TreeMap<>();
            ((Map<?, ?>) json.get("forms"))
                .forEach((form, swaps) -> forms.put((String) form, ((List<?>) swaps).stream().map(SearchTable::swap).toList()));
            return new SearchTable(json.get("model").toString(), forms);
        } catch (ClassCastException | NullPointerException e) {
            throw new ProtocolException("its search table is malformed");
        }
    }

    static int countWords(String text) {
        return (int) WORD.matcher(text).results().count();
    }

    /** From left to right, the longest first. They may overlap. With `isPrefix`, the last word may be half typed. */
    List<Span> find(String text, boolean isPrefix) {
        List<MatchResult> found = WORD.matcher(text).results().toList();
        List<String> words = found.stream().map(word -> plain(word.group())).toList();
        List<Span> spans = new ArrayList<>();
        for (int first = 0; first < words.size(); first++) {
            int start = found.get(first).start();
            int barrier = text.indexOf(BARRIER, start);
            int longest = beginsLongerForm(words.get(first)) ? MAX_FORM_WORDS : 1;
            for (int last = Math.min(words.size(), first + longest) - 1; last >= first; last--) {
                int end = found.get(last).end();
                if (barrier < 0 || barrier >= end) {
                    List<Swap> swaps = lookUp(words.subList(first, last + 1), isPrefix && last == words.size() - 1);
                    if (!swaps.isEmpty()) {
                        spans.add(new Span(start, end, swaps));
                    }
                }
            }
        }
        return spans;
    }

    /** Most words do not, which spares most searches nearly all the look-ups. */
    private boolean beginsLongerForm(String word) {
        return Stream.of(word + " ", stems(List.of(word)) + " ").anyMatch(prefix -> Objects.toString(forms.ceilingKey(prefix), "").startsWith(prefix));
    }

    private List<Swap> lookUp(List<String> words, boolean mayBeHalfTyped) {
        List<Swap> swaps = forms.get(String.join(" ", words));
        if (swaps == null) {
            swaps = forms.get(words.size() == 1 ? lower(words.get(0)) : stems(words));
        }
        if (swaps != null) {
            return swaps;
        }
        int last = words.size() - 1;
        return mayBeHalfTyped && last > 0 ? completions(stems(words.subList(0, last)) + " " + lower(words.get(last))) : List.of();
    }

    private List<Swap> completions(String prefix) {
        var completed = forms.subMap(prefix, prefix + Character.MAX_VALUE).values().stream().limit(MAX_COMPLETIONS + 1).toList();
        return completed.size() > MAX_COMPLETIONS ? List.of() : completed.stream().flatMap(List::stream).distinct().toList();
    }

    private static String plain(String word) {
        return word.equals("&") ? "and" : IGNORED.matcher(Normalizer.normalize(word, Normalizer.Form.NFKD)).replaceAll("");
    }

    private static String lower(String word) {
        return word.toLowerCase(Locale.ROOT);
    }

    private static String stems(List<String> words) {
        return words.stream()
            .map(SearchTable::lower)
            .map(word -> word.endsWith("s") && word.codePointCount(0, word.length()) > 3 ? word.substring(0, word.length() - 1) : word)
            .collect(Collectors.joining(" "));
    }

    private static Swap swap(Object json) {
        Map<?, ?> swap = (Map<?, ?>) json;
        return new Swap(
            swap.get("text").toString(),
            ((Number) swap.get("boost")).doubleValue(),
            swap.get("beside_typed") instanceof Number factor ? factor.doubleValue() : 1,
            swap.get("pairs") instanceof List<?> pairs ? pairs.stream().map(String.class::cast).toList() : List.of());
    }
}
