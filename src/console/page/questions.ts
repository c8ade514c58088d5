import { make } from "../../element/dom.ts";
import type { Question } from "../protocol.ts";
import { byId, send } from "./server.ts";

const CHOICES = [
  ["once", "Allow once", "primary"],
  ["always", "Always allow", ""],
  ["deny", "Deny", "danger"],
] as const;

/** Characters that could make a script look like another: controls, and the marks that reorder text. */
const INVISIBLE = /[\0-\x08\x0b-\x1f\x7f\u200b-\u200f\u202a-\u202e\u2066-\u2069]/g;

/** Cards that are already there stay, so that focus does too. */
export function showQuestions(questions: readonly Question[]): void {
  const list = byId("questions");
  const open = new Set(questions.map(({ id }) => `question-${id}`));
  for (const shown of [...list.children]) if (!open.delete(shown.id)) shown.remove();
  list.append(...questions.filter(({ id }) => open.has(`question-${id}`)).map(card));
  document.title = questions.length > 0 ? `(${questions.length}) Approval needed · Nacre` : "Nacre";
}

function card({ id, script, description, cwd, reasons, remembers }: Question): HTMLElement {
  const buttons = CHOICES.map(([answer, label, look]) => {
    const button = make("button", { class: look }, label);
    button.onclick = () => send({ kind: "answer", id, answer });
    return button;
  });
  return make(
    "article",
    { id: `question-${id}`, class: "question" },
    make("h3", {}, "Approve this command?", make("span", {}, description ?? "")),
    make(
      "pre",
      {},
      script.replace(INVISIBLE, (char) => `\\u{${char.charCodeAt(0).toString(16)}}`),
    ),
    make("ul", {}, ...[...reasons, `It runs in ${cwd}`].map((reason) => make("li", {}, ...withCode(reason)))),
    make("p", {}, ...withCode(`Always: ${remembers ?? "the same as once, since nothing of this can be remembered."}`)),
    make("div", {}, ...buttons),
  );
}

function withCode(text: string): (Node | string)[] {
  return text.split("`").map((part, index) => (index % 2 ? make("code", {}, part) : part));
}
