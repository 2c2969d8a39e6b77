import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** What the application did and got, as lines of words in hex, for the tests to expect. */
final class Journal {
    private Journal() {}

    static synchronized void note(Object... words) {
        StringBuilder line = new StringBuilder("#");
        for (Object word : words) {
            byte[] bytes = word instanceof byte[] raw
                    ? HexFormat.of().formatHex(raw).getBytes(StandardCharsets.UTF_8)
                    : String.valueOf(word).getBytes(StandardCharsets.UTF_8);
            line.append(' ').append(HexFormat.of().formatHex(bytes));
        }
        System.out.println(line);
    }

    /** Text that is long, and worth compressing. */
    static String lines(int length) {
        StringBuilder text = new StringBuilder();
        for (int line = 0; text.length() < length; line++) {
            text.append("line ").append(line).append(" ").append("-".repeat(line % 40));
        }
        return text.substring(0, length);
    }
}
