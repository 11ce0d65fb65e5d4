import { holderIn, leaseById } from "../../custody/review/lease.ts";
import type { AgentPage, Row } from "../../service/board/lists.ts";
import { MOST_COUNTED } from "../../service/board/lists.ts";
import { subjectPath, useHref, useListHref } from "../frame.ts";
import { labelOf, MINUTE_MS } from "../wording.ts";
import { nameOfSubject, When, Who } from "./marks.tsx";
import { Empty } from "./panel.tsx";

/** A worker that is running asks for its inbox about once a minute. */
const ACTIVE_MS = 3 * MINUTE_MS;

function Holding({ row: { view, step }, brief }: { row: Row; brief?: boolean }) {
  const holder = step?.actor && holderIn(leaseById(view.subject, step.leaseId), step.actor);
  const expiresAt = holder && holder.state === "working" ? holder.expiresAt : undefined;
  return (
    <li>
      <span class="doing">{labelOf(step?.action ?? "")}</span>{" "}
      <a href={useHref(subjectPath(view))}>{view.subject.title}</a>
      {!brief && (
        <span class="ref">
          {nameOfSubject(view)}
          {expiresAt && (
            <>
              {" · the lease ends "}
              <When at={expiresAt} now={view.now} />
            </>
          )}
        </span>
      )}
    </li>
  );
}

function AgentRow({ agent, work, brief }: AgentPage["agents"][number] & { brief?: boolean }) {
  const { id, lastSeenAt, logins, failureDomain } = agent;
  const now = new Date().toISOString();
  const isActive = lastSeenAt && Date.parse(now) - Date.parse(lastSeenAt) < ACTIVE_MS;
  const facts = [logins.length > 0 && `posts as ${logins.map(({ name }) => name).join(", ")}`, failureDomain];
  const all = useListHref("/open", { who: id });
  return (
    <li class="agent-row">
      <div>
        <Who id={id} /> {!brief && <span class="ref">{facts.filter(Boolean).join(" · ")}</span>}{" "}
        {work.next && (
          <a class="ref" href={all}>
            {work.count < MOST_COUNTED ? work.count : `${MOST_COUNTED - 1}+`} steps
          </a>
        )}{" "}
        <span class={isActive ? "seen active" : "seen"}>
          {lastSeenAt ? (
            <>
              seen <When at={lastSeenAt} now={now} />
            </>
          ) : (
            "never seen"
          )}
        </span>
      </div>
      <ul class="holdings">
        {work.rows.map((row) => (
          <Holding row={row} brief={brief} />
        ))}
        {work.rows.length === 0 && <li class="doing">Holds nothing</li>}
      </ul>
    </li>
  );
}

export function AgentRows({ page, brief }: { page: AgentPage; brief?: boolean }) {
  if (page.agents.length === 0) {
    return (
      <Empty title="No agents yet">
        Give one a token with <code>custody actor add</code>, then start it with <code>custody work</code>.
      </Empty>
    );
  }
  return (
    <ul class="rows">
      {page.agents.map((each) => (
        <AgentRow {...each} brief={brief} />
      ))}
    </ul>
  );
}
