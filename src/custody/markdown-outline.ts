import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

/** A stretch of Markdown source, by offsets. Quotes, code and HTML are one span each, with nothing inside. */
export type Span = { type: Nodes["type"]; start: number; end: number; depth?: number };

// Emphasis and links change no line's meaning here, and parsing them takes quadratic time on hostile text.
const SKIPPED = { disable: { null: ["attention", "labelStartImage", "labelStartLink", "labelEnd"] } };

/** Line endings as LF, and no BOM: the text that `outlineOf` expects. */
export function withPlainLines(text: string): string {
  return text.replace(/^\uFEFF+/, "").replace(/\r\n?/g, "\n");
}

/** Every node outside a quote, in the order of the source. */
export function outlineOf(markdown: string): Span[] {
  const spans: Span[] = [];
  const pending: Nodes[] = [fromMarkdown(markdown, { extensions: [SKIPPED] })];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const { start, end } = node.position ?? {};
    const depth = node.type === "heading" ? node.depth : undefined;
    spans.push({ type: node.type, start: start?.offset ?? 0, end: end?.offset ?? 0, depth });
    if (node.type === "blockquote" || !("children" in node)) continue;
    for (const child of node.children.toReversed()) pending.push(child);
  }
  return spans;
}

/** The span that holds an offset, among spans that are in order and do not overlap. */
export function spanAt(spans: Span[], offset: number): Span | undefined {
  let low = 0;
  let high = spans.length - 1;
  while (low <= high) {
    const middle = (low + high) >> 1;
    const span = spans[middle] as Span;
    if (offset < span.start) high = middle - 1;
    else if (offset >= span.end) low = middle + 1;
    else return span;
  }
  return undefined;
}
