import type { ConsoleEvent, Overview } from "../protocol.ts";
import { Changes } from "./changes.ts";
import { showQuestions } from "./questions.ts";
import { Runs } from "./runs.ts";
import { byId, listen, send } from "./server.ts";

const runs = new Runs();
const changes = new Changes();

function apply(event: ConsoleEvent): void {
  if (event.type === "overview") showOverview(event);
  else if (event.type === "output") runs.write(event.key, event.text);
  else if (event.type === "forget") runs.forget(event.key);
  else {
    runs.show(event);
    if (event.status !== "running") void changes.refresh();
  }
}

function showOverview({ session, questions }: Overview): void {
  byId("form").hidden = !session;
  byId("form").textContent = session?.branch === undefined ? (session?.form ?? "") : "worktree";
  byId("place").textContent = session?.cwd ?? "No client is connected yet";
  changes.setBranch(session?.branch);
  showQuestions(questions);
}

function setUpBox(form: HTMLFormElement, input: HTMLTextAreaElement): void {
  form.onsubmit = async (event) => {
    event.preventDefault();
    const script = input.value;
    if (script.trim() === "") return;
    input.value = "";
    if (!(await send({ kind: "run", script }))) input.value ||= script;
  };
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };
}

setUpBox(byId("box"), byId("script"));
listen(() => runs.clear(), apply);
