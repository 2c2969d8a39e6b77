import com.ibm.mq.exits.MQCD;
import com.ibm.mq.exits.MQCSP;
import com.ibm.mq.exits.MQCXP;
import com.ibm.mq.exits.WMQSecurityExit;
import com.ibm.mq.exits.WMQSendExit;
import com.ibm.mq.constants.CMQC;
import com.ibm.mq.constants.CMQXC;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** The channel exits of the scenarios. */
final class Exits {
    static final String TOKEN = "eyJhbGciOiJub25lIn0.eyJzdWIiOiJodW50ZXIyIn0.c2lnbmVk";
    private static final int PLAIN_START = 44;

    private Exits() {}

    /** Sends a greeting of its own, or gives the client a token. */
    record Security(boolean withToken) implements WMQSecurityExit {
        @Override
        public ByteBuffer channelSecurityExit(MQCXP parameters, MQCD channel, ByteBuffer data) {
            parameters.setExitResponse(CMQXC.MQXCC_OK);
            if (withToken && parameters.getExitReason() == CMQXC.MQXR_SEC_PARMS) {
                MQCSP credentials = new MQCSP(parameters.getJmqiEnvironment());
                credentials.setVersion(CMQC.MQCSP_VERSION_3);
                credentials.setAuthenticationType(CMQC.MQCSP_AUTH_ID_TOKEN);
                credentials.setToken(TOKEN);
                parameters.setSecurityParms(credentials);
            } else if (!withToken && parameters.getExitReason() == CMQXC.MQXR_INIT_SEC) {
                parameters.setExitResponse(CMQXC.MQXCC_SEND_SEC_MSG);
                ByteBuffer greeting = ByteBuffer.wrap("open sesame".getBytes(StandardCharsets.UTF_8));
                return greeting.position(greeting.limit());
            }
            return data;
        }
    }

    /** Scrambles what follows the API header, once the connection is made. */
    static final class Scrambler implements WMQSendExit {
        private static final int TYPE_OFFSET = 9;
        private static final byte MQCONN = (byte) 0x81;
        private boolean on;

        @Override
        public ByteBuffer channelSendExit(MQCXP parameters, MQCD channel, ByteBuffer data) {
            for (int i = PLAIN_START; on && data != null && i < data.limit(); i++) {
                data.put(i, (byte) (data.get(i) ^ 0x5A));
            }
            on |= data != null && data.limit() > TYPE_OFFSET && data.get(TYPE_OFFSET) == MQCONN;
            return data == null ? null : data.position(data.limit());
        }
    }
}
