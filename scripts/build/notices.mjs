import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { programModules } from "./quickjs.mjs";

const PACKAGE_ROOT = /^(?:\0embed:)?(.*node_modules[\\/]((?:@[^\\/]+[\\/])?[^\\/]+))/;

/** A bundler plugin that puts the licences of the packages in a build beside it. */
export const notices = {
  name: "notices",
  generateBundle() {
    const ids = [...this.getModuleIds()];
    if (ids.some((id) => id.includes("quickjs-ng"))) ids.push(...[...programModules.values()].flat());
    const packages = new Map(ids.map((id) => PACKAGE_ROOT.exec(id)?.slice(1, 3) ?? []));
    packages.delete(undefined);
    const texts = [...packages].sort().map(([root, name]) => {
      const licences = readdirSync(root).filter((file) => /^(licen[sc]e|copying|notice)/i.test(file));
      return [`# ${name}`, ...licences.map((file) => readFileSync(join(root, file), "utf8"))].join("\n\n");
    });
    if (texts.length > 0) this.emitFile({ type: "asset", fileName: "THIRD-PARTY.txt", source: texts.join("\n\n") });
  },
};
