import { casesOf, codeAt, widthOf } from "../chars.ts";
import type { GlobOptions, GlobPart } from "./parse.ts";

// A state is what is left of the pattern after the text read so far (its derivative). Equal states are shared and
// remember their moves, so a character costs one lookup, and nothing ever backtracks, not even under `!(…)`.

/** Fed in place of a period that wildcards must not match. */
export const LEADING_PERIOD = 0x110000;
const PERIOD = 0x2e;
const SLASH = 0x2f;
/** Past this many states the automaton forgets what it has learnt, to bound its memory. */
const MOST_STATES = 20_000;

type Shape =
  | { readonly kind: "char"; readonly test: (code: number) => boolean }
  | { readonly kind: "pair"; readonly head: State; readonly tail: State }
  | { readonly kind: "either"; readonly options: readonly State[] }
  | { readonly kind: "loop" | "not"; readonly body: State };

export interface State {
  readonly id: number;
  readonly shape: Shape;
  readonly accepts: boolean;
  moves: State[];
  exits?: RegExp;
}

export class Automaton {
  readonly start: State;
  /** The state that can match nothing any more. */
  readonly dead: State;
  readonly #done: State;
  readonly #star: State;
  readonly #options: GlobOptions;
  readonly #backwards: boolean;
  readonly #states = new Map<string, State>();
  #count = 0;

  /** With `backwards`, it reads text from the end. */
  constructor(parts: readonly GlobPart[], options: GlobOptions, backwards: boolean) {
    this.#options = options;
    this.#backwards = backwards;
    this.dead = this.#char(() => false);
    this.#done = this.#loop(this.dead);
    this.#star = this.#loop(this.#char((code) => this.#isOrdinary(code)));
    this.start = this.#sequence(parts);
  }

  step(state: State, code: number): State {
    state.moves[code] ??= this.#derive(state, code);
    return state.moves[code];
  }

  /** Matches each byte that may lead out of `state`. V8 passes over the others ten times as fast as `step`. */
  exitsOf(state: State): RegExp {
    if (state.exits) return state.exits;
    let idle = "";
    for (let code = 0; code < 0x80; code++) {
      const mayLead = code === PERIOD && this.#options.period;
      if (!mayLead && this.step(state, code) === state) idle += `\\x${code.toString(16).padStart(2, "0")}`;
    }
    state.exits = new RegExp(`[^${idle}]`);
    return state.exits;
  }

  #isOrdinary(code: number): boolean {
    return code !== LEADING_PERIOD && !(code === SLASH && this.#options.pathname);
  }

  #derive(state: State, code: number): State {
    const { shape } = state;
    switch (shape.kind) {
      case "char":
        return shape.test(code) ? this.#done : this.dead;
      case "either":
        return this.#either(shape.options.map((option) => this.step(option, code)));
      case "loop":
        return this.#pair(this.step(shape.body, code), state);
      case "not":
        return this.#isOrdinary(code) ? this.#not(this.step(shape.body, code)) : this.dead;
      case "pair": {
        const { head, tail } = shape;
        const within = this.#pair(this.step(head, code), tail);
        const blocksPeriod = code === LEADING_PERIOD && (head === this.#star || head.shape.kind === "not");
        return head.accepts && !blocksPeriod ? this.#either([within, this.step(tail, code)]) : within;
      }
    }
  }

  #sequence(parts: readonly GlobPart[]): State {
    const states = parts.flatMap((part) => this.#statesOf(part));
    if (!this.#backwards) states.reverse();
    return states.reduce((tail, head) => this.#pair(head, tail), this.#done);
  }

  #statesOf(part: GlobPart): State | State[] {
    if (part.kind === "star") return this.#star;
    if (part.kind === "set") return this.#char((code) => this.#isOrdinary(code) && part.set.has(code) !== part.negated);
    if (part.kind === "text") {
      const states: State[] = [];
      for (let at = 0; at < part.text.length; at += widthOf(codeAt(part.text, at))) {
        const own = codeAt(part.text, at);
        const codes = own === PERIOD ? [own, LEADING_PERIOD] : this.#options.ignoreCase ? casesOf(own) : [own];
        states.push(this.#char((code) => codes.includes(code)));
      }
      return states;
    }
    const body = this.#either(part.branches.map((branch) => this.#sequence(branch)));
    if (part.operator === "?") return this.#either([body, this.#done]);
    if (part.operator === "*") return this.#loop(body);
    if (part.operator === "+") return [body, this.#loop(body)];
    return part.operator === "!" ? this.#not(body) : body;
  }

  #char(test: (code: number) => boolean): State {
    return this.#share(`c${this.#count}`, { kind: "char", test }, false);
  }

  #loop(body: State): State {
    return this.#share(`*${body.id}`, { kind: "loop", body }, true);
  }

  #not(body: State): State {
    return this.#share(`!${body.id}`, { kind: "not", body }, !body.accepts);
  }

  #pair(head: State, tail: State): State {
    if (head === this.dead || tail === this.#done) return head;
    if (head === this.#done) return tail;
    return this.#share(`${head.id}.${tail.id}`, { kind: "pair", head, tail }, head.accepts && tail.accepts);
  }

  #either(states: readonly State[]): State {
    const distinct = new Set(states.flatMap((state) => (state.shape.kind === "either" ? state.shape.options : state)));
    distinct.delete(this.dead);
    const options = [...distinct].sort((a, b) => a.id - b.id);
    if (options.length <= 1) return options[0] ?? this.dead;
    const accepts = options.some((option) => option.accepts);
    return this.#share(options.map((option) => option.id).join("|"), { kind: "either", options }, accepts);
  }

  #share(key: string, shape: Shape, accepts: boolean): State {
    let state = this.#states.get(key);
    if (state) return state;
    if (this.#states.size >= MOST_STATES) this.#forget();
    state = { id: this.#count++, shape, accepts, moves: [] };
    this.#states.set(key, state);
    return state;
  }

  #forget(): void {
    const forgotten = new Set(this.#states.values());
    // The states of the pattern itself outlive the table, and would keep all the others alive through their moves.
    if (this.start) forgotten.add(this.start);
    for (const state of forgotten) state.moves = [];
    this.#states.clear();
  }
}
