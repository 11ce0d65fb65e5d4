/**
 * The last outermost `{"…"}` of a text, whole or broken. An earlier block never stands in for a broken last one: it
 * may be a draft, or a quotation from the change under review.
 */
export function lastJsonBlock(text: string): string | undefined {
  const opening = /\{\s*"/g;
  let block: string | undefined;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    opening.lastIndex = endOfBlock(text, match.index);
    block = text.slice(match.index, opening.lastIndex);
  }
  return block;
}

function endOfBlock(text: string, start: number): number {
  let depth = 0;
  let inString = false;
  let previous = "";
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at);
    if (inString) {
      if (character === "\n") return at;
      if (character === "\\") at++;
      else if (character === '"') inString = false;
      continue;
    }
    // JSON cannot go on like this, so what was opened was prose or a fragment.
    if (character === "`" || (character === "{" && depth > 0 && !":,[".includes(previous))) return at;
    if (character === '"') inString = true;
    else if (character === "{") depth++;
    else if (character === "}" && --depth === 0) return at + 1;
    if (character > " ") previous = character;
  }
  return text.length;
}
