/**
 * A value, or a promise of it when the work had to block. Hot paths return these, because
 * `async` on every step costs ten times as much. Elsewhere, simply `await` them.
 */
export type Maybe<T> = T | Promise<T>;

export function andThen<T, U>(value: Maybe<T>, next: (value: T) => Maybe<U>): Maybe<U> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** For hot paths, where a closure for `then` would cost an allocation even when nothing blocks. */
export async function giveAfter<T>(blocked: Promise<unknown>, value: T): Promise<T> {
  await blocked;
  return value;
}

/** try … catch */
export function attempt<T>(body: () => Maybe<T>, recover: (error: unknown) => Maybe<T>): Maybe<T> {
  try {
    const result = body();
    return result instanceof Promise ? result.catch(recover) : result;
  } catch (error) {
    return recover(error);
  }
}

/** try … finally */
export function ensure<T>(body: () => Maybe<T>, cleanUp: () => void): Maybe<T> {
  let result: Maybe<T>;
  try {
    result = body();
  } catch (error) {
    cleanUp();
    throw error;
  }
  if (result instanceof Promise) return result.finally(cleanUp);
  cleanUp();
  return result;
}

/** Calls `step` until it gives false. Neither the stack nor a promise chain grows with the turns. */
export function repeat(step: () => Maybe<boolean>): Maybe<void> {
  for (;;) {
    const more = step();
    if (more === false) return;
    if (more !== true) return repeatAfter(more, step);
  }
}

async function repeatAfter(blocked: Promise<boolean>, step: () => Maybe<boolean>): Promise<void> {
  let more: Maybe<boolean> = blocked;
  while (more === true || (more !== false && (await more))) more = step();
}

/** Visits the items in order, one at a time. */
export function each<T>(items: readonly T[], visit: (item: T) => Maybe<unknown>): Maybe<void> {
  for (let i = 0; i < items.length; i++) {
    const result = visit(items[i]);
    if (result instanceof Promise) return eachAfter(result, items, i + 1, visit);
  }
}

async function eachAfter<T>(
  blocked: Promise<unknown>,
  items: readonly T[],
  from: number,
  visit: (item: T) => Maybe<unknown>,
): Promise<void> {
  await blocked;
  for (let i = from; i < items.length; i++) {
    const result = visit(items[i]);
    if (result instanceof Promise) await result;
  }
}

/** One function that calls the pieces in order, and joins their texts. */
export function concatenated<T>(pieces: readonly ((input: T) => Maybe<string>)[]): (input: T) => Maybe<string> {
  return (input) => {
    let text = "";
    const add = (more: string): void => {
      text += more;
    };
    return andThen(
      each(pieces, (piece) => andThen(piece(input), add)),
      () => text,
    );
  };
}

/** Loads on the first call. Once that is done, the value comes without a promise. */
export function lazy<T>(load: () => Promise<T>): () => Maybe<T> {
  let loaded: Maybe<T> | undefined;
  return () => {
    loaded ??= load().then((value) => {
      loaded = value;
      return value;
    });
    return loaded;
  };
}

/** Something that can be waited for, again and again. It costs nothing while nobody waits. */
export class Condition {
  #next: Promise<void> | undefined;
  #wake: (() => void) | undefined;

  next(): Promise<void> {
    this.#next ??= new Promise((resolve) => {
      this.#wake = resolve;
    });
    return this.#next;
  }

  notify(): void {
    this.#wake?.();
    this.#next = this.#wake = undefined;
  }
}
