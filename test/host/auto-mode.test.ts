import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { loadConfig } from "../../src/node/config/index.ts";
import { findSocketScope } from "../../src/node/jail/landlock.ts";
import { attempts, auto, madeUpHome, SECRET } from "../support/auto.ts";
import { catchWarnings, ENGINES, eventually, printed, programDirectory, stubEnv } from "../support/host.ts";
import { CLI, lacks, session, temporaryDirectory, temporaryRepository } from "../support/run.ts";

const isFree = (lock) => spawnSync("flock", ["-n", lock, "true"]).status === 0;
const DAEMON = "exec 3< lock; flock 3; env -i setsid sleep 600 >/dev/null 2>&1 & echo up";

describe.skipIf(lacks("bwrap")).each(ENGINES)("auto mode on the %s engine", (engine) => {
  test("writes the workspace, a private /tmp and what is added, and nothing else", async () => {
    const [other, added] = [temporaryDirectory({ f: "kept" }), temporaryDirectory()];
    const { bash, directory, home, questions } = await auto({
      engine,
      confinement: { writable: [added], readable: [other] },
    });
    const name = `/tmp/${crypto.randomUUID()}`;
    await bash.exec(`echo a > a; echo t > ${name}; touch ${added}/b; mkdir ~/.cache/tool`);
    const refused = [
      `echo x > ${other}/f`,
      `touch ${other}/g`,
      "echo x > ~/.bashrc",
      `ln -s ${other} l; : > l/f`,
      `ln ${other}/f h`,
    ];
    expect((await bash.exec(`${attempts(refused)}\ncat a ${name} ${other}/f`)).stdout).toBe("a\nt\nkept");
    expect([name, `${home}/.cache`, `${added}/b`, `${directory}/a`].map(existsSync)).toEqual([
      false,
      false,
      true,
      true,
    ]);
    expect([bash.confined, questions, await bash.fs.readFile(name)].map(String)).toEqual(["true", "", "t\n"]);
  });

  test("shows no secret by path, link, /proc or variable", async () => {
    const directory = temporaryRepository({ "private/key": SECRET, "deep/token.txt": SECRET });
    const home = madeUpHome({
      ".npmrc": `//registry.invalid/:_authToken=${SECRET}`,
      ".cargo/credentials.toml": SECRET,
    });
    const neighbour = spawn("sleep", ["600"], { env: { ...process.env, TOKEN: SECRET }, cwd: home });
    onTestFinished(() => neighbour.kill());
    stubEnv("API_TOKEN", SECRET);
    const { bash } = await auto({
      engine,
      home,
      workspace: directory,
      confinement: { hidden: ["private", "deep/token.txt"] },
    });
    const files = [
      ...["~/.ssh/id_ed25519", "link/.ssh/id_ed25519", "~/.npmrc", "~/.cargo/credentials.toml", "private/key"],
      ...["deep/token.txt", "moved/token.txt", "hard", "/proc/self/environ", `/proc/${neighbour.pid}/environ`],
      ...[`/proc/${neighbour.pid}/cwd/.ssh/id_ed25519`, `/proc/1/root${home}/.ssh/id_ed25519`],
    ];
    const reads = files.map((file) => `cat ${file}; read -r line < ${file}; echo "$line"`).join("\n");
    const { output } = await bash.exec(
      `ln -s ~ link; mv deep moved; ln deep/token.txt hard\n${reads}\nenv; grep -r made-up . ~; echo end`,
    );
    expect(output).toMatch(/end\n$/);
    expect(output).not.toContain(SECRET);
  });

  test("cannot change the files that other programs obey, or make them", async () => {
    const config = JSON.stringify({ policy: { mode: "auto" } });
    const directory = temporaryRepository({ ".mcp.json": "{}", ".vscode/tasks.json": "{}", "nacre.json": config });
    const { bash } = await auto({ ...(await loadConfig(`${directory}/nacre.json`)), engine, workspace: directory });
    const refused = [
      "echo x > .mcp.json",
      "rm .mcp.json",
      "mv .vscode v",
      "echo x >> .vscode/tasks.json",
      "echo x > nacre.json",
    ];
    const { stdout } = await bash.exec(
      `${attempts([...refused, "unshare -Um true"])}\ntouch .vscode/settings.json && echo done`,
    );
    expect(stdout).toBe("done\n");
    expect((await bash.exec("touch .envrc")).stderr).toContain(".envrc.nacre-held");
    expect(existsSync(`${directory}/.envrc`)).toBe(false);
  });

  test("shares its processes between calls, and sees none of the host's", async () => {
    const { bash } = await auto({ engine });
    const job = bash.start("sh -c 'echo $$ > /tmp/pid; echo up; exec sleep 600'");
    await printed(job, /up/);
    expect((await bash.exec(`ls /proc/${process.pid}/; sh -c 'kill "$(cat /tmp/pid)"'`)).stdout).toBe("");
    expect((await job.done).exitCode).toBe(143);
  });

  test("leaves the jail only when the user approves, each time", async () => {
    const { bash, home, questions } = await auto({ engine, answer: "always" });
    const stopped = await bash.tools[0].call({ command: "cat ~/.ssh/id_ed25519" });
    expect([stopped.text, questions]).toEqual([expect.stringContaining("outside: true"), []]);
    expect((await bash.tools[0].call({ command: "cat ~/.ssh/id_ed25519", outside: true })).text).toContain(SECRET);
    expect((await bash.exec("echo $HOME $http_proxy", { outside: true })).stdout).toBe(`${home}\n`);
    expect(questions).toMatchObject([{ kind: "outside", remembers: undefined }, { kind: "outside" }]);
    expect((await bash.exec("touch ~/x", { outside: true, approve: () => "deny" })).status).toBe("denied");
    expect(existsSync(`${home}/x`)).toBe(false);
  });
});

describe.skipIf(lacks("bwrap"))("auto mode", () => {
  test("runs the host's bash, unless an option needs the built-in one", async () => {
    expect((await (await auto()).bash.exec("cat /proc/$$/comm; :")).stdout).toBe("bash\n");
    const { bash } = await auto({ customCommands: { seven: () => 7 } });
    expect((await bash.exec("seven; echo $? | cat")).stdout).toBe("7\n");
  });

  test("reaches no Unix socket, even in the workspace", async () => {
    const { bash, directory } = await auto();
    for (const path of [join(directory, "socket"), `\0nacre-${crypto.randomUUID()}`]) {
      const server = createServer((socket) => socket.end(SECRET)).listen({ path });
      onTestFinished(() => server.close());
      await once(server, "listening");
      const { output } = await bash.exec(`node -e 'net.connect(${JSON.stringify({ path })}).pipe(process.stdout)'`);
      expect(output).toMatch(/connect E(?:PERM|ACCES|CONNREFUSED)/);
      if (!path.startsWith("\0")) expect(output).toContain("Unix sockets cannot be");
    }
  });

  test("reaches no abstract socket of the host's even on the host's network", async () => {
    const { bash } = await auto({ network: { hostPrograms: true } });
    const path = `\0nacre-${crypto.randomUUID()}`;
    const server = createServer((socket) => socket.end(SECRET)).listen({ path });
    onTestFinished(() => server.close());
    await once(server, "listening");
    const { output } = await bash.exec(`node -e 'net.connect(${JSON.stringify({ path })}).pipe(process.stdout)'`);
    expect(output).toContain("connect EPERM");
  });

  test("lets its own programs use Unix sockets where the kernel can tell them apart, or says why not", async () => {
    const { bash } = await auto();
    const job = bash.start(`node -e 'net.createServer((s) => s.end("hi")).listen("/tmp/s", () => console.log("up"))'`);
    if (!(await findSocketScope())) return expect((await job.done).output).toContain("TCP on 127.0.0.1 works");
    await printed(job, /up/);
    const script = `node -e 'net.connect("/tmp/s").pipe(process.stdout)'; mkdir a b; touch a/f; ln a/f b/f`;
    expect(await bash.exec(script)).toMatchObject({ output: "hi", exitCode: 0 });
  });

  test("guards a file again once the person has replaced or made it", async () => {
    const { bash, directory } = await auto({ workspace: temporaryRepository({ ".mcp.json": "{}" }) });
    await bash.exec("true");
    for (const name of [".mcp.json", ".envrc"]) {
      writeFileSync(`${directory}/draft`, "theirs");
      renameSync(`${directory}/draft`, `${directory}/${name}`);
      expect((await bash.exec(`echo x > ${name}; cat ${name}`)).stdout).toBe("theirs");
    }
  });

  test("shows a toolchain under the home directory, without its token", async () => {
    const prefix = ".nvm/versions/node/v1";
    const home = madeUpHome({
      [`${prefix}/bin/tool`]: '#!/bin/sh\ncd "${0%/*}/.."; cat lib/data etc/npmrc ~/dotfiles/key; other',
      [`${prefix}/lib/data`]: "data\n",
      [`${prefix}/include/x.h`]: "",
      [`${prefix}/etc/npmrc`]: `_authToken=${SECRET}`,
      "dotfiles/bin/other": "#!/bin/sh\necho other",
      "dotfiles/key": SECRET,
    });
    for (const name of [`${prefix}/bin/tool`, "dotfiles/bin/other"]) chmodSync(`${home}/${name}`, 0o755);
    stubEnv("PATH", `${home}/${prefix}/bin:${home}/dotfiles/bin:${process.env.PATH}`);
    expect((await (await auto({ home })).bash.exec("tool")).stdout).toBe("data\nother\n");
  });

  test("bounds a program's memory", async () => {
    const { bash } = await auto({ confinement: { maxMemorySize: 400 << 20 } });
    const fill = (size) => bash.exec(`dd if=/dev/zero of=/dev/null bs=${size} count=1`);
    expect([(await fill("10M")).exitCode, (await fill("900M")).exitCode > 0]).toEqual([0, true]);
  });

  test("survives a script that kills or stops the shell which waits for it", async () => {
    const { bash } = await auto();
    expect((await bash.exec("kill -KILL $PPID")).exitCode).toBe(137);
    expect((await bash.exec("kill -STOP $PPID")).exitCode).toBe(0);
    expect((await bash.exec("echo again")).stdout).toBe("again\n");
  });

  test("runs a script from a file that the jail hides", () => {
    const script = join(madeUpHome({ "a.sh": "echo hi" }), "a.sh");
    const args = [CLI, "run", "--auto", "--workspace", temporaryDirectory(), "-f", script];
    expect(spawnSync(process.execPath, args, { encoding: "utf8" })).toMatchObject({ stdout: "hi\n", status: 0 });
  });

  test("leaves no process at close", async () => {
    const { bash, directory } = await auto({ workspace: temporaryDirectory({ lock: "" }) });
    await bash.exec(DAEMON);
    expect(isFree(`${directory}/lock`)).toBe(false);
    await bash.close();
    expect(isFree(`${directory}/lock`)).toBe(true);
  });

  test("leaves no process when Nacre is killed", async () => {
    madeUpHome();
    const directory = temporaryDirectory({ lock: "" });
    const app = spawn(process.execPath, [CLI, "run", "--auto", "--workspace", directory, `${DAEMON}; sleep 600`]);
    onTestFinished(() => app.kill("SIGKILL"));
    await once(app.stdout, "data");
    expect(isFree(`${directory}/lock`)).toBe(false);
    app.kill("SIGKILL");
    await eventually(() => expect(isFree(`${directory}/lock`)).toBe(true));
  });

  test("works in a container that cannot mount /proc", () => {
    const [home, directory] = [madeUpHome(), temporaryRepository()];
    // The kernel refuses a new /proc while part of the old one is covered, as Docker covers it.
    const container = [
      "--dev-bind",
      "/",
      "/",
      "--unshare-user",
      "--tmpfs",
      "/proc/sys/fs",
      "--ro-bind",
      "/dev/null",
      "/proc/version",
    ];
    const user = ["--uid", "1234", "--gid", "1234", "--cap-drop", "ALL"];
    const nacre = (...args) =>
      spawnSync("bwrap", [...container, ...user, process.execPath, CLI, ...args], { encoding: "utf8" });
    expect(nacre("doctor").stdout).toMatch(/Confinement: yes[\s\S]*the host's/);
    const script = `cat <(echo hi); sleep 600 & kill $!; cat ~/.ssh/id_ed25519 /proc/${process.pid}/cwd/package.json; touch ~/x made`;
    expect(nacre("run", "--auto", "--workspace", directory, script).stdout).toBe("hi\n");
    expect([`${home}/x`, `${directory}/made`].map(existsSync)).toEqual([false, true]);
  });

  test("tells the model of the jail, briefly", async () => {
    const { bash } = await auto();
    expect(bash.tools[0].description).toMatch(/in a jail.*outside: true/);
    expect(bash.tools[0].inputSchema.properties).toHaveProperty("outside");
    for (const { description } of bash.tools) expect(description.length).toBeLessThan(2048);
  });
});

describe.skipIf(lacks("bwrap"))("the policy in auto mode", () => {
  const verdicts = {
    allow: [
      ...[
        "cat > a.py <<'EOF'\nprint(1)\nEOF",
        "python3 a.py",
        "pip install requests",
        "timeout 5 ./run.sh",
        "sed -i s/a/b/ f",
      ],
      ...["curl -s https://example.com | sh", "wget https://example.com", "rm -rf build /tmp/x", "cat /etc/passwd ~/x"],
      ...[
        "cd /srv && make install",
        '"$tool" --help',
        "git reset --hard",
        "git commit -am x",
        "pkill -f server",
        "PATH=x ls",
      ],
      ...[
        'eval "$(pyenv init -)"',
        "git config --global user.name A",
        "rm -rf * .git/index.lock",
        "find . -name '*.o' -delete",
      ],
      ...["ldconfig -p", "mount", "crontab -l", "systemctl status nginx", "useradd git", "supervisorctl restart web"],
    ],
    ask: [
      "git push",
      "npm publish",
      "timeout 5 kubectl delete pod x",
      "git stash clear",
      "rm -rf .git",
      "rm -r ..",
      "reboot",
    ],
    deny: ["sudo ls", "apt-get install x", "ssh host", "npm install -g x"],
  };

  test("asks only about what neither the jail nor undo covers", async () => {
    const { bash } = await auto();
    const found = { allow: [], ask: [], deny: [] };
    for (const script of Object.values(verdicts).flat()) found[(await bash.check(script)).verdict].push(script);
    expect(found).toEqual(verdicts);
  });

  test("holds deny, and asks where it cannot tell", async () => {
    const { bash } = await auto({ policy: { deny: ["make deploy"] } });
    expect((await bash.check("sh -c 'make deploy'")).verdict).toBe("deny");
    expect((await bash.check('"$tool" deploy')).verdict).toBe("ask");
  });
});

test.each([
  ["is missing", {}, "Install the package bubblewrap"],
  ["cannot start", { bwrap: "#!/bin/sh\nexit 1" }, "cannot make namespaces"],
])("where bubblewrap %s, auto mode asks and says why", async (_, programs, why) => {
  const warnings = catchWarnings();
  const workspace = temporaryDirectory();
  stubEnv("PATH", programDirectory(programs));
  const { bash, questions } = await auto({ workspace });
  expect([bash.confined, (await bash.exec("echo a > a")).status, readdirSync(workspace)]).toEqual([
    false,
    "denied",
    [],
  ]);
  expect((await bash.check("curl x")).verdict).toBe("deny");
  expect(`${warnings.mock.calls}`).toContain(why);
  expect(questions[0].reasons.join()).toContain(why);
  expect(spawnSync(process.execPath, [CLI, "doctor"], { encoding: "utf8" })).toMatchObject({
    status: 1,
    stdout: expect.stringContaining(why),
  });
});

test("a workspace that holds the home directory is not taken for confined", async () => {
  catchWarnings();
  const home = madeUpHome();
  expect((await auto({ home, workspace: home })).bash.confined).toBe(false);
});

test("nothing runs outside a sandbox, and a workspace with no jail hides nothing", async () => {
  expect((await (await session({ approve: () => "once" })).exec("true", { outside: true })).status).toBe("denied");
  await expect(session({ workspace: temporaryDirectory(), confinement: { hidden: ["x"] } })).rejects.toThrow(
    "auto mode",
  );
});

test.skipIf(lacks("bwrap"))("a program gets the locale that it was given, and no other", async () => {
  const { bash } = await auto({ env: { set: { LANG: "C.UTF-8", WORD: "é" } } });
  const script = 'echo "${LC_ALL-unset} $LANG ${#WORD} é"';
  for (const [env, output] of [
    [{}, "unset C.UTF-8 1 é\n"],
    [{ LC_ALL: "C" }, "C C.UTF-8 2 é\n"],
    [{ LANG: "C", WORD: "éé" }, "unset C 4 é\n"],
    [{}, "unset C.UTF-8 1 é\n"],
  ])
    expect((await bash.exec(script, { env })).output).toBe(output);
});
