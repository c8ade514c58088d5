import { make, setText } from "../../element/dom.ts";
import type { ClientSummary } from "../protocol.ts";
import { showPatch } from "./patch.ts";
import { post, request } from "./server.ts";
import { byId, confirmed } from "./view.ts";

/** Jobs and editors write without notice, so the diff is read again and again, but for no more than a fifth of the time. */
const SHORTEST_PAUSE_MS = 1500;
const PAUSE_PER_READING = 4;

/** The diff of the chosen client's worktree, and the button that applies it. */
export class Changes {
  #client: ClientSummary | undefined;
  #diff: string | undefined;
  #isLoading = false;
  #isStale = false;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    byId("apply").onclick = () => this.#apply();
    document.addEventListener("visibilitychange", () => this.refresh());
  }

  follow(client: ClientSummary | undefined, tag: HTMLElement): void {
    const isAnother = client?.id !== this.#client?.id;
    this.#client = client;
    byId("changes").hidden = !client?.worktree;
    byId("branch").replaceChildren(tag, make("span", {}, ` On the branch ${client?.worktree?.branch}`));
    if (!isAnother) return;
    this.#show(undefined, "Reading the changes…");
    void this.refresh();
  }

  async refresh(): Promise<void> {
    this.#isStale = true;
    if (this.#isLoading) return;
    clearTimeout(this.#timer);
    const client = this.#client;
    if (!client?.worktree || document.hidden) return;
    const start = performance.now();
    [this.#isLoading, this.#isStale] = [true, false];
    const diff = await request("/diff", { client: String(client.id) }).catch((error: Error) => error);
    this.#isLoading = false;
    if (client.id === this.#client?.id) {
      if (diff instanceof Error) this.#show(undefined, `The changes cannot be read: ${diff.message}.`);
      else if (diff !== this.#diff) this.#show(diff, "This worktree has no changes.");
    }
    const pauseMs = Math.max(SHORTEST_PAUSE_MS, PAUSE_PER_READING * (performance.now() - start));
    this.#timer = setTimeout(() => this.refresh(), this.#isStale ? 0 : pauseMs);
  }

  #show(diff: string | undefined, ifEmpty: string): void {
    this.#diff = diff;
    showPatch(byId("diff"), diff ?? "");
    setText(byId("no-diff"), ifEmpty);
    byId("apply").hidden = !diff;
    byId("applied").textContent = "";
  }

  async #apply(): Promise<void> {
    const { id, worktree } = this.#client ?? {};
    if (id === undefined || !worktree) return;
    const { branch, origin } = worktree;
    if (!(await confirmed(`Bring the changes of ${branch} into the files of ${origin}?`, "Apply"))) return;
    const failure = await post({ kind: "apply", client: id }).catch((error: Error) => error);
    byId("applied").classList.toggle("failed", Boolean(failure));
    byId("applied").textContent = failure
      ? `That failed: ${failure.message}`
      : `Applied to ${origin}. To take it back, run "nacre undo" there.`;
  }
}
