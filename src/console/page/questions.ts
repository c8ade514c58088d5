import { make, setText } from "../../element/dom.ts";
import type { Answer, Question } from "../protocol.ts";
import { send } from "./server.ts";
import { byId, counted, visible, withCode } from "./view.ts";

/** How long a card ignores its buttons after it has appeared or moved. A click on its way was meant for something else. */
const GUARD_MS = 800;

const CHOICES = {
  once: { label: "Allow once", look: "primary", outcome: "Allowed" },
  always: { label: "Always allow", look: "", outcome: "Always allowed" },
  deny: { label: "Deny", look: "danger", outcome: "Denied" },
} as const;

/**
 * The questions that wait. New cards go below the others, and one that is closed keeps its place while the pointer
 * is over the list, so that no card moves under the pointer.
 */
export class Questions {
  readonly #list = byId("cards");
  readonly #cards = new Map<number, Card>();
  readonly #tagOf: (client: number) => HTMLElement;

  constructor(tagOf: (client: number) => HTMLElement) {
    this.#tagOf = tagOf;
    this.#list.addEventListener("pointerleave", () => this.#sweep(false));
    // A card that came while the tab was hidden appears only now, and a new size moves them all.
    document.addEventListener("visibilitychange", () => this.#guardAll());
    addEventListener("resize", () => this.#guardAll());
  }

  show(questions: readonly Question[]): void {
    const open = new Set(questions.map(({ id }) => id));
    for (const [id, card] of this.#cards) if (!open.has(id)) card.close();
    this.#sweep(this.#list.matches(":hover"));
    byId("questions").hidden &&= questions.length === 0;
    for (const question of questions.filter(({ id }) => !this.#cards.has(id))) {
      const card = new Card(question, this.#tagOf(question.client));
      this.#cards.set(question.id, card);
      this.#list.append(card.element);
    }
    setText(byId("waiting"), `${counted(questions.length, "question")} waiting`);
    document.title = questions.length > 0 ? `(${questions.length}) Approval needed · Nacre` : "Nacre";
  }

  /** Removes the closed cards. Under the pointer, only those go that have no open card below them. */
  #sweep(isPointedAt: boolean): void {
    const cards = [...this.#cards];
    const lastOpen = cards.findLastIndex(([, card]) => !card.isClosed);
    const closed = cards.slice(isPointedAt ? lastOpen + 1 : 0).filter(([, card]) => card.isClosed);
    if (closed.length === 0) return;
    const hadFocus = closed.some(([, card]) => card.element.contains(document.activeElement));
    for (const [id, card] of closed) {
      card.element.remove();
      this.#cards.delete(id);
    }
    // The next card takes the focus, and not its button, which a second press of Enter would answer.
    if (hadFocus) cards.find(([, card]) => !card.isClosed)?.[1].element.focus({ preventScroll: true });
    byId("questions").hidden = this.#cards.size === 0;
    this.#guardAll();
  }

  #guardAll(): void {
    for (const card of this.#cards.values()) card.guard();
  }
}

class Card {
  readonly element: HTMLElement;
  isClosed = false;
  readonly #id: number;
  readonly #buttons: HTMLElement[];
  #isReady = false;
  #guard: ReturnType<typeof setTimeout> | undefined;

  constructor(question: Question, owner: HTMLElement) {
    const { id, kind, remembers } = question;
    const answers: Answer[] = remembers === undefined ? ["once", "deny"] : ["once", "always", "deny"];
    this.#id = id;
    this.#buttons = answers.map((answer) => this.#button(answer));
    this.element = make(
      "article",
      { class: `question ${kind}`, tabindex: "-1" },
      make("h3", {}, owner, titleOf(question)),
      ...subjectOf(question),
      ...(remembers
        ? [make("p", { class: "remembers" }, make("b", {}, "Always allow: "), ...withCode(remembers))]
        : []),
      make("div", { class: "buttons" }, ...this.#buttons),
    );
    this.guard();
  }

  guard(): void {
    this.#setReady(false);
    if (!this.isClosed && !this.element.dataset.outcome) this.#guard = setTimeout(() => this.#setReady(true), GUARD_MS);
  }

  close(): void {
    this.isClosed = true;
    this.element.dataset.outcome ??= "No longer waiting";
    this.#setReady(false);
  }

  #setReady(isReady: boolean): void {
    clearTimeout(this.#guard);
    this.#isReady = isReady;
    // Unlike `disabled`, this lets a button keep the focus.
    for (const button of this.#buttons) button.ariaDisabled = String(!isReady);
  }

  #button(answer: Answer): HTMLElement {
    const button = make("button", { class: CHOICES[answer].look }, CHOICES[answer].label);
    let wasPressedReady = false;
    button.onpointerdown = () => {
      wasPressedReady = this.#isReady;
    };
    // `detail` is 0 for a key, and counts the clicks of a double click.
    button.onclick = ({ detail }) => {
      if (this.#isReady && (detail === 0 || (detail === 1 && wasPressedReady))) void this.#answer(answer);
    };
    return button;
  }

  async #answer(answer: Answer): Promise<void> {
    this.element.dataset.outcome = CHOICES[answer].outcome;
    this.#setReady(false);
    if (await send({ kind: "answer", id: this.#id, answer })) return;
    delete this.element.dataset.outcome;
    if (this.isClosed) this.close();
    else this.guard();
  }
}

function titleOf({ kind, host, port }: Question): string {
  if (kind === "network") return visible(`Let this command connect to ${host}, port ${port}?`);
  return kind === "outside" ? "Run this command outside the jail?" : "Approve this command?";
}

/** The script and the reasons. Each scrolls if it does not fit, and then a line says so. */
function subjectOf({ script, description, cwd, reasons }: Question): HTMLElement[] {
  const lines = [...reasons.map(withCode), [visible(`It runs in ${cwd}`)]];
  if (description) lines.push([visible(`The agent says: ${description}`)]);
  const boxes = [make("pre", {}, visible(script)), make("ul", {}, ...lines.map((line) => make("li", {}, ...line)))];
  const unseen = make("p", { class: "unseen", hidden: "" });
  const observer = new ResizeObserver(() => {
    const [isScriptCut, areReasonsCut] = boxes.map((box) => box.scrollHeight > box.clientHeight + 1);
    const length = counted(script.trimEnd().split("\n").length, "line");
    setText(unseen, isScriptCut ? `Scroll to read all of it: ${length}.` : "Scroll to read all the reasons.");
    unseen.hidden &&= !isScriptCut && !areReasonsCut;
  });
  for (const box of boxes) observer.observe(box);
  return [...boxes, unseen];
}
