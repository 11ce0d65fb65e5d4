import { isUser } from "../custody/actor.ts";
import type { View } from "../custody/draft.ts";
import type { Evaluation } from "../custody/evaluate/evaluate.ts";
import { named } from "./wording.ts";

/** What a person who wrote the change can do about a step that is theirs. */
const AUTHORS_STEPS: Record<string, string> = {
  mark_ready: 'press "Ready for review" when you want a review. Until then nobody is asked for one.',
  revise:
    "push your changes to this branch, and the reviewer is asked again. If you disagree, say so in a comment: the reviewer or a maintainer can lift the request.",
};
const NOTHING_TO_DO = "there is nothing for you to do now. If you push, the new commit is the one that gets reviewed.";
const FOR_REVIEWERS =
  "Reviewers: an ordinary GitHub review counts, if you have write access and did not write or push to this.";

/** Lines of Markdown for the people who read the pull request. Agents have their inbox. */
export function advice({ subject }: View, { gate, turn }: Evaluation): { forAuthor: string[]; forOthers: string[] } {
  if (gate.state === "clear") return { forAuthor: [], forOthers: ["A new commit will need a new review."] };
  const { actor } = gate.author;
  const own = turn.filter((step) => step.actor === actor);
  const said = own.length === 0 ? [NOTHING_TO_DO] : own.flatMap(({ action }) => AUTHORS_STEPS[action] ?? []);
  const reviewWanted = !subject.draft && turn.some(({ action, given }) => action === "review" && !given);
  return {
    forAuthor: actor && isUser(actor) ? [...new Set(said)].map((text) => `${named(actor)}: ${text}`) : [],
    forOthers: reviewWanted ? [FOR_REVIEWERS] : [],
  };
}
