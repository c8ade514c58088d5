// node examples/workspace.mjs
// Makes the calls that a coding agent would make in the current repository, and prints what the model would read.
import { createBash } from "nacre";

const bash = await createBash({
  workspace: ".",
  approve({ script, reasons }) {
    const answer = script.startsWith("node ") ? "once" : "deny";
    console.log(`[asked, because ${reasons.join("; ")}: ${answer}]`);
    return answer;
  },
});
const [shell, output, kill] = bash.tools;

async function call(tool, input) {
  console.log(`> ${tool.name} ${JSON.stringify(input)}`);
  const answer = await tool.call(input);
  console.log(`${answer.text}\n`);
  return answer;
}

await call(shell, { command: "git log --oneline | head -3" });
await call(shell, { command: "touch notes.txt" });

const watcher = `node -e 'setInterval(() => console.log("ready"), 1000)'`;
const { jobId } = await call(shell, { command: watcher, run_in_background: true });
await call(output, { shell_id: jobId, wait_for: "ready" });
await call(kill, { shell_id: jobId });
await bash.close();
