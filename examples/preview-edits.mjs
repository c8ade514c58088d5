// node examples/preview-edits.mjs
// Lets a script edit the current directory through an overlay, and lists what it changed. The real files stay as they are.
import { createBash } from "nacre";

const backend = { kind: "overlay", upper: { kind: "memory" }, lower: { kind: "host", root: "." } };
const bash = await createBash({ cwd: "/project", filesystem: { mounts: [{ path: "/project", backend }] } });

await bash.exec("sed -i '1i <!-- draft -->' README.md; echo 'Ship it' > TODO");
for (const { change, path } of await bash.overlayChanges()) console.log(change, path);
await bash.close();
