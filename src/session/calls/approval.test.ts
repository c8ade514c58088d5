import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { session, temporaryDirectory, temporaryRepository } from "../../../test/support/run.ts";

/** A workspace beside a directory that is outside it. `answer` is what the user says, if there is a user. */
async function project({ answer, ...options } = {}) {
  const parent = temporaryDirectory({
    "project/keep.txt": "kept\n",
    "project/src/a.ts": "a\n",
    "other/key": "secret\n",
  });
  const workspace = join(parent, "project");
  const asked = [];
  const approve = (request) => {
    asked.push(request);
    return answer;
  };
  const bash = await session({ workspace, ...(answer && { approve }), ...options });
  return { bash, asked, workspace, read: (name) => readFileSync(join(workspace, name), "utf8") };
}

describe.each(["builtin", "system"])("approval with the %s engine", (engine) => {
  it("runs reads and an allowed commit unasked", async () => {
    const workspace = temporaryRepository({ "src/a.ts": "a\n" });
    const bash = await session({ workspace, engine, policy: { allow: ["git commit"] } });
    expect((await bash.exec("cd src && git status -s | wc -l")).stdout.trim()).toBe("0");
    const commit = `git commit -q --allow-empty -m "$(cat <<'M'\nDon't curl\nM\n)" && git log -1 --format=%s`;
    expect((await bash.exec(commit)).stdout).toBe("Don't curl\n");
  });

  it("asks once, before anything runs", async () => {
    const { bash, asked, workspace } = await project({ engine, answer: "deny" });
    const script = "echo first; touch a; touch b";
    const result = await bash.exec(script, { description: "Make files" });
    expect(result).toMatchObject({ status: "denied", exitCode: 126, stdout: "" });
    expect(asked).toEqual([
      {
        kind: "command",
        remembers: "For the rest of this session, allows making files and appending to them in the workspace.",
        script,
        description: "Make files",
        cwd: workspace,
        commands: ["echo first", "touch a", "touch b"],
        reasons: ["`touch a` edits files", "`touch b` edits files"],
      },
    ]);
    expect(readdirSync(workspace).sort()).toEqual(["keep.txt", "src"]);
  });

  it("says how to allow a command when nobody can be asked", async () => {
    const { bash } = await project({ engine });
    expect((await bash.exec("make test -j2")).stderr).toContain('add "make test" to policy.allow');
  });

  it("does not ask about what is denied", async () => {
    const { bash, asked } = await project({ engine, answer: "once", policy: { deny: ["touch"] } });
    expect((await bash.exec("mkdir a; touch b")).status).toBe("denied");
    expect(asked).toEqual([]);
  });

  it("refuses if the question fails", async () => {
    const { bash } = await project({ engine, approve: () => Promise.reject(new Error("no window")) });
    expect(await bash.exec("touch a")).toMatchObject({
      status: "denied",
      stderr: expect.stringContaining("no window"),
    });
  });

  it("runs remembered inline code again, unasked", async () => {
    const { bash, asked } = await project({ engine, answer: "always" });
    for (const script of ["node -p 1+1", "node <<'E'\nconsole.log(2)\nE"]) {
      await bash.exec(script);
      expect((await bash.exec(script)).stdout).toBe("2\n");
    }
    expect(asked).toHaveLength(2);
  });

  it("trusts the worktree of a trusted repository", async () => {
    const workspace = temporaryRepository();
    vi.stubEnv("XDG_STATE_HOME", temporaryDirectory());
    const bash = await session({ workspace, worktree: true, engine, policy: { trustedDirs: [workspace] } });
    vi.unstubAllEnvs();
    expect((await bash.check("make")).verdict).toBe("allow");
  });
});

it.each([
  ["npm test", "npm test -- --watch", "npm install"],
  ["npm run build", "npm run build --if-present", "npm run deploy"],
  ["python3 -m pytest -q", "python3 -m pytest src", "python3 -m http.server"],
  ["node -e 1", "node -e 1", "node -e 2"],
  ["node <<< 1", "node <<< 1", "node <<< 2"],
  ["echo 1 | node", "ls", "echo 2 | node"],
  ["make", "make", "make clean"],
  ["git push origin", "git -C src push", "git push --force"],
  ["rm -r build", "rm -r build", "rm -r src"],
  ["echo x > a", "mkdir d; echo x > d/b; echo x >> keep.txt", "echo x > ../a"],
  ["touch a", "cp keep.txt src", "> keep.txt"],
  ["touch a", "tee -a keep.txt", "cp src/a.ts keep.txt"],
  ["mkdir a", "touch keep.txt", "sed -i d keep.txt"],
  ["sed -i s/a/b/ src/a.ts", "sed -i s/b/c/ src/a.ts", "mv src/a.ts keep.txt"],
  ["git checkout -b topic", "git checkout main", "git checkout keep.txt"],
  ["git commit -m one", "git commit -am two", "git commit --amend -m two"],
  ["git commit -m one", "git commit -m 'use --force'", "git commit -nm two"],
  ["git branch topic", "git branch other", "git branch -d other"],
  ["git config user.name a", "git config user.name b", "git config user.name b --global"],
  ["docker system df", "docker system df -v", "docker system prune"],
  ["kubectl delete pod a", "kubectl delete pod a", "kubectl delete pod b"],
  ["make test", "make test -j2", "make test clean"],
  ["pytest -q", "pytest -q -x t.py", "pytest --basetemp=src"],
  ["eslint src", "eslint .", "eslint --fix ."],
  ["cat .env", "cat .env", "cat .env.local"],
  ["cat ../other/key", "ls", "cat ../other/key"],
])('after "always" for %j, allows %j but asks about %j', async (approved, allowed, other) => {
  const { bash } = await project({ answer: "always" });
  await bash.exec(`exit\n${approved}`);
  expect([(await bash.check(allowed)).verdict, (await bash.check(other)).verdict]).toEqual(["allow", "ask"]);
});

it("masks secrets in a question, and in a verdict", async () => {
  const token = "made-up-token-0123456789";
  const { bash, asked } = await project({ answer: "deny", env: { secrets: { TOKEN: token } } });
  const script = `./deploy ${token}; ./deploy ${"x".repeat(95)} ${token}`;
  await bash.exec(script, { description: `Use ${token}` });
  expect(asked[0].script).toContain("./deploy ***;");
  expect(JSON.stringify([asked, await bash.check(script)])).not.toContain("made-up");
});

it("says when there is nothing to remember", async () => {
  const { bash, asked } = await project({ answer: "deny" });
  await bash.exec("cat ../other/key");
  expect(asked).toMatchObject([{ kind: "command", remembers: undefined }]);
});

it("lets a remembered edit make a file, write it again and append to another", async () => {
  const { bash, asked, read } = await project({ answer: "always" });
  await bash.exec("touch a");
  await bash.exec("echo 1 > b; echo 2 > b; echo more >> keep.txt");
  expect([asked.length, read("b"), read("keep.txt")]).toEqual([1, "2\n", "kept\nmore\n"]);
});

describe("a script that changes something", () => {
  it.each([
    "echo x >> log; ls -l $(which make)",
    "echo x >> log; f=../other/key; cat $f",
    'echo x >> log; cat "$(echo ../other/key)"',
    'for f in keep.txt .env; do echo x >> log; cat "$f"; done',
  ])("is asked about beforehand, not stopped half way: %s", async (script) => {
    const { bash, asked, workspace } = await project({ answer: "deny", policy: { allowEdits: true } });
    await bash.exec(script);
    expect([asked.length, existsSync(join(workspace, "log"))]).toEqual([1, false]);
  });

  it("runs unasked if its variables hold plain names", async () => {
    const { bash, read } = await project({ policy: { allowEdits: true } });
    await bash.exec('out=log; for f in src/*.ts; do cat "$f" >> $out; done');
    expect(read("log")).toBe("a\n");
  });
});

it("lets a script in a trusted directory end what it started", async () => {
  const workspace = temporaryDirectory();
  const bash = await session({ workspace, policy: { trustedDirs: [workspace] } });
  expect((await bash.exec("sleep 9 & p=$!; touch a-$(date +%s); kill $p")).exitCode).toBe(0);
  expect((await bash.exec("sleep 9 & /bin/kill $!")).exitCode).toBe(0);
  expect((await bash.check("sleep 9 & p=$!; p=1; kill $p")).verdict).toBe("ask");
});

it("masks the tokens of headers and proxies", async () => {
  const network = { headers: { Authorization: "Bearer made-up-1" } };
  const bash = await session({ network, env: { set: { https_proxy: "http://made-up-2@proxy.test" } } });
  expect((await bash.exec("echo made-up-1 $https_proxy")).stdout).toBe("*** http://***@proxy.test\n");
});

describe("the gate", () => {
  it("ends an approved run at a ban, before the redirects open", async () => {
    const { bash, read } = await project({ answer: "once", customCommands: { mount: () => 0 } });
    const result = await bash.exec(
      "trap 'echo trapped' EXIT; echo before; c=mount; $c --version > keep.txt || echo after",
    );
    expect(result).toMatchObject({
      status: "denied",
      stdout: "before\n",
      stderr: expect.stringContaining("`mount` is banned"),
    });
    expect(read("keep.txt")).toBe("kept\n");
  });

  it.each(["env $c a", 'bash -c "$c a"', "echo a | xargs $c", "eval $c a"])("sees through %s", async (script) => {
    const { bash, workspace } = await project({ answer: "once", policy: { deny: ["touch"] } });
    expect((await bash.exec(`c=touch; ${script}`)).status).toBe("denied");
    expect(existsSync(join(workspace, "a"))).toBe(false);
  });

  it.each([
    ['for f in src/*.ts; do wc -l < "$f"; done', "1\n"],
    ["find src -name '*.ts' | xargs cat", "a\n"],
    ["n=1; find src -type f | xargs head -n $n", "a\n"],
    ["find src -type f -exec cat {} +", "a\n"],
    ["d=src; cd $d; cat ../keep.txt", "kept\n"],
    ["cat <(echo a) | tee >(cat > /dev/null)", "a\n"],
    ["bye() { echo bye; }; trap bye EXIT; eval bye", "bye\nbye\n"],
  ])("lets %s read", async (script, stdout) => {
    const { bash } = await project();
    expect(await bash.exec(script)).toMatchObject({ stdout, stderr: "", exitCode: 0 });
  });

  it.each([
    "f=$(echo ../other/key); cat $f",
    "f=$(echo ../other/key); read x < $f; echo $x",
    "f=$(echo ../other/key); echo $(< $f)",
    "f=$(echo ../other/key); timeout 5 cat $f",
    "d=$(echo ..); cd $d; cat other/key",
    "o=-i; sed $o s/kept/lost/ keep.txt",
    "p='w keep.txt'; sed \"$p\" src/a.ts",
    "o=-delete; find . -name keep.txt $o",

    "x='a[$(rm keep.txt)]'; echo $((x))",
    "x='$(rm keep.txt)'; echo ${x@P}",
    "n=PATH; read $n <<< .; ls",
  ])("stops an unasked %s", async (script) => {
    const { bash, asked, read } = await project({ answer: "once" });
    const result = await bash.exec(script);
    expect(result).toMatchObject({
      status: "denied",
      stdout: "",
      stderr: expect.stringContaining("Spell the command out"),
    });
    expect([asked, read("keep.txt")]).toEqual([[], "kept\n"]);
  });

  it("holds an allowed script in a sandbox to the bans alone", async () => {
    const files = { "good.sh": "touch a; rm a; echo done", "bad.sh": "touch a; sudo ls" };
    const bash = await session({ files, policy: { allow: ["bash good.sh", "bash bad.sh"] } });
    expect((await bash.exec("bash good.sh")).stdout).toBe("done\n");
    expect((await bash.exec("bash bad.sh")).stderr).toContain("`sudo` is banned");
  });

  it("holds an allowed source to the bans alone", async () => {
    const { bash, read } = await project({ policy: { allow: ["source"], deny: ["mkdir"] } });
    await bash.fs.writeFile("good.sh", "save() { echo made > made; }; PATH=$PATH:.; save");
    await bash.fs.writeFile("bad.sh", "mkdir a");
    expect((await bash.exec("source good.sh")).exitCode).toBe(0);
    expect(read("made")).toBe("made\n");
    expect((await bash.exec("source bad.sh")).status).toBe("denied");
  });
});
