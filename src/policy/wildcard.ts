/** In a pattern, stands for any run of items, or none. */
export const ANY = Symbol("any run");

export type Step<Item> = typeof ANY | ((item: Item) => boolean);

/**
 * Whether the steps spell out all the items. It only ever returns to the latest ANY, so it takes at most
 * steps × items tests, where a regular expression can take hours over a path that a pull request's author chose.
 */
export function matchesSteps<Item>(steps: readonly Step<Item>[], items: readonly Item[]): boolean {
  let next = 0;
  let at = 0;
  let afterAny = -1;
  let anyEndsAt = 0;

  while (at < items.length) {
    const step = steps[next];
    if (step === ANY) {
      afterAny = ++next;
      anyEndsAt = at;
    } else if (step?.(items[at] as Item)) {
      next++;
      at++;
    } else if (afterAny >= 0) {
      next = afterAny;
      at = ++anyEndsAt;
    } else {
      return false;
    }
  }
  while (steps[next] === ANY) next++;
  return next === steps.length;
}
