// biome-ignore lint/suspicious/noExplicitAny: stories read replies as an outside program would, without the product's types
export type Json = any;

export interface Answer {
  status: number;
  headers: Headers;
  body: Json;
}

/** Someone with a token, calling the product's HTTP API. */
export class Caller {
  readonly url: string;
  readonly token: string;
  readonly name: string;

  constructor(url: string, token: string, name = "admin") {
    this.url = url;
    this.token = token;
    this.name = name;
  }

  /** The same caller at another replica. */
  at(url: string): Caller {
    return new Caller(url, this.token, this.name);
  }

  async call(operation: string, input: object = {}): Promise<Answer> {
    const response = await fetch(new URL(`/api/v1/${operation}`, this.url), {
      method: "POST",
      headers: { authorization: `Bearer ${this.token}`, "content-type": "application/json" },
      body: JSON.stringify(input),
    });
    const { status, headers } = response;
    const isJson = headers.get("content-type")?.includes("json");
    return { status, headers, body: await (isJson ? response.json() : response.text()) };
  }

  /** The output, or an error that quotes the refusal. */
  async ok(operation: string, input: object = {}): Promise<Json> {
    const answer = await this.call(operation, input);
    if (answer.status !== 200) throw this.surprise(operation, "success", answer);
    return answer.body;
  }

  /** The problem, or an error if the call succeeded or was refused with another code. */
  async refused(code: string, operation: string, input: object = {}): Promise<Json> {
    const answer = await this.call(operation, input);
    if (answer.status < 400 || answer.body.code !== code) throw this.surprise(operation, code, answer);
    return answer.body;
  }

  status({ subjectRef }: { subjectRef: string }): Promise<Json> {
    return this.ok("status", { subjectRef });
  }

  /** Makes an actor and returns its caller. It takes the admin token. */
  async createActor(actor: { name: string; role: string; repos: string[]; logins?: string[] }): Promise<Caller> {
    const { token } = await this.ok("create_actor", actor);
    return new Caller(this.url, token, actor.name);
  }

  private surprise(operation: string, expected: string, { status, body }: Answer): Error {
    return new Error(`${this.name}'s ${operation}: expected ${expected}, got ${status} ${JSON.stringify(body)}`);
  }
}
