package spellout;

import static spellout.Format.at;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import spellout.SearchTable.Span;

/**
 * A query that searches for words, as JSON.
 *
 * @param field the key that holds the options, in the kinds that search one field; otherwise null
 */
record TextClause(String kind, String field, Map<String, Object> options) {
    static final String EVERY_FIELD = "*";

    private static final Set<String> OF_ONE_FIELD = Set.of("match", "match_phrase", "match_phrase_prefix", "match_bool_prefix");
    private static final Set<String> WITH_SYNTAX = Set.of("query_string", "simple_query_string");
    private static final int MAX_CODE_POINTS = 4_096;
    private static final int FUZZY_TERMS_PER_WORD = 10;

    /** Ranges, escapes, and groups that are negated or name a field: what they apply to takes a parser to tell. */
    private static final Pattern UNSAFE = Pattern.compile("[\\\\\\[\\]{}]|(?:[-!:]|NOT)\\s*\\(");
    private static final Pattern LAST_STAR = Pattern.compile("[^\\s*?\"()](\\*)\\s*$");
    /** As in *:word, but not in *:*, which matches every document. */
    private static final Pattern STAR_AS_FIELD = Pattern.compile("(?<![^\\s(])([-+!]?)\\\\?\\*:\\s*+(?!\\*(?![^\\s)^]))");
    private static final Pattern SIMPLE_SYNTAX = syntax("*");
    private static final Pattern FULL_SYNTAX = syntax("*?");

    static boolean isKind(String kind) {
        return OF_ONE_FIELD.contains(kind) || takesManyFields(kind);
    }

    static boolean takesManyFields(String kind) {
        return kind.equals("combined_fields") || hasDefaultFields(kind);
    }

    /** Whether a clause of this kind may name no field. */
    static boolean hasDefaultFields(String kind) {
        return kind.equals("multi_match") || WITH_SYNTAX.contains(kind);
    }

    /** From the JSON that the engine writes, which is never in a short form. */
    static TextClause of(String kind, Map<String, Object> json) {
        Map<String, Object> body = at(json, kind);
        String field = OF_ONE_FIELD.contains(kind) ? body.keySet().iterator().next() : null;
        return new TextClause(kind, field, field == null ? body : at(body, field));
    }

    Map<String, Object> json() {
        return Map.of(kind, field == null ? options : Map.of(field, options));
    }

    /** A value of null takes the option out. */
    TextClause with(String option, Object value) {
        Map<String, Object> changed = new LinkedHashMap<>(options);
        changed.compute(option, (name, old) -> value);
        return new TextClause(kind, field, changed);
    }

    String text() {
        return options.get("query") instanceof String text ? text : "";
    }

    /** As the clause names them, with wildcards and boosts. None stands for the index's default fields. */
    List<String> fields() {
        if (field != null) {
            return List.of(field);
        }
        if (options.get("fields") instanceof List<?> names && !names.isEmpty()) {
            return names.stream().map(String.class::cast).toList();
        }
        return options.get("default_field") instanceof String name ? List.of(name) : List.of();
    }

    /** Operands that name every field then search those of the clause. */
    TextClause withoutStarAsField() {
        return kind.equals("query_string") && isOneOf("escape", "false")
            ? with("query", STAR_AS_FIELD.matcher(text()).replaceAll(star -> isInQuotes(star.start()) ? "$0" : "$1"))
            : this;
    }

    static String withoutBoost(String field) {
        return field.contains("^") ? field.substring(0, field.indexOf('^')) : field;
    }

    /** In the kinds with a syntax, fuzziness applies only to the words that ask for it. */
    int termsPerWord() {
        return WITH_SYNTAX.contains(kind) || isOneOf("fuzziness", "0") ? 1 : FUZZY_TERMS_PER_WORD;
    }

    /** The known forms in the text. None where another count of words, or a quotation mark, would change what it asks for. */
    List<Span> spans(SearchTable table) {
        String text = text();
        boolean isSafe = isOneOf("minimum_should_match", "1", "100%") && isOneOf("escape", "false") && isOneOf("flags", "ALL", "-1");
        if (!isSafe || text.codePointCount(0, text.length()) > MAX_CODE_POINTS) {
            return List.of();
        }
        if (!WITH_SYNTAX.contains(kind)) {
            return table.find(text, kind.endsWith("_prefix") || String.valueOf(options.get("type")).endsWith("_prefix"));
        }
        boolean isFull = kind.equals("query_string");
        if (isInQuotes(text.length()) || UNSAFE.matcher(text).find() || isFull && text.contains("/")) {
            return List.of();
        }
        Matcher lastStar = LAST_STAR.matcher(text);
        int star = lastStar.find() ? lastStar.start(1) : -1;
        String masked = (isFull ? FULL_SYNTAX : SIMPLE_SYNTAX)
            .matcher(star < 0 ? text : text.substring(0, star) + " " + text.substring(star + 1))
            .replaceAll(syntax -> SearchTable.BARRIER.repeat(syntax.group().length()));
        return table.find(masked, star > 0 && !masked.startsWith(SearchTable.BARRIER, star - 1)).stream()
            .map(span -> new Span(span.start(), span.end() == star ? star + 1 : pastHyphens(span.end()), span.swaps()))
            .toList();
    }

    /** After the quotation mark that ends a swapped form, the hyphen of "KPI-based" would exclude the next word. */
    private int pastHyphens(int place) {
        int end = place;
        while (text().startsWith("-", end)) {
            end++;
        }
        return isInQuotes(place) ? place : end;
    }

    /** What to write for another form at that place in the text. */
    String written(String form, int place) {
        return WITH_SYNTAX.contains(kind) && !isInQuotes(place) ? '"' + form + '"' : form;
    }

    private boolean isInQuotes(int place) {
        return text().chars().limit(place).filter(character -> character == '"').count() % 2 == 1;
    }

    /** An option that is left out has a harmless default. */
    private boolean isOneOf(String option, String... values) {
        return !options.containsKey(option) || List.of(values).contains(options.get(option).toString());
    }

    /**
     * Operands that are negated or name a field; those that are fuzzy or boosted; those with wildcards; operators.
     * Each is tried only where a word begins, or a long word would take quadratic time.
     */
    private static Pattern syntax(String wildcards) {
        return Pattern.compile(String.join("|",
            "(?:(?<![^\\s(+|])[-!]|\\bNOT\\b|(?<![^\\s()\":])[^\\s()\":]++\\s*:)\\s*(?:\"[^\"]*\"|[^\\s\"]+)",
            "(?:\"[^\"]*\"|(?<![^\\s()\"])[^\\s()\"]+)[~^][^\\s\"]*",
            "(?<![^\\s()\"])[^\\s()\"]*[" + wildcards + "][^\\s()\"]*",
            "\\b(?:AND|OR)\\b|&&|[+|()\"]"));
    }
}
