import { type Field, Mistake, type Value } from "../tree.ts";

/** What a manifest says about who may call a tool. */
export interface Access {
  /** The agent's `capabilities`. Undefined if there is no agent block. */
  readonly held: Value | undefined;
  /** The tool's `capabilities`. */
  readonly required: Value | undefined;
  readonly isEnabled: boolean;
}

/** The option `capabilities`, which holds "bash" exactly if the tool may be called. */
export function capabilitiesOption({ held, required, isEnabled }: Access): Field[] {
  const [holds, requires] = [tagsIn(held), tagsIn(required)];
  if (!held && requires.length === 0 && isEnabled) return [];
  // A tag also grants those below it: "math" covers "math::add".
  const isHeld = (tag: string): boolean => holds.some((own) => tag === own || tag.startsWith(`${own}::`));
  const mayCall = isEnabled && ["bash", ...requires].every(isHeld);
  const tags = mayCall ? holds : holds.filter((tag) => tag !== "bash");
  const at = held?.at ?? 0;
  const items = tags.map((value): Value => ({ kind: "scalar", at, value }));
  return [{ name: "capabilities", at, value: { kind: "list", at, items } }];
}

/** `enabled` may be the text of a variable. */
export function isTrue(enabled: Value): boolean {
  const text = enabled.kind === "scalar" && String(enabled.value);
  if (text !== "true" && text !== "false") throw new Mistake(enabled.at, '"enabled" must be true or false');
  return text === "true";
}

function tagsIn(list: Value | undefined): string[] {
  if (!list) return [];
  const wrong = (at: number): Mistake => new Mistake(at, '"capabilities" must be a list of strings');
  if (list.kind !== "list") throw wrong(list.at);
  return list.items.map((item) => {
    if (item.kind !== "scalar" || typeof item.value !== "string") throw wrong(item.at);
    return item.value;
  });
}
