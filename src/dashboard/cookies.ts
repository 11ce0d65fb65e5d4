import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { Request } from "./frame.ts";

type Name = "session" | "sign_in" | "done";

export type Cookies = {
  get(c: Request, name: Name): string | undefined;
  set(c: Request, name: Name, value: string, lifeMs: number): void;
  /** Reads it and removes it. */
  take(c: Request, name: Name): string | undefined;
};

/** Over HTTPS they are `__Host-` cookies, which no other host can set. Lax, so that a link from GitHub arrives signed in. */
export function cookiesFor(publicUrl: string | undefined): Cookies {
  const optionsFor = (c: Request) => {
    const secure = publicUrl?.startsWith("https:") || c.req.header("x-forwarded-proto") === "https";
    return { httpOnly: true, sameSite: "Lax", path: "/", prefix: secure ? "host" : undefined } as const;
  };
  const get: Cookies["get"] = (c, name) => getCookie(c, `custody_${name}`, optionsFor(c).prefix);
  return {
    get,
    set: (c, name, value, lifeMs) =>
      setCookie(c, `custody_${name}`, value, { ...optionsFor(c), maxAge: lifeMs / 1000 }),
    take(c, name) {
      const value = get(c, name);
      if (value !== undefined) deleteCookie(c, `custody_${name}`, optionsFor(c));
      return value;
    },
  };
}
