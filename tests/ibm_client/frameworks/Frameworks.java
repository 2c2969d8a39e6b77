import com.ibm.mq.jms.MQConnectionFactory;
import com.ibm.msg.client.wmq.WMQConstants;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import javax.jms.ConnectionFactory;
import javax.jms.JMSException;
import javax.jms.MessageListener;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.springframework.jms.connection.CachingConnectionFactory;
import org.springframework.jms.connection.SingleConnectionFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

/**
 * Usage: Frameworks PORT CHANNEL... Runs Spring or Camel on IBM's client, as the words of each channel's
 * name say. It only ever connects to 127.0.0.1.
 */
public final class Frameworks {
    private static final int MESSAGES = 15;

    private Frameworks() {}

    private static ConnectionFactory factory(String channel, int port) throws JMSException {
        MQConnectionFactory factory = new MQConnectionFactory();
        factory.setTransportType(WMQConstants.WMQ_CM_CLIENT);
        factory.setHostName("127.0.0.1");
        factory.setPort(port);
        factory.setChannel(channel);
        factory.setAppName(channel);
        return factory;
    }

    private static void send(ConnectionFactory factory) {
        JmsTemplate template = new JmsTemplate(factory);
        for (int number = 0; number < MESSAGES; number++) {
            template.convertAndSend("WORK.Q", "order " + number);
        }
    }

    private static void sendAndClose(SingleConnectionFactory factory) {
        send(factory);
        factory.destroy();
    }

    private static void listen(ConnectionFactory factory, List<String> words) throws InterruptedException {
        DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();
        CountDownLatch received = new CountDownLatch(MESSAGES);
        MessageListener listener = message -> received.countDown();
        container.setConnectionFactory(factory);
        container.setDestinationName("WORK.Q");
        container.setSessionTransacted(true);
        container.setCacheLevelName(words.contains("PLAIN") ? "CACHE_NONE" : "CACHE_CONSUMER");
        container.setReceiveTimeout(words.contains("BUSY") ? 1 : 200);
        container.setMessageListener(listener);
        container.afterPropertiesSet();
        container.start();
        Thread.sleep(500);
        sendAndClose(new CachingConnectionFactory(factory));
        received.await();
        Thread.sleep(words.contains("BUSY") ? 300 : 1000);
        container.shutdown();
    }

    private static void requestAndReply(ConnectionFactory factory) throws Exception {
        CachingConnectionFactory cached = new CachingConnectionFactory(factory);
        CamelContext camel = new DefaultCamelContext();
        cached.setSessionCacheSize(5);
        camel.addComponent("jms", JmsComponent.jmsComponentAutoAcknowledge(cached));
        RouteBuilder.addRoutes(camel,
                route -> route.from("jms:PRICE.Q").removeHeaders("JMS_IBM*").transform().constant("42"));
        camel.start();
        ProducerTemplate template = camel.createProducerTemplate();
        for (int number = 0; number < MESSAGES; number++) {
            template.requestBody("jms:PRICE.Q", "price " + number);
        }
        camel.stop();
        cached.destroy();
    }

    public static void main(String[] arguments) throws Exception {
        for (String channel : List.of(arguments).subList(1, arguments.length)) {
            ConnectionFactory factory = factory(channel, Integer.parseInt(arguments[0]));
            List<String> words = List.of(channel.split("[.]"));
            if (words.contains("CAMEL")) {
                requestAndReply(factory);
            } else if (words.contains("LISTENER")) {
                listen(factory, words);
            } else if (words.contains("CACHED")) {
                sendAndClose(new CachingConnectionFactory(factory));
            } else if (words.contains("SINGLE")) {
                sendAndClose(new SingleConnectionFactory(factory));
            } else {
                send(factory);
            }
        }
        System.exit(0);
    }
}
