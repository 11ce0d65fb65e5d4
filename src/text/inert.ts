const BREAK = "\u200b";

/** Stops mentions, references, bot commands and hidden markers, also for programs that read the raw text. */
function defuse(text: string): string {
  return text
    .replace(/\r\n?/g, "\n")
    .replace(/[^\P{Cc}\n\t]/gu, "\ufffd")
    .replace(/@(?=\w)|#(?=\d)|\bGH-(?=\d)|<(?=!--)/gi, `$&${BREAK}`)
    .replace(/^([ \t]*)\/(?=\w)/gm, `$1${BREAK}/`);
}

function escapeProse(text: string): string {
  return text
    .replace(/[\\`*_[\]|~$]/g, "\\$&")
    .replace(/&/g, "&amp;")
    .replace(/</g, "&lt;")
    .replace(/^([ \t]*(?:(?:[-+]|\d+[.)])[ \t]+)*)([#>=]|-(?=[- \t]*$))/gm, "$1\\$2");
}

const CODE_SPAN = /(?<!`)`[^`\n]+`(?!`)/;
/** GitHub would make a link of it that runs to the next space, through any escape and into any code span. */
const ADDRESS = /(?:(?:https?|ftp):\/\/|www\.)(?:[^\s`]*[^\s`.,:;!?)])?/;
const AS_CODE = new RegExp(`(${CODE_SPAN.source}|${ADDRESS.source})`, "i");

function prose(text: string): string {
  return text
    .split(AS_CODE)
    .map((part, at, parts) => {
      if (at % 2 === 1) return part.startsWith("`") ? part : `\`${part}\``;
      // Backticks that touch would be read as one longer run.
      const touchesCode = at < parts.length - 1 && (part.endsWith("`") || (part === "" && at > 0));
      return `${escapeProse(part)}${touchesCode ? BREAK : ""}`;
    })
    .join("");
}

/** Somebody's text as Markdown that only shows it. Code spans, code blocks and lists keep their look. */
export function inert(text: string): string {
  const lines: string[] = [];
  let code: string[] | undefined;
  const endCode = (): void => {
    const inside = code?.join("\n") ?? "";
    const fence = "`".repeat(
      (inside.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3),
    );
    lines.push(fence, inside, fence);
    code = undefined;
  };
  for (const line of defuse(text.toWellFormed()).split("\n")) {
    if (!/^```[\w+-]*\s*$/.test(line)) (code ?? lines).push(code ? line : prose(line));
    else if (code) endCode();
    else code = [];
  }
  if (code) endCode();
  return lines.join("\n");
}

const oneLine = (text: string): string => defuse(text.toWellFormed().replace(/\s+/g, " ").trim());

/** The same, for a place that takes one line. */
export const inertLine = (text: string): string => prose(oneLine(text));

export function clip(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text;
}

/** Shortens finished Markdown by whole lines, since half a code span would no longer be code. */
export function clipLines(markdown: string, most: number): string {
  if (markdown.length <= most) return markdown;
  return `${markdown.slice(0, Math.max(0, markdown.lastIndexOf("\n", most - 3)))}\n\n…`;
}

export function link(label: string, url: string): string {
  return `[${escapeProse(oneLine(label))}](${url.replace(/[()\s<>]/g, (char) => `%${char.charCodeAt(0).toString(16).padStart(2, "0")}`)})`;
}
