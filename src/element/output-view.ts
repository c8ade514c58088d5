import { type Style, styledRuns, withoutEscapes } from "./ansi.ts";
import { readable } from "./contrast.ts";
import { make } from "./dom.ts";
import type { Block, Transcript } from "./transcript.ts";

/** Within this distance of the end, the view follows new output. */
const FOLLOW_MARGIN_PX = 24;

/**
 * All of a transcript, in a box that scrolls. Every block is there as text, for searching and screen readers,
 * but the browser lays out only those in view, and only those get their colours.
 */
export class OutputView {
  readonly element = make("div", {
    class: "output",
    part: "output",
    role: "region",
    "aria-label": "Output",
    tabindex: "0",
  });
  readonly #uncoloured = new WeakMap<Element, Block>();
  readonly #observer = new IntersectionObserver((entries) => this.#colour(entries), {
    root: this.element,
    rootMargin: "100%",
  });
  #transcript: Transcript | undefined;
  #follows = true;

  constructor() {
    this.element.addEventListener("scroll", () => {
      const { scrollHeight, scrollTop, clientHeight } = this.element;
      this.#follows = scrollHeight - scrollTop - clientHeight < FOLLOW_MARGIN_PX;
    });
  }

  show(transcript: Transcript): void {
    if (transcript !== this.#transcript) this.clear();
    this.#transcript = transcript;
    this.element.lastElementChild?.remove();
    for (let index = this.element.childElementCount; index < transcript.blocks.length; index++) {
      const block = { lines: transcript.linesOf(index), style: transcript.blocks[index].style };
      const isRecent = index >= transcript.blocks.length - 2;
      this.element.append(isRecent ? make("div", {}, ...coloured(block)) : this.#plain(block));
    }
    if (this.#follows) this.element.scrollTop = this.element.scrollHeight;
  }

  clear(): void {
    this.#observer.disconnect();
    this.element.replaceChildren();
    this.#follows = true;
  }

  #plain(block: Block): HTMLElement {
    const element = make("div", {}, `${withoutEscapes(block.lines.join("\n"))}\n`);
    this.#uncoloured.set(element, block);
    this.#observer.observe(element);
    return element;
  }

  #colour(entries: readonly IntersectionObserverEntry[]): void {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      const block = this.#uncoloured.get(target);
      if (block) target.replaceChildren(...coloured(block));
      this.#observer.unobserve(target);
    }
  }
}

export function coloured({ lines, style }: Block): (Node | string)[] {
  if (lines.length === 0) return [];
  return styledRuns(`${lines.join("\n")}\n`, style).map((run) =>
    Object.values(run.style).some(Boolean) ? span(run.text, run.style) : run.text,
  );
}

function span(text: string, { color, background, bold, faint, italic, underline, inverse }: Style): HTMLElement {
  const element = make("span", {}, text);
  const fill = inverse ? (color ?? "var(--text)") : background;
  Object.assign(element.style, {
    color: readable(inverse ? background : color, fill),
    backgroundColor: fill,
    fontWeight: bold ? "600" : "",
    opacity: faint ? "0.7" : "",
    fontStyle: italic ? "italic" : "",
    textDecoration: underline ? "underline" : "",
  });
  return element;
}
