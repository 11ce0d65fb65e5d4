const USER = /^(?:user:\s*)?@?([a-z0-9][\w-]{0,99}(?:\[bot\])?)$/;
const TEAM = /^(?:team:\s*)?@?([a-z0-9][\w-]{0,99}\/[\w.-]{1,255})$/;
const AGENT = /^@?agent:\s*([a-z0-9][\w.-]{0,99})$/;

/** "user:bob", "team:acme/core" or "agent:codex", from any of the ways people write them. */
export function normaliseReviewer(text: string): string | undefined {
  const name = text.trim().toLowerCase();
  const user = USER.exec(name)?.[1];
  if (user) return `user:${user}`;
  const team = TEAM.exec(name)?.[1];
  if (team) return `team:${team}`;
  const agent = AGENT.exec(name)?.[1];
  return agent && `agent:${agent}`;
}
