import type { Bytes } from "../../base/bytes.ts";
import type { Maybe } from "../../base/maybe.ts";
import type { Machine } from "./machine.ts";

export type Instruction = (machine: Machine) => Maybe<unknown>;

/** A place to jump to. */
export interface Label {
  at: number;
}

export interface Local {
  readonly name: Bytes;
  readonly kind: "number" | "array" | "reference";
}

/** The code of a function, or of one line of the main program. */
export class Routine {
  readonly instructions: Instruction[] = [];
  /** Where each instruction would end in GNU bc's byte code, which its error messages give as `adr`. */
  readonly addresses: number[] = [];
  readonly name: Bytes;
  parameters: Local[] = [];
  autos: Local[] = [];
  givesValue = true;

  constructor(name: Bytes = "(main)") {
    this.name = name;
  }

  emit(size: number, instruction: Instruction): void {
    this.addresses.push((this.addresses.at(-1) ?? 0) + size);
    this.instructions.push(instruction);
  }

  /** Puts a label at the next instruction. */
  place(label: Label = { at: 0 }): Label {
    label.at = this.instructions.length;
    return label;
  }

  jump(label: Label = { at: 0 }): Label {
    this.emit(3, (machine) => machine.jump(label));
    return label;
  }

  /** Takes a number from the stack, and jumps if its truth is `when`. */
  jumpIf(when: boolean, label: Label = { at: 0 }): Label {
    this.emit(3, (machine) => machine.pop().isZero === when || machine.jump(label));
    return label;
  }
}
