import com.ibm.mq.headers.*;
import com.ibm.mq.headers.pcf.*;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Has IBM's classes write every header and PCF type, with a different value in each field. */
public final class Headers {
    private static final int[][] FORMS = {{273, 819}, {546, 1208}, {785, 500}, {785, 37}};
    private static final String STRUCTURAL = "StrucId|Version|Encoding|CodedCharSetId|Format|Flags"
            + "|.*(Length|Offset|Offset2|CCSID)|RecsPresent|PutMsgRecFields|Reserved.*|NameValue.*"
            + "|MsgDesc|PCFHeader|(Src|Dest)(Env|Name).*";

    private Headers() {}

    /** Returns the names and values that it has set. */
    private static List<Object> fill(MQHeader header) throws IOException {
        List<Object> set = new ArrayList<>();
        for (Object each : header.fields()) {
            MQHeader.Field field = (MQHeader.Field) each;
            Object old = field.getName().matches(STRUCTURAL) ? null : field.getValue();
            int number = set.size() / 2 + 1;
            Object value = old instanceof Integer ? (Object) (1000 + number)
                    : old instanceof String ? String.valueOf((char) ('A' + number % 26))
                    : old instanceof byte[] bytes ? "x".repeat(bytes.length).getBytes("UTF-8") : null;
            if (value != null) {
                header.setValue(field.getName(), value);
                set.addAll(List.of(field.getName(), value));
            }
        }
        return set;
    }

    private static void write(String format, int[] form, List<Object> expected, MQHeader... parts)
            throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (MQHeader part : parts) {
            part.write(new DataOutputStream(bytes), form[0], form[1]);
        }
        List<Object> words = new ArrayList<>(List.of("message", parts[0].type(), format, form[0], form[1],
                bytes.toByteArray()));
        words.addAll(expected);
        Journal.note(words.toArray());
    }

    private static void write(String format, int[] form, MQHeader header, Object... more) throws IOException {
        List<Object> expected = fill(header);
        expected.addAll(List.of(more));
        write(format, form, expected, header);
    }

    private static void headers(int[] form) throws IOException {
        MQRFH rfh = new MQRFH();
        MQRFH2 rfh2 = new MQRFH2();
        rfh.addNameValuePair("MQPSTopic", "tea");
        rfh2.setFieldValue("usr", "city", "Z\u00fcrich");
        write("MQHRF", form, rfh, ".property", "MQPSTopic=tea");
        write("MQHRF2", form, rfh2, ".property", "usr.city=Z\u00fcrich");
        write("MQDEAD", form, new MQDLH());
        write("MQXMIT", form, new MQXQH());
        write("MQHMDE", form, new MQMDE());
        write("MQCICS", form, new MQCIH());
        write("MQIMS", form, new MQIIH());
        write("MQHREF", form, new MQRMH());
        write("MQHWIH", form, new MQWIH());
        write("MQHSAP", form, new MQSAPH());
        write("MQTRIG", form, new MQTM());
        write("MQHDIST", form, List.of("StrucId", "DH"), new MQDH());
        write("MQHEPCF", form, List.of("StrucId", "EPH"), new MQEPH());
    }

    private static void parameters(int[] form) throws IOException {
        MQCFGR group = new MQCFGR();
        group.setParameter(8011);
        group.addParameter(new MQCFIN(4, 7));
        PCFParameter[] all = {
            new MQCFIN(3, -5), new MQCFIL(1002, new int[] {3, 15}), new MQCFIN64(747, 1L << 40),
            new MQCFIL64(748, new long[] {1, -2}), new MQCFST(2016, "A.Q"),
            new MQCFSL(3011, new String[] {"ONE", "TWO"}), new MQCFBS(7006, new byte[] {1, 2, 3}),
            new MQCFIF(15, 4, 99), new MQCFSF(2013, 18, "x*"), new MQCFBF(7006, 2, new byte[] {9}), group,
        };
        List<MQHeader> parts = new ArrayList<>(List.of(new MQCFH(13, all.length)));
        parts.addAll(List.of(all));
        // IBM's classes garble lists and 64-bit values when they write them little-endian.
        boolean big = form[0] != 546;
        write("MQADMIN", form, List.of("Command", 13, ".pcf.mqia_current_q_depth", -5,
                ".pcf.mqiacf_q_attrs", big ? "3,15" : "?", ".pcf.mqiamo64_get_bytes", big ? 1L << 40 : "?",
                ".pcf.mqiamo64_put_bytes", big ? "1,-2" : "?", ".pcf.mqca_q_name", "A.Q", ".pcf.mqcacf_q_names", "ONE,TWO",
                ".pcf.mqbacf_connection_id", "010203", ".cfif.filtervalue", 99, ".cfsf.filtervalue", "x*",
                ".cfbf.filtervalue", "09",
                ".pcf.mqia_def_input_open_option", 7), parts.toArray(new MQHeader[0]));
    }

    public static void main(String[] arguments) throws IOException {
        for (int[] form : FORMS) {
            headers(form);
            parameters(form);
        }
    }
}
