/** code-cache.mjs copies this text into each chunk. The cache remembers `filename`, so that must not be a path. */
export function runScript(text, filename) {
  const [fs, vm] = ["fs", "vm"].map((name) => process.getBuiltinModule(name));
  let cachedData;
  try {
    cachedData = fs.readFileSync(new URL(`${import.meta.url}.${process.version}-${process.arch}.cache`));
  } catch {}
  const body = new vm.Script(text, { filename, cachedData }).runInThisContext();
  // A test runner such as Jest loads modules in a context of its own, whose promises must be the script's too.
  return body instanceof Function ? body : new Function(`return ${text}`)();
}
