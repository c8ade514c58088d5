import type { Catalogue } from "./catalogue.ts";

export const languageCommands: Catalogue = {
  awk: async () => (await import("../awk/awk.ts")).awk,
  bc: async () => (await import("../bc/bc.ts")).bc,
  date: async () => (await import("../time/date.ts")).date,
  expr: async () => (await import("../numbers/expr.ts")).expr,
  gawk: async () => (await import("../awk/awk.ts")).awk,
  jq: async () => (await import("../../guests/jq/jq.ts")).jq,
  numfmt: async () => (await import("../numbers/numfmt.ts")).numfmt,
  seq: async () => (await import("../numbers/seq.ts")).seq,
};
