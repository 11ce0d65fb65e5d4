import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.{ts,tsx}"],
    globalSetup: "test/support/global-setup.ts",
    // Stories spend much of their time waiting for servers, so even two cores can run three files.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    // Generous, because these only end a hung test; the embedded database's first start alone takes seconds.
    testTimeout: 60_000,
    hookTimeout: 90_000,
  },
});
