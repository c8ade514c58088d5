import { type CharSet, NO_CHAR } from "../char-set.ts";
import { contains, lengthRange, type Node, type Repeat } from "./tree.ts";

/** One step for the machine. All have the same fields, which keeps its loop quick. */
export interface Instruction {
  readonly op: "char" | "fork" | "save" | "close" | "progress" | "special" | "accept";
  /** What follows on success. */
  next: Instruction;
  /** `fork`: the second choice. `progress`: the way out of a loop that is stuck. `special`: a pattern within. */
  other: Instruction;
  /** `fork`: its number. `save`, `progress`: a slot. `close`: a group. */
  readonly index: number;
  readonly set: CharSet;
  /** `special`: what to check. */
  readonly node: Node | undefined;
}

/**
 * A pattern compiled for the machine. Slots hold offsets: first the start and end of each group,
 * then where each group was last opened, then where the current turn of some loops began.
 */
export class Program {
  readonly start: Instruction;
  readonly groupCount: number;
  readonly #accept: Instruction;
  readonly #tree: Node;
  /** In POSIX a group keeps what it last matched, and a final empty turn does not overwrite that. */
  readonly #dropsEmptyTurns: boolean;
  readonly #callees = new Map<number, Instruction>();
  slotCount: number;
  forkCount = 0;
  /** Whether a failure depends on nothing but the instruction and the position, and so can be remembered. */
  readonly isRegular: boolean;

  constructor(tree: Node, groupCount: number, posix: boolean) {
    this.#tree = tree;
    this.groupCount = groupCount;
    this.slotCount = 3 * (groupCount + 1);
    const accept = { op: "accept", next: {}, other: {}, index: 0, set: NO_CHAR, node: undefined } as Instruction;
    accept.next = accept.other = this.#accept = accept;
    this.isRegular = !contains(tree, ({ kind }) => kind === "backreference" || kind === "skip");
    this.#dropsEmptyTurns = posix && this.isRegular;
    this.start = this.#compile(tree, accept);
    contains(tree, (node) => node.kind === "call" && !this.callee(node.index));
  }

  /** The pattern of a group, on its own. */
  callee(index: number): Instruction {
    let callee = this.#callees.get(index);
    if (!callee) {
      let body = this.#tree;
      contains(this.#tree, (node) => {
        if (node.kind === "group" && node.index === index) body = node.body;
        return false;
      });
      callee = this.#compile(body, this.#accept);
      this.#callees.set(index, callee);
    }
    return callee;
  }

  #step(op: Instruction["op"], next: Instruction, other = next, index = 0, set = NO_CHAR, node?: Node): Instruction {
    return { op, next, other, index, set, node };
  }

  #fork(first: Instruction, second: Instruction): Instruction {
    return this.#step("fork", first, second, this.forkCount++);
  }

  #compile(node: Node, next: Instruction): Instruction {
    switch (node.kind) {
      case "char":
        return this.#step("char", next, next, 0, node.set);
      case "sequence":
        return node.items.reduceRight((after, item) => this.#compile(item, after), next);
      case "choice":
        if (node.items.length === 0) return this.#step("char", next);
        return node.items.map((item) => this.#compile(item, next)).reduceRight((rest, way) => this.#fork(way, rest));
      case "group": {
        const body = this.#compile(node.body, this.#step("close", next, next, node.index));
        return this.#step("save", body, body, 2 * (this.groupCount + 1) + node.index);
      }
      case "keep":
        return this.#step("save", next, next, 0);
      case "repeat":
        return this.#repeat(node, next);
      default:
        return this.#step(
          "special",
          next,
          "body" in node ? this.#compile(node.body, this.#accept) : next,
          0,
          NO_CHAR,
          node,
        );
    }
  }

  #repeat({ body, min, max, lazy }: Repeat, next: Instruction): Instruction {
    let entry = next;
    if (max === Infinity) {
      entry = this.#fork(next, next);
      entry[lazy ? "other" : "next"] = this.#turn(body, entry, next);
    }
    for (let turn = min; turn < max && max !== Infinity; turn++) {
      const more = this.#compile(body, entry);
      entry = lazy ? this.#fork(next, more) : this.#fork(more, next);
    }
    for (let turn = 0; turn < min; turn++) entry = this.#compile(body, entry);
    return entry;
  }

  /** One turn of an endless loop. A turn that matches nothing is the last. */
  #turn(body: Node, again: Instruction, exit: Instruction): Instruction {
    if (lengthRange(body)[0] > 0) return this.#compile(body, again);
    const slot = this.slotCount++;
    const turn = this.#compile(
      body,
      this.#step("progress", again, this.#dropsEmptyTurns ? this.#step("char", exit) : exit, slot),
    );
    return this.#step("save", turn, turn, slot);
  }
}
