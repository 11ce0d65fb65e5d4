// The baseline: Probot with an empty handler. Plain JavaScript, so that no loader adds to its memory.
import { run } from "probot";

await run((app) => app.on("pull_request", () => {}));
