import { fork } from "node:child_process";

const SAMPLE_LIMIT_MS = 20_000;
/** These samplers measure a new process. */
const FRESH = ["cold", "first-hundred", "memory"];

/** An engine's process, which is started when it is first asked. */
export class Contestant {
  #child;

  constructor(name) {
    this.name = name;
  }

  async sample(workload) {
    const isFresh = FRESH.includes(workload.sampler);
    if (isFresh) this.stop();
    const execArgv = workload.sampler === "memory" ? ["--expose-gc"] : [];
    this.#child ??= fork(new URL("./sampler.mjs", import.meta.url), [this.name], { execArgv });
    const sample = await ask(this.#child, workload);
    if (isFresh || sample.failure) this.stop();
    return sample;
  }

  stop() {
    if (this.#child?.connected) this.#child.disconnect();
    this.#child = undefined;
  }
}

function ask(child, workload) {
  return new Promise((resolve) => {
    const timer = setTimeout(() => child.kill("SIGKILL"), SAMPLE_LIMIT_MS);
    const finish = (sample) => {
      clearTimeout(timer);
      child.off("exit", died).off("message", finish);
      resolve(sample);
    };
    const died = () => finish({ failure: "crashed or timed out" });
    child.on("exit", died).on("message", finish).send(workload);
  });
}
