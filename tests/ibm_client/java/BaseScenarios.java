import static com.ibm.mq.constants.CMQC.*;

import com.ibm.mq.MQAsyncStatus;
import com.ibm.mq.MQDestination;
import com.ibm.mq.MQDistributionList;
import com.ibm.mq.MQDistributionListItem;
import com.ibm.mq.MQEnvironment;
import com.ibm.mq.MQException;
import com.ibm.mq.MQGetMessageOptions;
import com.ibm.mq.MQMessage;
import com.ibm.mq.MQPutMessageOptions;
import com.ibm.mq.MQQueue;
import com.ibm.mq.MQQueueManager;
import com.ibm.mq.MQTopic;
import java.io.IOException;
import java.util.Hashtable;
import java.util.List;
import java.util.Vector;

/** What applications do with IBM's classes for Java. */
final class BaseScenarios {
    private static final int BOTH_WAYS = MQOO_OUTPUT | MQOO_INPUT_SHARED | MQOO_BROWSE;

    private final Hashtable<String, Object> properties = new Hashtable<>();
    private MQQueueManager manager;

    BaseScenarios(int port, String channel) {
        List<String> settings = List.of(channel.split("[.]"));
        properties.put(HOST_NAME_PROPERTY, Driver.HOST);
        properties.put(PORT_PROPERTY, port);
        properties.put(CHANNEL_PROPERTY, channel);
        properties.put(APPNAME_PROPERTY, "judge");
        MQEnvironment.msgCompList = new Vector<>(List.of(Driver.technique(settings)));
        MQEnvironment.hdrCompList = new Vector<>(List.of(settings.contains("SYS") ? 8 : 0));
        if (settings.contains("TLS")) {
            properties.put(SSL_CIPHER_SUITE_PROPERTY, Driver.CIPHER);
        }
        if (settings.contains("CSP") || settings.contains("UID")) {
            properties.put(USER_ID_PROPERTY, "alice");
            properties.put(PASSWORD_PROPERTY, "hunter2");
            properties.put(USE_MQCSP_AUTHENTICATION_PROPERTY, settings.contains("CSP"));
        }
        if (settings.contains("SEC") || settings.contains("TOKEN")) {
            properties.put(CHANNEL_SECURITY_EXIT_PROPERTY, new Exits.Security(settings.contains("TOKEN")));
        }
        if (settings.contains("XOR")) {
            properties.put(CHANNEL_SEND_EXIT_PROPERTY, new Exits.Scrambler());
        }
    }

    void run(String scenario) throws MQException, IOException, InterruptedException {
        try {
            manager = new MQQueueManager("QM1", properties);
        } catch (MQException refusal) {
            Journal.note("failed", "MQCONN", refusal.reasonCode);
            return;
        }
        MQQueue queue = manager.accessQueue("APP.Q", BOTH_WAYS | MQOO_INQUIRE | MQOO_SET);
        put(queue, "APP.Q", text("first, in Z\u00fcrich"), 0);
        get(queue, "APP.Q", new MQMessage(), 0, 0);
        if (!scenario.equals("hello")) {
            longMessages(queue);
            unitsOfWork(queue);
            failures(queue);
        }
        if (scenario.equals("all")) {
            attributes(queue);
            properties(queue);
            distributionList();
            publications();
            asynchronousPuts(queue);
        }
        if (scenario.equals("idle")) {
            Thread.sleep(2500);
        }
        queue.close();
        manager.disconnect();
    }

    private static MQMessage text(String text) throws IOException {
        MQMessage message = new MQMessage();
        message.format = MQFMT_STRING;
        message.characterSet = 1208;
        message.writeString(text);
        return message;
    }

    private static String textOf(MQMessage message) throws IOException {
        message.seek(0);
        return message.readStringOfByteLength(message.getDataLength());
    }

    private static MQPutMessageOptions putOptions(int options) {
        MQPutMessageOptions made = new MQPutMessageOptions();
        made.options = options;
        return made;
    }

    private static void put(MQDestination to, String name, MQMessage message, int options)
            throws IOException {
        int reason = 0;
        try {
            to.put(message, putOptions(options));
        } catch (MQException refusal) {
            reason = refusal.reasonCode;
        }
        Journal.note("put", name, textOf(message), reason, reason == 0 ? message.messageId : "");
    }

    private static MQMessage get(MQDestination from, String name, MQMessage message, int options,
            int wait) throws IOException {
        MQGetMessageOptions made = new MQGetMessageOptions();
        made.options = options | (wait > 0 ? MQGMO_WAIT : 0);
        made.waitInterval = wait;
        try {
            from.get(message, made);
            Journal.note("got", name, textOf(message), 0, message.messageId);
        } catch (MQException refusal) {
            Journal.note("failed", "MQGET", refusal.reasonCode);
        }
        return message;
    }

    private void longMessages(MQQueue queue) throws IOException {
        for (int length : new int[] {600, 6001, 70_003}) {
            put(queue, "APP.Q", text(Journal.lines(length)), MQPMO_NEW_MSG_ID);
            get(queue, "APP.Q", new MQMessage(), 0, 0);
        }
    }

    private void unitsOfWork(MQQueue queue) throws MQException, IOException {
        put(queue, "APP.Q", text("dropped"), MQPMO_SYNCPOINT);
        manager.backout();
        Journal.note("ended", "backed out");
        put(queue, "APP.Q", text("kept"), MQPMO_SYNCPOINT);
        manager.commit();
        Journal.note("ended", "committed");
        get(queue, "APP.Q", new MQMessage(), MQGMO_BROWSE_FIRST, 0);
        get(queue, "APP.Q", new MQMessage(), MQGMO_SYNCPOINT, 0);
        manager.backout();
        Journal.note("ended", "backed out");
        get(queue, "APP.Q", new MQMessage(), 0, 0);
    }

    private void failures(MQQueue queue) throws MQException, IOException {
        get(queue, "APP.Q", new MQMessage(), 0, 0);
        get(queue, "APP.Q", new MQMessage(), 0, 100);
        MQQueue full = manager.accessQueue("FULL.Q", MQOO_OUTPUT);
        put(full, "FULL.Q", text("too much"), 0);
        full.close();
        try {
            manager.accessQueue("NO.SUCH.Q", MQOO_OUTPUT);
        } catch (MQException refusal) {
            Journal.note("failed", "MQOPEN", refusal.reasonCode);
        }
        MQMessage message = text("by MQPUT1");
        manager.put("OTHER.Q", message);
        Journal.note("put", "OTHER.Q", "by MQPUT1", 0, message.messageId);
    }

    private static void attributes(MQQueue queue) throws MQException {
        Journal.note("shown", "ibmmq.pcf.mqia_max_q_depth == " + queue.getMaximumDepth());
        Journal.note("shown", "ibmmq.pcf.mqca_q_desc == \"" + queue.getDescription().trim() + "\"");
        queue.setTriggerData("wake up");
        Journal.note("shown", "ibmmq.mqi == \"MQSET\" && ibmmq.pcf.mqca_trigger_data contains \"wake up\"");
    }

    private static void properties(MQQueue queue) throws MQException, IOException {
        MQMessage message = text("with properties");
        message.setIntProperty("count", -42);
        message.setLongProperty("big", 1L << 40);
        message.setStringProperty("shop.city", "Gen\u00e8ve <&>");
        message.setBytesProperty("raw", new byte[] {1, 2, -1});
        put(queue, "APP.Q", message, 0);
        MQMessage got = get(queue, "APP.Q", new MQMessage(), MQGMO_PROPERTIES_IN_HANDLE, 0);
        for (String name : List.of("usr.count", "usr.big", "shop.city")) {
            Journal.note("shown", "ibmmq.property == \"" + name + "=" + got.getObjectProperty(name) + "\"");
        }
    }

    private void distributionList() throws MQException, IOException {
        MQDistributionListItem[] items = new MQDistributionListItem[3];
        for (int i = 0; i < items.length; i++) {
            items[i] = new MQDistributionListItem();
            items[i].queueName = "LIST." + i;
            items[i].feedback = 65536 + i;
        }
        MQDistributionList list = manager.accessDistributionList(items, MQOO_OUTPUT);
        MQPutMessageOptions options = putOptions(0);
        options.recordFields = MQPMRF_FEEDBACK;
        list.put(text("to many"), options);
        list.close();
        Journal.note("put", "LIST.0+LIST.1+LIST.2", "to many", 0, "?");
        Journal.note("shown", "ibmmq.pmr.feedback == 65538");
    }

    private void publications() throws MQException, IOException {
        String name = "prices/\u00e4pple";
        MQTopic subscriber = manager.accessTopic(name, "", MQTOPIC_OPEN_AS_SUBSCRIPTION, MQSO_CREATE);
        MQTopic publisher = manager.accessTopic(name, "", MQTOPIC_OPEN_AS_PUBLICATION, MQOO_OUTPUT);
        put(publisher, name, text("two francs"), 0);
        get(subscriber, name, new MQMessage(), 0, 0);
        int count = subscriber.getSubscriptionReference().requestPublicationUpdate(0);
        Journal.note("shown", "ibmmq.response_to && ibmmq.sro.numpubs == " + count);
        publisher.close();
        subscriber.close();
    }

    private void asynchronousPuts(MQQueue queue) throws MQException, IOException {
        queue.put(text("not waited for"), putOptions(MQPMO_ASYNC_RESPONSE));
        Journal.note("put", "APP.Q", "not waited for", "?", "?");
        MQAsyncStatus status = manager.getAsyncStatus();
        Journal.note("shown", "ibmmq.response_to && ibmmq.sts.putsuccesscount == " + status.putSuccessCount);
    }
}
