import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  parseDocument,
  visit,
  type YAMLError,
} from "yaml";
import { shown } from "./values.ts";

const MAX_BYTES = 256 * 1024;
const MAX_ALIASES = 100;
const MAX_DEPTH = 32;
/** Room for the most rules and globs, one on a line. The library spends about a kilobyte on each. */
const MAX_TOKENS = 50_000;
const MAX_EXPANDED_LENGTH = 4 * MAX_BYTES;
const QUOTE_IT = "put quotes around a value that begins with @, *, ! or { or, in a [list], holds brackets";

export type Position = { line: number; column: number };
export type Problem = Position & { message: string };

export type YamlSource = {
  /** Numbers are left as they were typed, so that a branch named 1.10 does not become 1.1. */
  value: unknown;
  problems: Problem[];
  /** A top-level value, if it can be made out: also in a file that has problems. */
  peek(key: string): unknown;
  /** Where the value at a path is, or its key; else the nearest thing that holds it. */
  locate(path: readonly PropertyKey[], part: "key" | "value"): Position;
};

const START: Position = { line: 1, column: 1 };

/** Reads YAML within the policy's limits, and remembers where everything was. */
export function readYaml(text: string): YamlSource {
  if (Buffer.byteLength(text) > MAX_BYTES) return unread(START, `a policy is limited to ${MAX_BYTES / 1024} kB`);
  if (text.includes("\0")) return unread(START, "the file has NUL bytes, as UTF-16 does: save it as UTF-8");
  // No-break spaces come with text copied from a web page, and YAML does not take them for spaces.
  const plain = text
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00A0", " ");
  const tooCostly = whereTooCostly(plain);
  if (tooCostly) return unread(tooCostly, tooCostly.message);

  const lineCounter = new LineCounter();
  // The library's own search for repeated keys is quadratic, and does not name the key.
  const options = { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false, logLevel: "error" } as const;
  const document = withoutStackTraces(() => parseDocument(plain, options));
  const at = (offset: number): Position => {
    const { line, col } = lineCounter.linePos(offset);
    return { line, column: col };
  };
  const problems: Problem[] = [];
  const report = (offset: number, message: string): void => void problems.push({ ...at(offset), message });

  // Later syntax errors mostly follow from the first. A warning counts: an unquoted "!docs/**" would vanish as a tag.
  const [error] = [...document.errors, ...document.warnings].sort((a, b) => a.pos[0] - b.pos[0]);
  if (error) report(error.pos[0], explain(error, plain.slice(error.pos[0])));
  else inspect(document, report);
  const value = problems.length === 0 ? expand(document, report) : undefined;

  return {
    value,
    problems,
    peek: (key) => (isMap(document.contents) ? document.contents.get(key) : undefined),
    locate: (path, part) => at(offsetOf(document, path, part)),
  };
}

function unread(position: Position, message: string): YamlSource {
  return { value: undefined, problems: [{ ...position, message }], peek: () => undefined, locate: () => START };
}

/** Building a document is recursive, and a stack that overflows inside the library can abort the process. */
function whereTooCostly(text: string): Problem | undefined {
  const parser = new Parser();
  let tokens = 0;
  for (const token of new Lexer().lex(text)) {
    Array.from(parser.next(token));
    const tooDeep = parser.stack.length > MAX_DEPTH;
    if (!tooDeep && ++tokens <= MAX_TOKENS) continue;
    const message = tooDeep ? "nested too deeply to be a policy" : `a policy is limited to ${MAX_TOKENS} YAML tokens`;
    const before = text.slice(0, parser.offset);
    return { line: before.split("\n").length, column: before.length - before.lastIndexOf("\n"), message };
  }
  return undefined;
}

/** The library makes an Error of every fault, and their stack traces would cost more than all the rest. */
function withoutStackTraces<Result>(work: () => Result): Result {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

type Report = (offset: number, message: string) => void;

function explain({ code, message }: YAMLError, rest: string): string {
  if (rest.startsWith("```")) return "this line is a Markdown code fence, not YAML: remove it";
  if (code === "MULTIPLE_DOCS") return 'a policy is one YAML document: remove this "---"';
  const hint = ["BAD_SCALAR_START", "TAG_RESOLVE_FAILED", "BAD_ALIAS", "UNEXPECTED_TOKEN", "MISSING_CHAR"].includes(
    code,
  );
  return `not valid YAML: ${message.slice(0, 200).replace(/\s+/g, " ")}${hint ? ` (${QUOTE_IT})` : ""}`;
}

function inspect(document: Document, report: Report): void {
  const anchors = new Set<string>();
  let aliases = 0;

  visit(document, {
    Alias(_key, alias) {
      if (!anchors.has(alias.source))
        report(startOf(alias), `${shown(`*${alias.source}`)} is read as a YAML alias: ${QUOTE_IT}`);
      if (++aliases <= MAX_ALIASES) return undefined;
      report(startOf(alias), `a policy is limited to ${MAX_ALIASES} YAML aliases`);
      return visit.BREAK;
    },
    Value(_key, node) {
      if (node.anchor) anchors.add(node.anchor);
      if (node.tag === "!") report(startOf(node), `"!" is read as a YAML tag: ${QUOTE_IT}`);
      if (isScalar(node) && typeof node.value === "number") node.value = node.source;
      if (!isMap(node)) return;

      const seen = new Set<unknown>();
      for (const { key } of node.items) {
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) report(startOf(key), `the key ${shown(key.value)} is given twice`);
        seen.add(key.value);
      }
    },
  });
}

function expand(document: Document, report: Report): unknown {
  const tooMuch = "the YAML aliases expand to too much, or refer to themselves or to the wrong kind of value";
  try {
    // The library counts the anchored value itself as one use.
    const value: unknown = document.toJS({ maxAliasCount: MAX_ALIASES + 1 });
    if (JSON.stringify(value).length <= MAX_EXPANDED_LENGTH) return value;
    report(0, tooMuch);
  } catch {
    report(0, tooMuch);
  }
  return undefined;
}

function offsetOf(document: Document, path: readonly PropertyKey[], part: "key" | "value"): number {
  let node: unknown = document.contents;
  let offset = startOf(node);
  for (const [depth, step] of path.entries()) {
    if (isAlias(node)) node = node.resolve(document);
    if (isMap(node)) {
      const pair = node.items.find(({ key }) => isScalar(key) && String(key.value) === step);
      node = part === "key" && depth === path.length - 1 ? pair?.key : (pair?.value ?? pair?.key);
    } else {
      node = isSeq(node) ? node.items[Number(step)] : undefined;
    }
    if (!isNode(node)) break;
    offset = startOf(node);
  }
  return offset;
}

function startOf(node: unknown): number {
  return (isNode(node) && node.range?.[0]) || 0;
}
