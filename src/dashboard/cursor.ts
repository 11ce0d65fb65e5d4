import { z } from "zod";
import type { Place } from "../service/board/ports.ts";

const printable = z.string().regex(/^\P{Cc}*$/u);
const place = z.object({
  since: z.iso.datetime().refine((time) => !time.startsWith("0000")),
  subjectId: printable,
  key: printable,
});

export const cursorOf = (after: Place): string => Buffer.from(JSON.stringify(after)).toString("base64url");

/** A cursor that was cut or mistyped leads to the first page. */
export function placeOf(cursor: string | undefined): Place | undefined {
  try {
    return place.parse(JSON.parse(Buffer.from(cursor ?? "", "base64url").toString()));
  } catch {
    return undefined;
  }
}
