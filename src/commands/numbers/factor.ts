import type { Bytes } from "../../base/bytes.ts";
import { complete, type Steps } from "../../base/steps.ts";
import { Failure } from "../../kernel/unwind.ts";
import { eachOperand } from "../shared/failures.ts";
import { lineChunks } from "../shared/inputs.ts";
import { quoteValue } from "../shared/options.ts";
import { utility } from "../shared/utility.ts";

/** As witnesses, these settle primality for every number below 3.3e24. */
const SMALL_PRIMES = [2n, 3n, 5n, 7n, 11n, 13n, 17n, 19n, 23n, 29n, 31n, 37n, 41n];
/** Below this, trying every divisor is quicker than a test for primality. */
const TRIAL_LIMIT = 2n ** 30n;
const MAX_DIGITS = 500;

export const factor = utility({
  usage: "[NUMBER]...",
  summary: "Print the prime factors of each NUMBER, or of the numbers on stdin.",
  notes: `Differences:\nA number has at most ${MAX_DIGITS} digits, and a factor of over 24 digits is only a probable prime.`,
  options: {},
  async run(process, { operands }) {
    const show = async (text: Bytes): Promise<void> => {
      if (!/^ *\+?\d+$/.test(text)) throw new Failure(`${quoteValue(text)} is not a valid positive integer`);
      if (text.length > MAX_DIGITS) throw new Failure(`${quoteValue(text)} is too large`);
      const number = BigInt(text);
      const primes = await complete(process, primeFactors(number));
      await process.stdout.write(`${[`${number}:`, ...primes.sort((a, b) => (a < b ? -1 : 1))].join(" ")}\n`);
    };
    if (operands.length > 0) return eachOperand(process, operands, show);
    let status = 0;
    for await (const chunk of lineChunks(process.stdin)) {
      status |= await eachOperand(process, chunk.match(/[^ \t\n]+/g) ?? [], show);
    }
    return status;
  },
});

function* primeFactors(number: bigint): Steps<bigint[]> {
  const primes: bigint[] = [];
  const pending = number > 1n ? [number] : [];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const rest = next;
    if (rest < TRIAL_LIMIT) {
      primes.push(...byTrialDivision(Number(rest)));
      yield 1 + Math.sqrt(Number(rest)) / 256;
      continue;
    }
    const divisor =
      SMALL_PRIMES.find((prime) => rest % prime === 0n) ?? ((yield* isPrime(rest)) ? rest : yield* split(rest));
    if (divisor === rest) primes.push(rest);
    else pending.push(divisor, rest / divisor);
    yield 1;
  }
  return primes;
}

function byTrialDivision(number: number): bigint[] {
  const primes: bigint[] = [];
  let rest = number;
  for (let divisor = 2; divisor * divisor <= rest; divisor += divisor === 2 ? 1 : 2) {
    for (; rest % divisor === 0; rest /= divisor) primes.push(BigInt(divisor));
  }
  if (rest > 1) primes.push(BigInt(rest));
  return primes;
}

/** Miller and Rabin's test, for a number that no small prime divides. */
function* isPrime(number: bigint): Steps<boolean> {
  const bits = (number - 1n).toString(2);
  for (const witness of SMALL_PRIMES) {
    let power = 1n;
    for (const bit of bits) {
      const square = (power * power) % number;
      if (square === 1n && power !== 1n && power !== number - 1n) return false;
      power = bit === "1" ? (square * witness) % number : square;
    }
    if (power !== 1n) return false;
    yield bits.length;
  }
  return true;
}

/** Pollard's rho: some proper divisor of a composite number. */
function* split(number: bigint): Steps<bigint> {
  const work = number.toString().length;
  for (let offset = 1n; ; offset++) {
    const step = (x: bigint): bigint => (x * x + offset) % number;
    let [slow, fast, divisor] = [2n, 2n, 1n];
    while (divisor === 1n) {
      [slow, fast] = [step(slow), step(step(fast))];
      divisor = gcd(slow > fast ? slow - fast : fast - slow, number);
      yield work;
    }
    if (divisor !== number) return divisor;
  }
}

function gcd(first: bigint, second: bigint): bigint {
  let [a, b] = [first, second];
  while (b !== 0n) [a, b] = [b, a % b];
  return a;
}
