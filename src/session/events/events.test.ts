import { BasicTracerProvider, InMemorySpanExporter, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { describe, expect, test } from "vitest";
import { LOOPBACK, madeUpHome, serve } from "../../../test/support/auto.ts";
import { lacks, session, temporaryDirectory } from "../../../test/support/run.ts";
import { otelSpans } from "../../adapters/otel.ts";

async function recorded(options = {}) {
  const events = [];
  const bash = await session({ ...options, onEvent: (event) => events.push(event) });
  return { bash, events, of: (type) => events.filter((event) => event.type === type) };
}

describe("onEvent", () => {
  test("tells of the call, each command after expansion, and the files, with secrets masked", async () => {
    const { bash, events } = await recorded({ env: { secrets: { TOKEN: "made-up-token" } } });
    await bash.exec("echo $TOKEN >f-made-up-token; find f-* -exec wc -c {} +");
    expect(events).toMatchObject([
      { type: "call.start", script: "echo $TOKEN >f-***; find f-* -exec wc -c {} +" },
      { type: "command", argv: ["echo", "***"], cwd: "/home/agent" },
      { type: "command", argv: ["find", "f-***", "-exec", "wc", "-c", "{}", "+"] },
      { type: "command", argv: ["wc", "-c", "f-***"] },
      { type: "changes", changes: [{ path: "/home/agent/f-***" }] },
      { type: "call.end", status: "exited", exitCode: 0 },
    ]);
    expect(new Set(events.map(({ session, call }) => `${session} ${call}`)).size).toBe(1);
    expect(JSON.parse(JSON.stringify(events))).toStrictEqual(events);
  });

  test("tells of verdicts and answers, and the second check still holds", async () => {
    const { bash, of } = await recorded({ workspace: temporaryDirectory(), approve: () => "once" });
    for (const script of ["ls", "touch a", "sudo true", "x=sudo; $x true"]) await bash.exec(script);
    expect(
      of("verdict")
        .map(({ verdict }) => verdict)
        .slice(0, 3),
    ).toEqual(["allow", "ask", "deny"]);
    expect(of("answer")[0]).toMatchObject({ kind: "command", answer: "once" });
    expect(of("command").map(({ argv }) => argv[0])).toEqual(["ls", "touch"]);
    expect(of("call.end").map(({ status }) => status)).toEqual(["exited", "exited", "denied", "denied"]);
  });

  test("tells of requests, sent or refused", async () => {
    const { url: origin } = await serve((_, response) => response.writeHead(204).end());
    const policy = { allow: [{ hostname: "127.0.0.1", pathname: "/ok" }], addresses: { allowLoopback: true } };
    const { bash, of } = await recorded({ network: { policy } });
    await bash.exec(`curl '${origin}/ok?key=1'; curl -d x ${origin}/other`);
    expect(of("request")).toMatchObject([
      { method: "GET", url: `${origin}/ok`, status: 204 },
      { method: "POST", url: `${origin}/other`, error: expect.stringContaining("not an allowed URL") },
    ]);
  });

  test.skipIf(lacks("bwrap") || lacks("curl"))("tells of what a jail's proxy refuses, and of the answer", async () => {
    madeUpHome();
    const url = `${(await serve()).url}/`;
    const options = {
      workspace: temporaryDirectory(),
      policy: { mode: "auto" },
      network: LOOPBACK,
      approve: () => "deny",
    };
    const { bash, of } = await recorded(options);
    await bash.exec(`curl -s --noproxy '' ${url}`);
    expect(of("answer")).toMatchObject([{ kind: "network", host: "127.0.0.1", answer: "deny" }]);
    expect(of("request")).toMatchObject([{ method: "GET", url, error: expect.stringContaining("did not approve") }]);
  });

  test("what a call leaves running goes on under its job's id", async () => {
    const { bash, of } = await recorded();
    await bash.exec("{ until [ -e go ]; do sleep 0.02; done; echo late; } &");
    await bash.fs.writeFile("go", "");
    const [job] = bash.jobs.list();
    await job.done;
    expect(of("call.start")[1]).toMatchObject({ call: job.id, adoptedFrom: of("call.end")[0].call });
    expect([of("command").at(-1).call, of("call.end")[1].call]).toEqual([job.id, job.id]);
  });

  test("nothing runs that could not be recorded", async () => {
    const bash = await session({
      onEvent({ type }) {
        if (type === "command") throw new Error("disk full");
      },
    });
    expect(await bash.exec("echo ran")).toMatchObject({ status: "interrupted", stdout: "" });
  });

  test("makes spans", async () => {
    const exporter = new InMemorySpanExporter();
    const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
    const bash = await session({ onEvent: otelSpans(provider.getTracer("test")) });
    await bash.exec("touch a; exit 3");
    await provider.forceFlush();
    expect(exporter.getFinishedSpans()).toMatchObject([
      {
        name: "execute_tool bash",
        status: { code: 2 },
        attributes: { "nacre.script": "touch a; exit 3", "process.exit.code": 3 },
        events: [{ attributes: { "nacre.argv": ["touch", "a"] } }, { name: "nacre.command" }, { name: "nacre.change" }],
      },
    ]);
  });
});

test("a secret is masked when the shell splits it, and when a URL encodes it", async () => {
  const secrets = { PHRASE: "made  up phrase", LINE: "made-up-line\n", KEY: "made{up}clé" };
  const { bash, events } = await recorded({ env: { secrets } });
  await bash.exec('echo a $PHRASE "" x$LINE "$PHRASE"; curl -g "http://127.0.0.1:1/$KEY/b"');
  await bash.close();
  expect(events.find(({ type }) => type === "command").argv).toEqual(["echo", "a", "***", "", "x***", "***"]);
  expect(events.find(({ type }) => type === "request").url).toBe("http://127.0.0.1:1/***/b");
  expect(JSON.stringify(events)).not.toContain("made");
});
