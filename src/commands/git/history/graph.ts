import type { Oid } from "../store/model.ts";

type Stage = "padding" | "widen" | "commit" | "fork" | "collapse";

const NONE = -1;

/** Draws the lines of `log --graph`, a row at a time. A lane takes two characters, and leads to one commit. */
export class Graph {
  #oid: Oid = "";
  #parents: readonly Oid[] = [];
  /** The lanes above the commit, and below it. */
  #above: Oid[] = [];
  #below: Oid[] = [];
  /** For each character of the row, the lane below that its line is heading for. */
  #targets: number[] = [];
  #lastTargets: number[] = [];
  #stage: Stage = "padding";
  #lastStage: Stage = "padding";
  #lane = 0;
  #lastLane = 0;
  /** How many lanes the commit adds to its right. */
  #added = 0;
  #lastAdded = 0;
  /** 0 where a merge's first parent lies to its left, and otherwise 1. */
  #layout = NONE;
  #widened = 0;
  width = 0;

  get isFinished(): boolean {
    return this.#stage === "padding";
  }

  /** Moves on to a commit, and gives the rows down to its own. That one has no newline. */
  begin(oid: Oid, parents: readonly Oid[]): string {
    [this.#oid, this.#parents, this.#above, this.#below] = [oid, parents, this.#below, []];
    [this.#lastLane, this.#lastAdded, this.#added, this.#widened, this.width] = [this.#lane, this.#added, 0, 0, 0];
    this.#targets = new Array(2 * (this.#above.length + parents.length + 1)).fill(NONE);
    for (const [lane, other] of this.#lanes.entries()) {
      if (other !== oid) this.#route(other, NONE);
      else {
        [this.#lane, this.#layout] = [lane, NONE];
        for (const parent of parents) this.#route(parent, lane);
        if (parents.length === 0) this.width += 2;
      }
    }
    while (this.#targets.length > 1 && this.#targets.at(-1) === NONE) this.#targets.pop();
    let rows = "";
    for (this.#stage = "widen"; this.#needsRoom; ) rows += `${this.next()}\n`;
    this.#stage = "commit";
    return rows + this.next();
  }

  get #lanes(): Oid[] {
    return this.#above.includes(this.#oid) ? this.#above : [...this.#above, this.#oid];
  }

  get #dashes(): number {
    return this.#parents.length + this.#layout - 3;
  }

  get #needsRoom(): boolean {
    return this.#parents.length > 2 && this.#lane < this.#above.length - 1 && this.#widened < this.#dashes * 2;
  }

  get #isStraight(): boolean {
    return this.#targets.every((target, at) => target === NONE || target === at >> 1);
  }

  #route(oid: Oid, from: number): void {
    if (!this.#below.includes(oid)) this.#below.push(oid);
    const target = this.#below.indexOf(oid);
    let at = this.width;
    if (this.#parents.length > 1 && from !== NONE && this.#layout === NONE) {
      const distance = from - target;
      this.#layout = distance > 0 ? 0 : 1;
      this.#added = this.#parents.length + this.#layout - 2;
      at += (this.#layout - 1) * (distance > 1 ? 2 * distance - 3 : 1);
      this.width += 2 * this.#layout;
    } else if (this.#added > 0 && target === this.#targets[at - 2]) {
      at -= 2;
      this.#added = -1;
    } else this.width += 2;
    this.#targets[at] = target;
  }

  /** The next row. */
  next(): string {
    const stage = this.#stage;
    const draw = {
      padding: this.#padding,
      widen: this.#widen,
      commit: this.#commit,
      fork: this.#fork,
      collapse: this.#collapse,
    };
    const row = draw[stage].call(this);
    this.#lastStage = stage;
    if (stage === "commit" && this.#parents.length > 1) this.#stage = "fork";
    else if (stage !== "widen") this.#stage = this.#isStraight ? "padding" : "collapse";
    return row.padEnd(this.width);
  }

  /** The row for the gap before the next commit, which `begin` has not been told of yet. */
  gap(oid: Oid, parents: readonly Oid[]): string {
    const ahead = new Graph();
    ahead.#below = this.#below;
    ahead.begin(oid, parents);
    this.#lastStage = "padding";
    return this.#padding().padEnd(ahead.width);
  }

  #padding(): string {
    return "| ".repeat(this.#below.length);
  }

  #widen(): string {
    const row = this.#above.map((_, lane) => {
      if (lane <= this.#lane) return `|${" ".repeat(lane === this.#lane ? this.#widened : 0)} `;
      return this.#widened > 0 || (this.#lastStage === "fork" && this.#lastLane < lane) ? "\\ " : "| ";
    });
    this.#widened++;
    return row.join("");
  }

  #commit(): string {
    const cells = this.#lanes.map((_, lane) => {
      if (lane === this.#lane)
        return `*${this.#parents.length > 2 && this.#dashes > 0 ? `${"-".repeat(this.#dashes * 2 - 1)}.` : ""}`;
      if (lane > this.#lane && this.#added > 1) return "\\";
      if (lane > this.#lane && this.#added === 1)
        return this.#lastStage === "fork" && this.#lastAdded > 0 && this.#lastLane < lane ? "\\" : "|";
      return this.#lastStage === "collapse" &&
        this.#lastTargets[2 * lane + 1] === lane &&
        this.#targets[2 * lane] < lane
        ? "/"
        : "|";
    });
    return `${cells.join(" ")} `;
  }

  #fork(): string {
    let [row, passedParent] = ["", false];
    for (const [lane, oid] of this.#lanes.entries()) {
      if (lane === this.#lane) {
        for (let number = 0; number < this.#parents.length; number++) {
          const slope = Math.min(2, this.#layout + number);
          row += "/|\\"[slope] + (slope === 2 && (this.#added > 0 || number < this.#parents.length - 1) ? " " : "");
        }
        if (this.#added === 0) row += " ";
      } else if (lane > this.#lane) row += this.#added > 0 ? "\\ " : "| ";
      else row += this.#layout !== 0 || lane !== this.#lane - 1 ? (passedParent ? "|_" : "| ") : "|";
      passedParent ||= oid === this.#parents[0];
    }
    return row;
  }

  /** Moves each line one step to the left, towards its lane. One of them may run level across the others. */
  #collapse(): string {
    const targets: number[] = new Array(this.#targets.length).fill(NONE);
    let [level, levelTarget] = [NONE, NONE];
    for (const [at, target] of this.#targets.entries()) {
      if (target === NONE || (target * 2 !== at && targets[at - 1] === target)) continue;
      const place = target * 2 === at ? at : targets[at - 1] === NONE ? at - 1 : at - 2;
      targets[place] = target;
      if (place === at || level !== NONE) continue;
      [level, levelTarget] = [place + 1, target];
      for (let step = target * 2 + 3; step < at - 2; step += 2) targets[step] = target;
    }
    this.#lastTargets = [...targets];
    if (targets.at(-1) === NONE) targets.pop();
    this.#targets = targets;
    let ranLevel = false;
    const cells = targets.map((target, at) => {
      if (target === NONE || target * 2 === at) return target === NONE ? " " : "|";
      const isLevel = target === levelTarget && at !== level - 1;
      if (isLevel ? at !== target * 2 + 3 : ranLevel && at < level) targets[at] = NONE;
      ranLevel ||= isLevel;
      return isLevel ? "_" : "/";
    });
    return cells.join("");
  }
}
