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

const CODE_SPAN = /(?<!`)(`[^`\n]+`)(?!`)/;

function prose(text: string): string {
  return text
    .split(CODE_SPAN)
    .map((part, at) => (at % 2 === 1 ? part : escapeProse(part)))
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

/** The same, for a place that takes one line. */
export function inertLine(text: string): string {
  return prose(defuse(text.toWellFormed().replace(/\s+/g, " ").trim()));
}

export function clip(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text;
}

export function link(label: string, url: string): string {
  return `[${inertLine(label).replaceAll("`", "")}](${url.replace(/[()\s<>]/g, (char) => `%${char.charCodeAt(0).toString(16).padStart(2, "0")}`)})`;
}
