import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.{ts,tsx}"],
    globalSetup: "test/support/global-setup.ts",
    // Generous, because these only end a hung test; the embedded database's first start alone takes seconds.
    testTimeout: 60_000,
    hookTimeout: 90_000,
  },
});
