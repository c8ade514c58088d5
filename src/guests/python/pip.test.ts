import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { run, session, temporaryDirectory } from "../../../test/support/run.ts";
import { sharedLibrary, wheel } from "../../../test/support/wheels.ts";

const SITE = "/usr/local/lib/python3.14/site-packages";
const WHEELS = {
  ...wheel(
    "greet",
    "1.0",
    {
      "greet/__init__.py": "import words\ndef main(): print(words.HELLO)\n",
      "INFO/entry_points.txt": "[console_scripts]\ngreet = greet:main\n",
    },
    [
      "Requires-Dist: words (>=1,<2)",
      'Requires-Dist: absent; sys_platform == "win32" or python_version < "3.9"',
      'Requires-Dist: loud; extra == "shout"',
    ],
  ),
  ...wheel("words", "1.9", { "words.py": "HELLO = 'old'" }),
  ...wheel("words", "1.10", { "words.py": "HELLO = 'hello'" }),
  ...wheel("words", "1.11rc1", { "words.py": "HELLO = 'early'" }),
  ...wheel("words", "2.0", { "words.py": "HELLO = 'new'" }),
  ...wheel("loud", "1", { "loud.py": "" }),
  ...wheel("native", "1", {}, [], "cp314-cp314-manylinux_2_28_x86_64"),
  ...wheel("climber", "1", { "ok.py": "", "../../outside.py": "" }),
};
const withWheels = () => session({ python: { packages: temporaryDirectory(WHEELS) } });

test("pip installs from the app's packages, lists, shows and removes", async () => {
  const bash = await withWheels();
  expect((await bash.exec("pip install greet | tail -1; greet; pip freeze; pip list; pip check")).output).toBe(
    "Successfully installed greet-1.0 words-1.10\nhello\ngreet==1.0\nwords==1.10\n" +
      "Package Version\n------- -------\ngreet   1.0\npip     25.0\nwords   1.10\nNo broken requirements found.\n",
  );
  expect((await bash.exec("pip3 show words")).stdout).toContain(`Location: ${SITE}\nRequires: \nRequired-by: greet\n`);
  expect((await bash.exec("python3 -m pip install greet")).stdout).toMatch(/^Requirement already satisfied: greet/);
  expect((await bash.exec("pip install -qU words; greet; pip check")).stdout).toMatch(
    /^new\ngreet 1.0 has requirement/,
  );
  expect((await bash.exec(`pip uninstall -qy greet words; find ${SITE} /usr/local/bin ! -type d`)).output).toBe("");
});

test("pip reads requirements, extras and files, and goes back where versions conflict", async () => {
  const bash = await withWheels();
  await bash.fs.writeFile("r.txt", "# all\nwords  # any\nGreet[shout]~=1.0\n");
  expect((await bash.exec("pip install -q -r r.txt; pip freeze")).output).toBe("greet==1.0\nloud==1\nwords==1.10\n");
  const script = "pip install -q -t lib /usr/share/python-wheels/words-1.9*; PYTHONPATH=lib greet";
  expect((await bash.exec(script)).output).toBe("old\n");
  expect((await bash.exec("pip install greet words==2.0")).stderr).toContain("words");
});

test("a virtual environment has packages of its own", async () => {
  const script =
    "python3 -m venv v; . v/bin/activate; pip install -q greet; greet; head -1 v/bin/greet; deactivate; pip freeze";
  expect((await (await withWheels()).exec(script)).output).toBe("hello\n#!/home/agent/v/bin/python3\n");
});

test.for([
  ["pandas", /no network[\s\S]*No matching distribution found for pandas\n$/],
  ["words==3", /from versions: 1.9, 1.10, 1.11rc1, 2.0/],
  ["native", /no wheel that is pure Python or built for Pyodide/],
  ["climber", /outside its directory/],
  ["-e .", /nothing can be built/],
  ["'a b'", /Invalid requirement/],
  ["-r none.txt", /Could not open requirements file/],
])("pip install %s says why it cannot, and installs nothing", async ([what, message]) => {
  const { stdout, stderr } = await (await withWheels()).exec(`pip install -q loud ${what}; echo $?; pip freeze`);
  expect([stdout, stderr]).toEqual(["1\n", expect.stringMatching(message)]);
});

test("pip asks an index only if the policy allows it, and checks hashes", async () => {
  const server = createServer(({ url }, response) => {
    const [, kind, name] = url.split("/");
    const hash = (file) => createHash("sha256").update(name === "loud" ? "" : WHEELS[file]);
    const links = Object.keys(WHEELS)
      .filter((file) => file.startsWith(`${name}-`))
      .map((file) => `<a href="../../files/${file}#sha256=${hash(file).digest("hex")}">${file}</a>`);
    response.end(kind === "files" ? WHEELS[name] : links.join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const install = `pip install -q -i http://127.0.0.1:${server.address().port}/simple`;
  const network = (pathname) => ({
    policy: { allow: [{ hostname: "127.0.0.1", pathname }], addresses: { allowLoopback: true } },
  });
  const { stdout, stderr } = await run(`${install} greet; greet; ${install} loud`, { network: network("/*") });
  expect([stdout, stderr]).toEqual(["hello\n", expect.stringContaining("does not match the hash")]);
  expect((await run(`${install} greet`, { network: network("/other") })).stderr).toContain("network.policy.allow");
});

test("a wheel that is built for Pyodide brings an extension module", async () => {
  const library = await sharedLibrary(
    `(module
      (import "env" "memory" (memory 0))
      (import "env" "__indirect_function_table" (table 0 funcref))
      (import "env" "__memory_base" (global $data i32))
      (import "env" "__table_base" (global $table i32))
      (import "GOT.mem" "_Py_NoneStruct" (global $none (mut i32)))
      (import "env" "PyModule_Create2" (func $create (param i32 i32) (result i32)))
      (import "env" "PyNumber_Add" (func $add (param i32 i32) (result i32)))
      (data (global.get $data) "twice\\00")
      (elem (global.get $table) $twice)
      (func $twice (param i32 i32) (result i32)
        (if (i32.eq (local.get 1) (global.get $none)) (then (return (global.get $none))))
        (call $add (local.get 1) (local.get 1)))
      (func (export "__wasm_apply_data_relocs")
        ;; A PyMethodDef at 16, and the PyModuleDef at 64.
        (i32.store offset=16 (global.get $data) (global.get $data))
        (i32.store offset=20 (global.get $data) (global.get $table))
        (i32.store offset=24 (global.get $data) (i32.const 8))
        (i32.store offset=84 (global.get $data) (global.get $data))
        (i32.store offset=96 (global.get $data) (i32.add (global.get $data) (i32.const 16))))
      (func (export "PyInit_twice") (result i32)
        (call $create (i32.add (global.get $data) (i32.const 64)) (i32.const 1013))))`,
    1,
  );
  const contents = { "twice.cpython-314-wasm32-emscripten.so": library };
  const files = wheel("twice", "1", contents, [], "cp314-cp314-pyemscripten_2026_0_wasm32");
  const script = "pip install -q *.whl; python3 -c 'from twice import twice; print(twice(21), twice(None))'";
  expect((await run(script, { files })).output).toBe("42 None\n");
});
