import { freePort } from "../test/support/free-port.ts";
import { settled } from "../test/support/settled.ts";
import { withStage } from "./stage.ts";

/** Leaves the server running on invented repositories until it is told to stop. */
export async function serveLifelikeData(port = "3000"): Promise<void> {
  const { fillWithLifelikeData } = await import("./lifelike.ts");
  const PORT = port === "0" ? `${await freePort()}` : port;
  await withStage({ PORT }, async ({ github, product, admin }) => {
    console.log("Filling it with invented repositories, people and agents…");
    await fillWithLifelikeData({ github, admin });
    await settled(github, product.url, { timeoutMs: 120_000 });
    console.log(`
  The board:     ${product.url}
  Sign in with:  ${admin.token}
                 or press "Sign in with GitHub", to be the invented maintainer ${github.browserUser}

For the CLI, in another terminal:

  export CUSTODY_URL=${product.url} CUSTODY_TOKEN=${admin.token}
  npx custody inbox

Ctrl-C stops the server and deletes its data.`);
    await new Promise(() => undefined);
  });
}
