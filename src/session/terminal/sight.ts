/** What a screen held at one moment, by which to tell what is new. */
export interface Sight {
  /** How many bytes of text had scrolled off the top. */
  readonly scrolled: number;
  readonly lines: readonly string[];
  /** What a full-screen program was showing. */
  readonly fullScreen: string | undefined;
}

export interface News {
  /** The new lines, or all of the screen if it was redrawn. */
  readonly text: string;
  /** The same, less the prompt that the first line continues. */
  readonly added: string;
  readonly sight: Sight;
}

export const NOTHING_SEEN: Sight = { scrolled: 0, lines: [], fullScreen: undefined };
