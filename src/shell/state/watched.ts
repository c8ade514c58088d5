import type { Bytes } from "../../base/bytes.ts";
import type { Hooks } from "./variable.ts";

const LOCALE: Hooks = {
  changed(state) {
    state.knownUtf8 = undefined;
  },
};

/** Ordinary variables that the shell acts on whenever their visible value changes. Undefined is unset. */
export const WATCHED: ReadonlyMap<Bytes, Hooks> = new Map(
  Object.entries<Hooks>({
    GLOBIGNORE: {
      changed(state, value) {
        if (value !== "") state.setOption("dotglob", value !== undefined);
      },
    },
    IFS: {
      changed(state) {
        state.knownIfs = undefined;
      },
    },
    LANG: LOCALE,
    LC_ALL: LOCALE,
    LC_CTYPE: LOCALE,
    OPTIND: {
      changed(state) {
        state.optionOffset = 0;
      },
    },
    PATH: { changed: (state) => state.hashed.clear() },
    POSIXLY_CORRECT: { changed: (state, value) => state.setOption("posix", value !== undefined) },
  }),
);
