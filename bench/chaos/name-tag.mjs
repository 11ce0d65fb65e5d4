// Preloaded into each replica, so that the fake GitHub's record says which process made a call.
import { subscribe } from "node:diagnostics_channel";

subscribe("undici:request:create", ({ request }) => request.addHeader("x-client", `${process.pid}`));
