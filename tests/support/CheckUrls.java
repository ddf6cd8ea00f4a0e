package spellout;

import java.nio.file.Path;
import java.util.List;

/** Given the value of allow_http and then URLs, says whether a node would start with each. */
final class CheckUrls {
    public static void main(String[] arguments) {
        for (String url : List.of(arguments).subList(1, arguments.length)) {
            try {
                NodeSettings.of(url, Boolean.parseBoolean(arguments[0]), 1000, "", Path.of(""));
                System.out.println("taken");
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage().contains(NodeSettings.ALLOW_HTTP) ? "refused" : "malformed");
            }
        }
    }
}
