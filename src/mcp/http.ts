import { WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js";
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";
import { type Backend, mcpServer } from "./server.ts";

/** Streamable HTTP without sessions, so that any replica can answer any request. */
export async function handleMcp(request: Request, backend: Backend): Promise<Response> {
  if (request.method !== "POST") {
    return refusal(405, ErrorCode.InvalidRequest, "Send POST: this server keeps no sessions and opens no streams.");
  }
  const parsedBody: unknown = await request.json().catch(() => undefined);
  if (parsedBody === undefined) return refusal(400, ErrorCode.ParseError, "The body is not JSON.");
  // MCP has dropped batches, and one would count as a single request against the rate limit.
  if (Array.isArray(parsedBody)) return refusal(400, ErrorCode.InvalidRequest, "Send one message, not a batch.");

  // The request's own signal ends a long poll when its caller hangs up.
  const server = mcpServer({
    caller: backend.caller,
    call: (name, input) => backend.call(name, input, request.signal),
  });
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  try {
    return await transport.handleRequest(request, { parsedBody });
  } finally {
    await server.close();
  }
}

function refusal(status: number, code: ErrorCode, message: string): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message } }, { status, headers: { allow: "POST" } });
}
