import type { Bytes } from "../../../base/bytes.ts";
import type { Repository } from "../repository.ts";
import type { Oid } from "../store/model.ts";

/** A repository to fetch from. */
export interface Source {
  /** HEAD too, and `TAG^{}` for what an annotated tag points to. */
  readonly refs: Map<Bytes, Oid>;
  /** The branch that its HEAD stands for. */
  readonly head: Bytes | undefined;
  /** Stores the objects that `wants` lead to, no more than `depth` commits deep. */
  fetch(into: Repository, wants: readonly Oid[], depth: number | undefined): Promise<Boundary>;
}

/** The commits whose parents were left out, and those whose parents have now come. */
export interface Boundary {
  readonly shallow: Oid[];
  readonly unshallow: Oid[];
}
