/** A position in a text, with the moves that every hand-written parser needs. */
export class Scanner {
  readonly source: string;
  at = 0;

  constructor(source: string) {
    this.source = source;
  }

  get done(): boolean {
    return this.at >= this.source.length;
  }

  /** The next character, or "" at the end. */
  peek(): string {
    return this.source.charAt(this.at);
  }

  next(): string {
    return this.done ? "" : this.source[this.at++];
  }

  sees(token: string): boolean {
    return this.source.startsWith(token, this.at);
  }

  /** Moves past `token` if it comes next. */
  take(token: string): boolean {
    const isNext = this.sees(token);
    if (isNext) this.at += token.length;
    return isNext;
  }

  /** Moves past what `pattern`, which has the flag `y`, matches here. */
  match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.source);
    if (found) this.at = pattern.lastIndex;
    return found;
  }

  /** The same, and gives the text that matched, or "". */
  read(pattern: RegExp): string {
    return this.match(pattern)?.[0] ?? "";
  }
}
