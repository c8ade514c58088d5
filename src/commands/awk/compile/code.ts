import type { Maybe } from "../../../base/maybe.ts";

// A program compiles to closures that give a value, or a promise only when they block. These join them.

export interface Code<T> {
  (): Maybe<T>;
  /** What it always gives, if that is known. It saves the closures that use it a call. */
  readonly known?: T;
}

/** Most values are numbers and strings, which `typeof` rules out at less cost than `instanceof`. */
export function isBlocked<T>(value: Maybe<T>): value is Promise<T> {
  return typeof value === "object" && value instanceof Promise;
}

export function map<A, R>(code: Code<A>, use: (a: A) => Maybe<R>): Code<R> {
  const { known } = code;
  if (known !== undefined) return () => use(known);
  return () => {
    const a = code();
    return isBlocked(a) ? a.then(use) : use(a);
  };
}

export function map2<A, B, R>(first: Code<A>, second: Code<B>, use: (a: A, b: B) => Maybe<R>): Code<R> {
  const resume = async (a: A, b: Maybe<B>): Promise<R> => use(a, await b);
  const afterFirst = (a: A): Promise<R> => resume(a, second());
  const { known } = second;
  if (known !== undefined) {
    return () => {
      const a = first();
      return isBlocked(a) ? a.then(afterFirst) : use(a, known);
    };
  }
  return () => {
    const a = first();
    if (isBlocked(a)) return a.then(afterFirst);
    const b = second();
    return isBlocked(b) ? resume(a, b) : use(a, b);
  };
}

/** Runs each in turn, and gives all their results. */
export function all<Results extends readonly unknown[]>(
  codes: {
    readonly [Index in keyof Results]: Code<Results[Index]>;
  },
): Code<Results>;
export function all(codes: readonly Code<unknown>[]): Code<unknown[]> {
  const resume = async (results: unknown[], blocked: Promise<unknown>): Promise<unknown[]> => {
    results.push(await blocked);
    while (results.length < codes.length) results.push(await codes[results.length]());
    return results;
  };
  return () => {
    const results = new Array<unknown>(codes.length);
    for (let index = 0; index < codes.length; index++) {
      const result = codes[index]();
      if (isBlocked(result)) return resume(results.slice(0, index), result);
      results[index] = result;
    }
    return results;
  };
}

export function branch<T>(test: Code<boolean>, yes: Code<T>, no: Code<T>): Code<T> {
  const choose = (passed: boolean): Maybe<T> => (passed ? yes() : no());
  return () => {
    const passed = test();
    return passed === true ? yes() : passed === false ? no() : passed.then(choose);
  };
}

export function constant<T>(value: T): Code<T> {
  return Object.assign(() => value, { known: value });
}
