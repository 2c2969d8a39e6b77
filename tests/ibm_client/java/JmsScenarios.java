import com.ibm.mq.jms.MQXAConnectionFactory;
import com.ibm.msg.client.wmq.WMQConstants;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Vector;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.jms.Connection;
import javax.jms.Destination;
import javax.jms.JMSException;
import javax.jms.MapMessage;
import javax.jms.Message;
import javax.jms.MessageConsumer;
import javax.jms.MessageProducer;
import javax.jms.Session;
import javax.jms.StreamMessage;
import javax.jms.TemporaryQueue;
import javax.jms.TextMessage;
import javax.jms.XAConnection;
import javax.jms.XASession;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** What applications do with JMS. */
final class JmsScenarios {
    private final MQXAConnectionFactory factory = new MQXAConnectionFactory();

    private record Branch(String name) implements Xid {
        @Override
        public int getFormatId() {
            return 0x1234;
        }

        @Override
        public byte[] getGlobalTransactionId() {
            return name.getBytes(StandardCharsets.UTF_8);
        }

        @Override
        public byte[] getBranchQualifier() {
            return new byte[] {1};
        }
    }

    JmsScenarios(int port, String channel) throws JMSException {
        List<String> settings = List.of(channel.split("[.]"));
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setHostName(Driver.HOST);
        factory.setPort(port);
        factory.setChannel(channel);
        factory.setQueueManager("QM1");
        factory.setAppName("judge");
        factory.setMsgCompList(new Vector<>(List.of(Driver.technique(settings))));
        if (settings.contains("TLS")) {
            factory.setSSLCipherSuite(Driver.CIPHER);
        }
        if (settings.contains("DROP")) {
            factory.setClientReconnectOptions(WMQConstants.WMQ_CLIENT_RECONNECT);
        }
    }

    void run(String scenario) throws JMSException, InterruptedException, XAException {
        if (scenario.equals("jms-xa")) {
            transactions();
            return;
        }
        try (Connection connection = factory.createConnection()) {
            Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            connection.start();
            if (scenario.equals("jms-reconnect")) {
                connection.createSession(true, Session.SESSION_TRANSACTED).commit();
                Thread.sleep(3000);
                Journal.note("shown", "ibmmq.conn.flags.reconnecting");
                send(session, session.createQueue("JMS.Q"), "JMS.Q", session.createTextMessage("again"));
                return;
            }
            basics(session);
            bodies(session);
            requestAndReply(session);
            // Without sharing, the client falls back to the ways of version 6.
            if (!factory.getChannel().contains("SOLO")) {
                delay(session);
                topics(session);
            }
            listener(connection, session);
        }
    }

    private static void note(String what, String name, Message message) throws JMSException {
        Journal.note(what, name, message instanceof TextMessage text ? text.getText() : "?", 0,
                message.getJMSMessageID().substring("ID:".length()));
    }

    private static void send(Session session, Destination to, String name, Message message)
            throws JMSException {
        try (MessageProducer producer = session.createProducer(to)) {
            producer.setDeliveryDelay(name.equals("LATER.Q") ? 1500 : 0);
            producer.send(message);
            note("put", name, message);
        }
    }

    private static Message receive(MessageConsumer consumer, String name, long wait) throws JMSException {
        Message message = wait > 0 ? consumer.receive(wait) : consumer.receiveNoWait();
        if (message == null) {
            Journal.note("failed", "MQGET", 2033);
        } else {
            note("got", name, message);
        }
        return message;
    }

    private static void basics(Session session) throws JMSException {
        Destination queue = session.createQueue("JMS.Q");
        TextMessage message = session.createTextMessage("hello, Z\u00fcrich");
        message.setStringProperty("a$b", "nul\0inside");
        message.setShortProperty("small", (short) -300);
        try (MessageConsumer consumer = session.createConsumer(queue)) {
            for (Message one : List.of(message, session.createTextMessage(Journal.lines(40_000)))) {
                send(session, queue, "JMS.Q", one);
                receive(consumer, "JMS.Q", 1000);
            }
            receive(consumer, "JMS.Q", 0);
            receive(consumer, "JMS.Q", 100);
        }
        Journal.note("shown", "ibmmq.property == \"usr.a$b=nul\u2400inside\"");
    }

    private static void delay(Session session) throws JMSException {
        send(session, session.createQueue("LATER.Q"), "LATER.Q", session.createTextMessage("later"));
        Journal.note("shown", "ibmmq.mqext.dly == 1.5 && ibmmq.mqext.dlt");
    }

    private static void bodies(Session session) throws JMSException {
        MapMessage map = session.createMapMessage();
        StreamMessage stream = session.createStreamMessage();
        map.setInt("quantity", 7);
        stream.writeString("a<b");
        for (Message message : List.of(map, stream, session.createObjectMessage("object"),
                session.createBytesMessage(), session.createMessage())) {
            send(session, session.createQueue("BODIES.Q"), "BODIES.Q", message);
        }
        Journal.note("shown", "ibmmq.item == \"quantity=7\" && ibmmq.item.integer == 7");
        Journal.note("shown", "ibmmq.item.string == \"a<b\"");
        Journal.note("shown", "ibmmq.body.kind == \"Java serialization\"");
    }

    private static void requestAndReply(Session session) throws JMSException {
        TemporaryQueue replies = session.createTemporaryQueue();
        String name = replies.getQueueName().replaceAll(".*/|[?].*", "").trim();
        Message request = session.createTextMessage("question");
        Message reply = session.createTextMessage("answer");
        request.setJMSReplyTo(replies);
        send(session, session.createQueue("ASK.Q"), "ASK.Q", request);
        reply.setJMSCorrelationID(request.getJMSMessageID());
        send(session, replies, name, reply);
        String selector = "JMSCorrelationID = '" + request.getJMSMessageID() + "'";
        try (MessageConsumer consumer = session.createConsumer(replies, selector)) {
            receive(consumer, name, 1000);
        }
        Journal.note("shown", "ibmmq.body.text == \"answer\" && ibmmq.reply_to");
    }

    private static void topics(Session session) throws JMSException {
        Destination topic = session.createTopic("news/sport");
        try (MessageConsumer consumer = session.createConsumer(topic, "kind = 'goal'")) {
            send(session, topic, "news/sport", session.createTextMessage("one nil"));
            receive(consumer, "news/sport", 1000);
        }
        Journal.note("shown", "ibmmq.sd.selectionstring == \"kind = 'goal'\"");
    }

    private static void listener(Connection connection, Session sender)
            throws JMSException, InterruptedException {
        Session session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
        Destination queue = session.createQueue("LISTEN.Q");
        Message message = sender.createTextMessage("are you there?");
        CountDownLatch heard = new CountDownLatch(1);
        send(sender, queue, "LISTEN.Q", message);
        session.createConsumer(queue).setMessageListener(got -> heard.countDown());
        if (heard.await(10, TimeUnit.SECONDS)) {
            note("got", "LISTEN.Q", message);
        }
        // Without sharing, the listener's thread and close() would both close its queue.
        connection.stop();
    }

    private void transactions() throws JMSException, XAException {
        try (XAConnection connection = factory.createXAConnection()) {
            XASession session = connection.createXASession();
            XAResource resource = session.getXAResource();
            for (String name : List.of("committed", "backed out", "in doubt")) {
                resource.start(new Branch(name), XAResource.TMNOFLAGS);
                send(session, session.createQueue("XA.Q"), "XA.Q", session.createTextMessage(name));
                resource.end(new Branch(name), XAResource.TMSUCCESS);
                resource.prepare(new Branch(name));
                Journal.note("ended", name);
            }
            resource.commit(new Branch("committed"), false);
            resource.rollback(new Branch("backed out"));
            int left = resource.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN).length;
            Journal.note("shown", "ibmmq.mqi == \"XA_RECOVER\" && count(ibmmq.xid) == " + left);
            try {
                resource.commit(new Branch("unknown"), false);
            } catch (XAException refusal) {
                Journal.note("failed", "XA_COMMIT", refusal.errorCode);
            }
        }
    }
}
