import type { Child } from "hono/jsx";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { FrameContext, type Request } from "./frame.ts";
import { ProblemPage } from "./pages/problem.tsx";

export function render(c: Request, page: Child, status = 200): Response {
  const framed = <FrameContext.Provider value={c.var.frame}>{page}</FrameContext.Provider>;
  return c.html(`<!doctype html>${framed}`, status as ContentfulStatusCode);
}

export function renderProblem(c: Request, status: number, title: string, detail: string): Response {
  return render(c, <ProblemPage title={title} detail={detail} />, status);
}

export const redirect = (c: Request, path: string): Response => c.redirect(`${c.var.frame.base}${path}`, 303);
