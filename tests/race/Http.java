// weft-only
// weft-flags: -Xrace
// modes: default baseline
import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;

/** A request orders what its sender did before what its handler does, and a response the reverse. */
public class Http {
    static int turns;

    public static void main(String[] arguments) throws Exception {
        for (var builder : List.of(Thread.ofPlatform(), Thread.ofVirtual())) {
            var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
            server.createContext("/", exchange -> {
                byte[] body = exchange.getRequestBody().readAllBytes();
                turns++;
                exchange.sendResponseHeaders(200, body.length);
                exchange.getResponseBody().write(body);
                exchange.close();
            });
            try (var executor = Executors.newThreadPerTaskExecutor(builder.factory());
                 var client = HttpClient.newBuilder().executor(executor).build()) {
                server.setExecutor(executor);
                server.start();
                var address = server.getAddress();
                var request = HttpRequest.newBuilder(new URI("http", null, address.getHostString(), address.getPort(), "/", null, null))
                    .POST(HttpRequest.BodyPublishers.ofString("one\ntwo")).build();
                var lines = new ArrayList<String>();
                for (int round = 0; round < 4; round++) {
                    turns++;
                    client.send(request, BodyHandlers.ofByteArray()).body()[0]++;
                    turns++;
                    client.sendAsync(request, BodyHandlers.ofString()).thenAccept(reply -> lines.add(reply.body())).join();
                    client.send(request, BodyHandlers.ofLines()).body().forEach(lines::add);
                }
                server.stop(0);
            }
        }
        System.exit(turns == 40 ? 0 : 1);
    }
}
