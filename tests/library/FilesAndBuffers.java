import static java.nio.file.StandardOpenOption.*;

import java.io.*;
import java.net.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.zip.*;

/** Buffers, files, mappings, sockets, compression and serialisation: the library's own native code, on this VM. */
public class FilesAndBuffers {
    record Saved(String name, long[] numbers, List<Saved> children) implements Serializable {}

    static void buffers(ByteBuffer buffer) {
        for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
            buffer.clear().order(order).put((byte) 1).putLong(0x0102030405060708L).putFloat(1.5f).putChar('Ω');
            buffer.asIntBuffer().put(new int[] {1, -2, 3, -4, 5, -6, 7, -8});
            short[] shorts = new short[24];
            buffer.rewind().asShortBuffer().get(shorts);
            System.out.println(Arrays.toString(shorts) + buffer.getDouble(3) + " " + buffer.mismatch(buffer.slice(0, 40)));
        }
    }

    static void files() throws IOException {
        Path path = Files.writeString(Path.of("naïve.txt"), "first\nsecond Ω\n");
        try (FileChannel channel = FileChannel.open(path, READ, WRITE)) {
            channel.map(FileChannel.MapMode.READ_WRITE, 0, 5).put(0, (byte) 'F');
            buffers(channel.map(FileChannel.MapMode.PRIVATE, 4096, 64));
            channel.truncate(16);
        }
        System.out.println(Files.readAllLines(path) + " " + Files.size(path));
        Files.delete(path);
        Show.value("absent", () -> Files.readString(path));
        Show.value("absent", () -> new FileInputStream(path.toFile()));
    }

    static void sockets() throws IOException {
        try (ServerSocketChannel server = ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                SocketChannel client = SocketChannel.open(server.getLocalAddress());
                SocketChannel accepted = server.accept();
                Selector selector = Selector.open()) {
            accepted.configureBlocking(false).register(selector, SelectionKey.OP_READ);
            client.write(ByteBuffer.wrap(new byte[] {42}));
            ByteBuffer received = ByteBuffer.allocate(4);
            System.out.println(selector.select() + " " + accepted.read(received) + " " + received.get(0));
        }
    }

    static void serialisation() throws IOException, ClassNotFoundException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(new GZIPOutputStream(bytes))) {
            out.writeObject(new Saved("root", new long[] {1, -1}, List.of(new Saved("leaf", null, List.of()))));
            out.writeObject(new IllegalStateException("with a trace"));
        }
        try (ObjectInputStream in = new ObjectInputStream(new GZIPInputStream(new ByteArrayInputStream(bytes.toByteArray())))) {
            Saved saved = (Saved) in.readObject();
            System.out.println(saved.name() + Arrays.toString(saved.numbers()) + saved.children());
            ((Throwable) in.readObject()).printStackTrace(System.out);
        }
    }

    public static void main(String[] args) throws IOException, ClassNotFoundException {
        buffers(ByteBuffer.allocate(64));
        buffers(ByteBuffer.allocateDirect(64));
        files();
        sockets();
        serialisation();
    }
}
