package spellout;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * One entry of `expansions` (see spellout/indexed/expansions.py), laid over the value that it names.
 *
 * @param field the field that was annotated; copies of its value may be in others
 */
record Expansion(String field, List<Place> places) {
    private static final int MAX_FORMS = 32;
    private static final int MAX_FORM_LENGTH = 1_000;

    /** The value has one of `forms` from `start` to `end`, in Java's own units. */
    record Place(int start, int end, List<String> forms) {}

    /** Anyone may have written the entry. Null unless it is well made and lies within the value. */
    static Expansion read(Map<?, ?> entry, String value) {
        if (!(entry.get("field") instanceof String field
            && entry.get("forms") instanceof List<?> lists
            && entry.get("places") instanceof List<?> numbers
            && lists.stream().allMatch(List.class::isInstance))) {
            return null;
        }
        List<List<String>> forms = lists.stream().map(list -> forms((List<?>) list)).toList();
        List<Place> places = new ArrayList<>();
        try {
            int start = 0;
            for (int i = 0; i < numbers.size(); i += 3) {
                start = value.offsetByCodePoints(start, count(numbers.get(i)));
                int length = count(numbers.get(i + 1));
                if (length <= MAX_FORM_LENGTH) {
                    places.add(new Place(start, value.offsetByCodePoints(start, length), forms.get(count(numbers.get(i + 2)))));
                }
            }
        } catch (IndexOutOfBoundsException outside) {
            return null;
        }
        return new Expansion(field, places);
    }

    private static List<String> forms(List<?> list) {
        return list.stream()
            .filter(form -> form instanceof String text && text.length() <= MAX_FORM_LENGTH)
            .map(String.class::cast)
            .limit(MAX_FORMS)
            .toList();
    }

    private static int count(Object number) {
        if (number instanceof Integer count && count >= 0) {
            return count;
        }
        throw new IndexOutOfBoundsException();
    }
}
