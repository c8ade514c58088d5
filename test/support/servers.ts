import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";

const COMPRESSORS = { gzip: gzipSync, deflate: deflateSync, raw: deflateRawSync, br: brotliCompressSync };

function routes(request, response, query, seen) {
  const send = (status, headers, text = "") =>
    response.writeHead(status, { ...headers, "Content-Length": Buffer.byteLength(text) }).end(text);
  return {
    "/hello.txt": () =>
      send(200, { "Content-Type": "text/plain", "Last-Modified": "Sat, 01 Jan 2000 00:00:00 GMT" }, "hello\n"),
    "/bytes": () => send(200, {}, Buffer.from([...Array(256).keys()])),
    "/status": () => send(Number(query.get("code")), {}, "status body\n"),
    "/redirect": () => send(Number(query.get("code") ?? 302), { Location: query.get("to") ?? "/echo" }, "moved\n"),
    "/loop": () => send(302, { Location: "/loop" }),
    "/named": () => send(200, { "Content-Disposition": 'attachment; filename="../up/report.csv"' }, "a,b\n"),
    "/login": () =>
      send(302, { Location: "/echo", "Set-Cookie": ["id=7; Path=/; HttpOnly", "theme=dark", "far=1; Path=/other"] }),
    "/range": () =>
      request.headers.range ? send(206, { "Content-Range": "bytes 3-5/6" }, "lo\n") : send(200, {}, "hello\n"),
    "/flaky": () =>
      seen.filter((url) => url === request.url).length % 2 ? send(503, {}, "busy\n") : send(200, {}, "ready\n"),
    "/packed": () => {
      const coding = query.get("as");
      send(
        200,
        { "Content-Encoding": coding === "raw" ? "deflate" : coding },
        COMPRESSORS[coding]("z".repeat(Number(query.get("size") ?? 20))),
      );
    },
    "/corrupt": () => send(200, { "Content-Encoding": "gzip" }, "this is not gzip"),
    "/stall": () => response.write("first\n"),
    "/silent": () => {},
    "/cut": () => response.writeHead(200, { "Content-Length": 100 }).write("part", () => request.socket.end()),
    "/raw": () => request.socket.end(query.get("text")),
    "/hang-up": () => request.socket.end(),
    "/endless": () => {
      const pour = () => response.write("line\n".repeat(10_000), (error) => error || pour());
      pour();
    },
  };
}

/** Says what was asked, leaving out what differs from one run to the next. */
function echo(request, body) {
  const lines = [];
  for (let at = 0; at < request.rawHeaders.length; at += 2) {
    const [name, value] = request.rawHeaders.slice(at, at + 2);
    if (name !== "Expect") lines.push(`${name}: ${value.replace(/^curl\/.*/, "curl")}`);
  }
  const text = `${request.method} ${request.url}\n${lines.sort().join("\n")}\n\n${body}\n`;
  return Buffer.from(text.replace(/-{24,}\w{16,}/g, "BOUNDARY"), "latin1");
}

export type TestServer = Awaited<ReturnType<typeof startServer>>;

/** A server on loopback; over TLS if given `{ key, cert }`. A path that it does not know echoes the request. */
export async function startServer(tls?) {
  const seen = [];
  const answer = async (request, response) => {
    seen.push(request.url);
    response.sendDate = false;
    response.setHeader("Connection", "close");
    const body = Buffer.concat(await request.toArray().catch(() => [])).toString("latin1");
    const { pathname, searchParams } = new URL(request.url, "http://test");
    (routes(request, response, searchParams, seen)[pathname] ?? (() => response.end(echo(request, body))))();
  };
  const server = tls ? createSecureServer(tls, answer) : createServer(answer);
  const state = { seen, connections: 0, port: 0, url: "", close: () => server.close().closeAllConnections() };
  server.on("connection", () => state.connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  state.port = server.address().port;
  state.url = `${tls ? "https" : "http"}://127.0.0.1:${state.port}`;
  return state;
}
