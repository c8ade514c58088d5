import { detach } from "../base/bytes.ts";
import type { Command } from "./ast.ts";

/** Replaces each text in the tree with a copy. As parsed they are slices, which keep the whole script alive. */
export function detachTree(root: Command): void {
  const nodes = new Set<object>([root]);
  for (const node of nodes) {
    for (const key of Object.keys(node)) {
      // This passes over a subscript's index, which is parsed when it is first read.
      const value: unknown = Object.getOwnPropertyDescriptor(node, key)?.value;
      if (typeof value === "string") Reflect.set(node, key, detach(value));
      else if (typeof value === "object" && value !== null) nodes.add(value);
    }
  }
}
