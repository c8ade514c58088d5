import { parseXml, XmlDeclaration, type XmlDocument, XmlElement, XmlError, XmlText } from "@rgrove/parse-xml";
import { Node, YqError } from "../node.ts";

/** An element is a map: `+@name` is an attribute, `+content` its text, and a repeated child is a sequence. */
export function readXml(text: string): Node {
  try {
    const options = { ignoreUndefinedEntities: true, preserveCdata: true, preserveXmlDeclaration: true };
    return toNode(parseXml(text, options), text);
  } catch (error) {
    throw error instanceof XmlError ? new YqError(`xml: ${error.message.split("\n")[0]}`) : error;
  }
}

function toNode(parent: XmlDocument | XmlElement, source: string): Node {
  const members = new Map<string, Node[]>([["+content", []]]);
  const add = (name: string, node: Node): unknown => members.get(name)?.push(node) ?? members.set(name, [node]);
  if (parent instanceof XmlElement)
    for (const [name, value] of Object.entries(parent.attributes)) add(`+@${name}`, Node.of(value));
  for (const child of parent.children) {
    if (child instanceof XmlElement) add(child.name, toNode(child, source));
    else if (child instanceof XmlText && child.text.trim() !== "") add("+content", Node.of(child.text.trim()));
    else if (child instanceof XmlDeclaration)
      add("+p_xml", Node.of(source.slice("<?xml ".length, source.indexOf("?>"))));
  }
  const entries = [...members]
    .filter(([, nodes]) => nodes.length > 0)
    .map(([name, nodes]) => [name, nodes.length > 1 ? Node.seq(nodes) : nodes[0]] as const);
  return members.size > 1 ? Node.map(entries) : (entries[0]?.[1] ?? Node.scalar("!!null", ""));
}
