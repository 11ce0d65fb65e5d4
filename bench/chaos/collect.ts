import type { FakeGitHub } from "../../test/fake-github/index.ts";
import type { Client } from "./client.ts";
import type { Account, Conclusion, GitHubRecord, Pull, Write } from "./evidence.ts";
import type { Case } from "./people.ts";

const AT_ONCE = 8;

export type Sources = { github: FakeGitHub; writes: Map<number, Write>; reader: Client };

/** GitHub's record is taken first, so that nothing the product does when asked can improve it. */
export async function collect(cases: Case[], { github, writes, reader }: Sources): Promise<Pull[]> {
  const told = new Set<number>(
    github.webhooks.deliveries
      .filter(({ status, webhook }) => status === 200 && webhook.name === "pull_request_review.submitted")
      .map(({ webhook }) => webhook.payload.review.id),
  );
  const pulls = cases.map((subject): Pull => {
    const { pr, approvalsNeeded, grants, verdicts, overrides } = subject;
    return { ref: pr.subjectRef, approvalsNeeded, grants, verdicts, overrides, ...recordOf(subject, writes, told) };
  });
  // Asking about a subject that the product has missed would make it catch up.
  const unasked = pulls.filter(({ checks, grants }) => checks.length + grants.length > 0);
  const ask = async () => {
    for (let pull = unasked.pop(); pull; pull = unasked.pop()) pull.account = await accountOf(pull.ref, reader);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, ask));
  return pulls;
}

function recordOf(subject: Case, writes: Map<number, Write>, told: Set<number>): GitHubRecord {
  const { pr, changes, heads } = subject;
  const writeOf = (id: number) => writes.get(id) as Write;
  const appPosts = pr.appReviews.map(({ id, url, body, commitId }) => ({
    ...writeOf(id),
    url,
    body,
    revision: commitId ?? "",
  }));
  const peopleReviews = subject.peopleReviews.map(({ review: { id, user, commitId, state }, word, at }) => {
    return {
      login: user.login,
      word,
      revision: commitId ?? "",
      at,
      dismissed: state === "DISMISSED",
      told: told.has(id),
    };
  });
  const written = pr.repo.checks.writes.filter(({ headSha }) => heads.includes(headSha));
  const checks = written
    .filter(
      (write, index) => !written.slice(0, index).some(({ id, headSha }) => headSha === write.headSha && id > write.id),
    )
    .map(({ headSha, conclusion, at }) => ({
      revision: headSha,
      conclusion: (conclusion ?? "pending") as Conclusion,
      at,
    }));
  return {
    open: pr.state === "open",
    head: pr.head,
    changes,
    peopleReviews,
    posts: [...appPosts, ...subject.agentPosts],
    statusComments: pr.appComments.map(({ id }) => writeOf(id)),
    checks,
  };
}

async function accountOf(subjectRef: string, reader: Client): Promise<Account | undefined> {
  const status = await reader.call("status", { subjectRef });
  const history = await reader.call("history", { subjectRef, limit: 500 });
  if (!status.ok || !history.ok) return undefined;
  // People's reviews are judged from GitHub's record alone.
  const verdicts = (status.body as Account).verdicts.filter(({ reviewer }) => reviewer.startsWith("agent:"));
  return { verdicts, events: history.body.events };
}
