// Small pieces that all parts of the page use.
import { make } from "../../element/dom.ts";

/** Characters that could make one text look like another: controls, and marks that hide or reorder text. */
const INVISIBLE = /(?![\n\t])[\p{Cc}\p{Default_Ignorable_Code_Point}\p{Zl}\p{Zp}]/gu;

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function visible(text: string): string {
  return text.replace(INVISIBLE, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

/** Sets what stands between backquotes as code. */
export function withCode(text: string): (Node | string)[] {
  return visible(text)
    .split("`")
    .map((part, index) => (index % 2 ? make("code", {}, part) : part));
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** A button that is off while its work is under way, and that takes a double click for one. */
export function button(label: string, attributes: Record<string, string>, work: () => Promise<unknown>): HTMLElement {
  const element = make("button", attributes, label);
  element.onclick = async ({ detail }) => {
    if (detail > 1) return;
    element.disabled = true;
    await work();
    element.disabled = false;
  };
  return element;
}

/** Asks the person, with Cancel as the default. */
export function confirmed(question: string, action: string): Promise<boolean> {
  const dialog = byId<HTMLDialogElement>("confirm");
  byId("confirm-text").textContent = question;
  byId("confirm-yes").textContent = action;
  dialog.returnValue = "no";
  // The second half of a double click may land on the dialog that the first half opened.
  dialog.onclick = (event) => void (event.detail > 1 && event.preventDefault());
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  });
}

/** Makes `list` hold a row for each item, and leaves alone those that it has, so that focus and clicks survive. */
export function showRows<T>(list: HTMLElement, items: readonly T[], rowOf: (item: T) => HTMLElement): void {
  const wanted = new Map(items.map((item) => [JSON.stringify(item), item]));
  for (const row of [...list.children] as HTMLElement[]) if (!wanted.delete(row.dataset.item ?? "")) row.remove();
  for (const [key, item] of wanted) list.appendChild(rowOf(item)).dataset.item = key;
}
