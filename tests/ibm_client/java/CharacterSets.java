import com.ibm.mq.headers.CCSID;
import java.io.IOException;
import java.nio.charset.CharsetEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Enumeration;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;

/**
 * Prints a line for each CCSID that IBM's client can write: the CCSID, Java's name for it, and in
 * hex the characters that survive a round trip: as UTF-8, as the client writes each, and as it
 * writes them all. The line of a further CCSID with the same name ends after that name.
 */
@SuppressWarnings("deprecation") // CCSID.convert is what the header classes use.
public final class CharacterSets {
    private CharacterSets() {}

    private static String repertoire(int ccsid) throws IOException {
        CharsetEncoder encoder = CCSID.getEncoder(ccsid);
        StringBuilder text = new StringBuilder();
        for (char c = 1; c < 0xFFFD; c++) {
            String one = String.valueOf(c);
            if (c != 0xFEFF && !Character.isSurrogate(c) && encoder.canEncode(c)
                    && CCSID.convert(CCSID.convert(one, ccsid), ccsid).equals(one)) {
                text.append(c);
            }
        }
        return text.toString();
    }

    private static String written(int ccsid) throws IOException {
        HexFormat hex = HexFormat.of();
        String text = repertoire(ccsid);
        StringJoiner codes = new StringJoiner(",");
        for (char c : text.toCharArray()) {
            codes.add(hex.formatHex(CCSID.convert(String.valueOf(c), ccsid)));
        }
        return " " + hex.formatHex(text.getBytes(StandardCharsets.UTF_8)) + " " + codes + " "
                + hex.formatHex(CCSID.convert(text, ccsid));
    }

    public static void main(String[] arguments) {
        TreeSet<Integer> ccsids = new TreeSet<>();
        for (Enumeration<?> all = CCSID.getCCSIDs(); all.hasMoreElements();) {
            ccsids.add(Integer.valueOf(all.nextElement().toString()));
        }
        Set<String> names = new HashSet<>();
        for (int ccsid : ccsids) {
            try {
                CCSID.getEncoder(ccsid);
                String name = CCSID.getCodepage(ccsid);
                System.out.println(ccsid + " " + name + (names.add(name) ? written(ccsid) : ""));
            } catch (IOException | UnsupportedOperationException | IllegalArgumentException error) {
                System.err.println(ccsid + ": " + error);
            }
        }
    }
}
