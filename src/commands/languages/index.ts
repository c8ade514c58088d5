import type { Catalogue } from "../shared/catalogue.ts";

export const languageCommands: Catalogue = {
  awk: async () => (await import("./awk/awk.ts")).awk,
  bc: async () => (await import("./bc/bc.ts")).bc,
  date: async () => (await import("./date.ts")).date,
  expr: async () => (await import("./expr.ts")).expr,
  gawk: async () => (await import("./awk/awk.ts")).awk,
  jq: async () => (await import("./jq/jq.ts")).jq,
  numfmt: async () => (await import("./numfmt/numfmt.ts")).numfmt,
  seq: async () => (await import("./seq.ts")).seq,
};
