import { Probot, ProbotOctokit } from "probot";
import type { FakeGitHub } from "./index.ts";

/** Probot's own client, so that the fake is tested with the JWTs and requests it will really get. */
export function asTheApp(github: FakeGitHub, privateKey = github.app.privateKey): Probot {
  const off = { enabled: false };
  return new Probot({
    appId: github.app.id,
    privateKey,
    secret: github.webhooks.secret,
    baseUrl: github.apiUrl,
    logLevel: "fatal",
    Octokit: ProbotOctokit.defaults((options: object) => ({ ...options, retry: off, throttle: off })),
  });
}
