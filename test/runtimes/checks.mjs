// Runs inside each runtime, on the built package. So it imports nothing, and gives plain data.

/** Gives the ids of the cases whose answer is not bash's. */
export async function failedCases(createBash, { cases, fixture, directory = "/workspace", options = {} }) {
  const files = Object.fromEntries(Object.entries(fixture).map(([name, text]) => [`${directory}/${name}`, text]));
  const failed = [];
  for (const item of cases) {
    const env = { set: { LC_ALL: "C.UTF-8", TZ: "UTC" } };
    const { stdout, stderr, exitCode } = await runScript(createBash, {
      script: item.script,
      options: { cwd: directory, files: item.fixture ? files : {}, env, ...options },
    });
    const normal = (text) =>
      item.anyOrder
        ? text
            .split(/[\n\0]/)
            .sort()
            .join("\n")
        : text;
    if (exitCode !== item.exit || normal(stdout) !== normal(item.stdout)) failed.push(`${item.id}: ${stderr}`);
  }
  return failed;
}

/** Gives the result, or `{ error }` if the session does not open. */
export async function runScript(createBash, { script, options, timeoutMs }) {
  let bash;
  try {
    bash = await createBash(options);
    return await bash.exec(script, { timeoutMs });
  } catch (error) {
    return { error: error.message };
  } finally {
    await bash?.close();
  }
}

/** Gives what a fork of a restored session prints, after a rollback. */
export async function runAfterRestore(createBash, { before, after }) {
  const first = await createBash({ shared: true });
  await first.exec(before);
  const fork = await (await createBash({ shared: true, restore: await first.snapshot() })).fork();
  const { id } = await fork.checkpoint();
  await fork.exec("rm -r ./*");
  await fork.rollback(id);
  return (await fork.exec(after)).output;
}
