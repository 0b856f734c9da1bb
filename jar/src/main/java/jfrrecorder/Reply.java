package jfrrecorder;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A line of the agent's JSON, which escapes every quote in a text by its number. */
final class Reply {
    private static final Pattern ESCAPE = Pattern.compile("\\\\u([0-9a-f]{4})");

    private final String json;

    Reply(String json) {
        this.json = json;
        if (!flag("ok")) {
            throw new RecorderException(text("error"));
        }
    }

    Reply ended() {
        return new Reply(json.replace("\"recording\": true", "\"recording\": false"));
    }

    boolean flag(String name) {
        return json.contains("\"" + name + "\": true");
    }

    long number(String name) {
        return Long.parseLong(find("\"" + name + "\": (\\d+)"));
    }

    String text(String name) {
        return unescaped(find("\"" + name + "\": \"([^\"]*)"));
    }

    /** The message of the notice with this code, or null. */
    String notice(String code) {
        return unescaped(find("\"code\": \"" + code + "\", \"message\": \"([^\"]*)"));
    }

    private String find(String pattern) {
        Matcher match = Pattern.compile(pattern).matcher(json);
        return match.find() ? match.group(1) : null;
    }

    private static String unescaped(String text) {
        if (text == null) {
            return null;
        }
        StringBuffer plain = new StringBuffer();
        Matcher escape = ESCAPE.matcher(text);
        while (escape.find()) {
            escape.appendReplacement(plain, "");
            plain.append((char) Integer.parseInt(escape.group(1), 16));
        }
        return escape.appendTail(plain).toString();
    }
}
