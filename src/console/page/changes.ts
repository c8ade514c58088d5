import { make } from "../../element/dom.ts";
import { byId, request } from "./server.ts";

const MOST_FILES = 200;
const MOST_LINES_PER_FILE = 1000;

/** The worktree's diff, a file at a time. */
export class Changes {
  #diff: string | undefined;
  #isLoading = false;
  #isStale = false;

  setBranch(branch: string | undefined): void {
    byId("changes").hidden = branch === undefined;
    byId("branch").textContent = `On the branch ${branch}`;
    void this.refresh();
  }

  async refresh(): Promise<void> {
    this.#isStale = !byId("changes").hidden;
    if (this.#isLoading) return;
    this.#isLoading = true;
    while (this.#isStale) {
      this.#isStale = false;
      const diff = await request("/diff");
      if (diff !== undefined && diff !== this.#diff) show(diff);
      this.#diff = diff;
    }
    this.#isLoading = false;
  }
}

function show(diff: string): void {
  const files = diff.split(/^diff --git /m).slice(1);
  const more =
    files.length > MOST_FILES ? [make("p", { class: "empty" }, `${files.length - MOST_FILES} more files`)] : [];
  byId("diff").replaceChildren(...files.slice(0, MOST_FILES).map(fileView), ...more);
}

function fileView(patch: string): HTMLElement {
  const [heading, ...rest] = patch.replace(/\n$/, "").split("\n");
  const firstHunk = rest.findIndex((line) => line.startsWith("@@"));
  const lines = firstHunk < 0 ? rest.slice(0, 4) : rest.slice(firstHunk);
  const count = (sign: string): string => `${sign}${lines.filter((line) => line.startsWith(sign)).length}`;
  const rows = lines.slice(0, MOST_LINES_PER_FILE).map(lineView);
  if (lines.length > rows.length) rows.push(lineView(`@@ ${lines.length - rows.length} more lines`));
  const name = heading.replace(/^.* "?b\/|"$/g, "");
  const summary = make(
    "summary",
    {},
    name,
    make("span", { class: "added" }, count("+")),
    make("span", { class: "removed" }, count("-")),
  );
  return make("details", { open: "" }, summary, make("pre", {}, ...rows));
}

function lineView(line: string): HTMLElement {
  if (line.startsWith("@@")) return make("span", { class: "hunk" }, line);
  return make(line.startsWith("+") ? "ins" : line.startsWith("-") ? "del" : "span", {}, line);
}
