import java.util.List;

/** Usage: Driver PORT TLS_PORT SCENARIO:CHANNEL... It only ever connects to 127.0.0.1. */
public final class Driver {
    static final String HOST = "127.0.0.1";
    static final String CIPHER = "TLS_AES_128_GCM_SHA256";

    private Driver() {}

    /** The first way to compress that the channel's name asks for, or none. */
    static int technique(List<String> settings) {
        List<String> names = List.of("RLE", "ZF", "ZH", "", "LF", "LH");
        return settings.stream().filter(names::contains).findFirst()
                .map(name -> 1 << names.indexOf(name)).orElse(0);
    }

    private static void run(String scenario, int port, String channel) {
        try {
            if (scenario.startsWith("jms")) {
                new JmsScenarios(port, channel).run(scenario);
            } else {
                new BaseScenarios(port, channel).run(scenario);
            }
        } catch (Exception error) {
            error.printStackTrace();
            Journal.note("error", error);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (String run : List.of(arguments).subList(2, arguments.length)) {
            String channel = run.split(":")[1];
            int port = Integer.parseInt(arguments[channel.contains("TLS") ? 1 : 0]);
            Thread application = new Thread(() -> run(run.split(":")[0], port, channel));
            Journal.note("channel", channel);
            application.start();
            application.join(Long.getLong("patience", 120_000));
            if (application.isAlive()) {
                Journal.note("error", "still waits for the stand-in");
            }
        }
        System.exit(0);
    }
}
