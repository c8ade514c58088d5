import { make, setText } from "../../element/dom.ts";
import type { ClientSummary } from "../protocol.ts";
import { send } from "./server.ts";
import { button, byId, showRows, visible, withCode } from "./view.ts";

const CHOICE = "client";
const STATE_WORDS = { connected: "", left: " (away)", ended: " (ended)" };

/** Who is connected, and which of them the command box and Changes are about. Only the person changes that. */
export class Clients {
  #all: readonly ClientSummary[] = [];
  #chosenId = Number(sessionStorage.getItem(CHOICE));
  readonly #onChoice: () => void;

  constructor(onChoice: () => void) {
    this.#onChoice = onChoice;
    const picker = byId<HTMLSelectElement>("client");
    picker.onchange = () => {
      this.#chosenId = Number(picker.value);
      this.#showChoice();
    };
  }

  get chosen(): ClientSummary | undefined {
    return this.#all.find(({ id }) => id === this.#chosenId);
  }

  get areSeveral(): boolean {
    return this.#all.length > 1;
  }

  /** Says whose something is. It is seen only while there are several clients. */
  tag(id: number): HTMLElement {
    const label = this.#all.find((client) => client.id === id)?.label ?? `Client ${id}`;
    return make("span", { class: "tag owner" }, visible(label));
  }

  show(all: readonly ClientSummary[]): void {
    const before = this.chosen;
    this.#all = all;
    // Only a client that ended without running anything leaves the list. What was typed for it is not for another.
    if (before && !this.chosen) byId<HTMLTextAreaElement>("script").value = "";
    if (!this.chosen) this.#chosenId = (all.find(({ state }) => state === "connected") ?? all[0])?.id ?? 0;
    document.body.classList.toggle("several", this.areSeveral);
    const picker = byId<HTMLSelectElement>("client");
    picker.hidden = !this.areSeveral;
    const options = all.map(({ id, label, state }) => ({ id, text: visible(label) + STATE_WORDS[state] }));
    showRows(picker, options, ({ id, text }) => make("option", { value: String(id) }, text));
    this.#showServers();
    this.#showRemembered();
    this.#showChoice();
  }

  /** Nacre cannot be reached, so no session can. */
  disconnect(): void {
    this.show(this.#all.map((client) => ({ ...client, state: "ended", ports: [], remembered: [] })));
  }

  #showChoice(): void {
    const { chosen } = this;
    sessionStorage.setItem(CHOICE, String(this.#chosenId));
    byId<HTMLSelectElement>("client").value = String(this.#chosenId);
    byId("tags").replaceChildren(...(chosen?.tags ?? []).map((tag) => make("span", { class: "tag" }, tag)));
    setText(byId("place"), chosen?.cwd ?? "No client is connected yet");
    const isOpen = chosen !== undefined && chosen.state !== "ended";
    const whose = this.areSeveral ? ` (${chosen?.label})` : "";
    const script = byId<HTMLTextAreaElement>("script");
    script.placeholder = isOpen ? `Run a command${whose}` : chosen ? "This session has ended" : "There is no shell yet";
    script.disabled = byId<HTMLButtonElement>("run").disabled = !isOpen;
    this.#onChoice();
  }

  #showServers(): void {
    const servers = this.#all.flatMap(({ id, ports }) => ports.map((port) => ({ id, ...port })));
    showRows(byId("servers"), servers, ({ id, port, hostPort }) => {
      const address = `127.0.0.1:${hostPort}`;
      const link = make("a", { href: `http://${address}/`, target: "_blank", rel: "noreferrer" }, address);
      const inside = make("span", { class: "outcome" }, port === hostPort ? "" : `port ${port} in the jail`);
      return make("li", {}, this.tag(id), make("span", { class: "text" }, link), inside);
    });
  }

  #showRemembered(): void {
    const answers = this.#all.flatMap(({ id, remembered }) => remembered.map((allows) => ({ client: id, allows })));
    showRows(byId("remembered"), answers, ({ client, allows }) => {
      const text = make("span", { class: "text" }, ...withCode(allows));
      const forget = button("Take back", { class: "danger" }, () => send({ kind: "forget", client, allows }));
      return make("li", {}, this.tag(client), text, forget);
    });
  }
}
