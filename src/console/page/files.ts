import { make } from "../../element/dom.ts";
import type { RunSummary } from "../protocol.ts";
import { send } from "./server.ts";
import { button, confirmed, counted, visible } from "./view.ts";

export function changeLabel(change: string): HTMLElement {
  return make("span", { class: `change ${change}` }, change);
}

/** The files that a call changed, with its Undo. */
export function filesView(run: RunSummary): HTMLElement {
  const { changes, changeCount, undo } = run;
  const isUndone = undo.state === "undone";
  const rows = changes.map(({ path, change }) => make("li", {}, changeLabel(change), make("code", {}, visible(path))));
  if (changeCount > rows.length) rows.push(make("li", {}, `and ${changeCount - rows.length} more`));
  const heading = `Changed ${counted(changeCount, "file")}${isUndone ? " · undone" : ""}`;
  const notes = isUndone ? undo.notes.map((note) => make("li", {}, `${visible(note)}.`)) : [];
  return make(
    "div",
    { class: isUndone ? "files undone" : "files" },
    make("div", { class: "bar" }, heading, ...undoButtons(run)),
    make("ul", {}, ...rows),
    make("ul", { class: "notes" }, ...notes),
  );
}

function undoButtons({ key, undo }: RunSummary): HTMLElement[] {
  if (undo.state === "undone") return undo.canRedo ? [button("Redo", {}, () => send({ kind: "redo", key }))] : [];
  if (undo.state === "unavailable") return [];
  const later = undo.later > 0 ? `, and those of ${counted(undo.later, "later call")}` : "";
  const question = `Undo this call's changes to files${later}? A job that began since then loses what it wrote, but is not stopped.`;
  return [button("Undo", {}, async () => (await confirmed(question, "Undo")) && send({ kind: "undo", key }))];
}
