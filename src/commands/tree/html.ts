import type { Bytes } from "../../base/bytes.ts";
import type { Process } from "../../kernel/process.ts";
import { explain } from "../shared/failures.ts";
import { escapeUrlPath } from "../shared/quoting-styles.ts";
import type { Details } from "./details.ts";
import { bracketed, indenter, summary } from "./drawing.ts";
import type { TreeNode } from "./node.ts";
import type { Options } from "./options.ts";
import { escapeMarkup, type Style } from "./style.ts";

const STYLE_SHEET = "body { font-family: monospace } .DIR { color: blue } .EXEC { color: green } .LINK { color: teal }";

/** A page of links, which lead from `base`. */
export async function html(process: Process, options: Options, details: Details, base: Bytes): Promise<Style> {
  const title = escapeMarkup(options.title ?? "Directory Tree");
  const part = (path: Bytes | undefined): Promise<Bytes> | undefined =>
    path === undefined ? undefined : explain(process.fs.readFile(path), path);
  const head = `<head>\n<meta charset="UTF-8">\n<title>${title}</title>\n<style>${STYLE_SHEET}</style>\n</head>`;
  const intro = (await part(options.intro)) ?? `<!DOCTYPE html>\n<html>\n${head}\n<body>\n\t<h1>${title}</h1><p>\n`;
  const outro = (await part(options.outro)) ?? "</body>\n</html>\n";
  const indent = indenter(options, process.env, "&nbsp;&nbsp;&nbsp; ");
  let rootLength = 0;
  return {
    frame: [intro, outro],
    open(node, lasts) {
      const isRoot = lasts.length === 0;
      if (isRoot && !options.fullPaths) rootLength = node.path.replace(/\/$/, "").length;
      const below = isRoot ? "" : `/${node.path.slice(rootLength).replace(/^\.?\//, "")}`;
      const address = `${base}${escapeUrlPath(below).replace(/%../g, (code) => code.toUpperCase())}`;
      const href = options.noLinks ? "" : ` href="${escapeMarkup(address)}${node.isDirectory ? "/" : ""}"`;
      const kind = options.color ? ` class="${classOf(node)}"` : "";
      const name = escapeMarkup(isRoot ? base : options.fullPaths ? node.path : node.name);
      const facts = bracketed(details, node).replace(/ +$/, "    ").replaceAll(" ", "&nbsp;");
      const problem = node.problem ? `  [${node.problem}]` : "";
      return `${options.noIndent ? "" : "\t"}${indent(lasts)}${facts}<a${kind}${href}>${name}</a>${problem}<br>\n`;
    },
    close: () => "",
    report: (totals) => `<br><br><p>\n${summary(totals, options)}\n</p>\n`,
  };
}

function classOf({ isDirectory, link, stat }: TreeNode): string {
  if (isDirectory) return "DIR";
  return link ? "LINK" : (stat?.mode ?? 0) & 0o111 ? "EXEC" : "NORM";
}
