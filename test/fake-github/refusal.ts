/** One of GitHub's error replies. Routes answer with it; a story that does the impossible gets it thrown. */
export class Refusal extends Error {
  readonly status: number;
  readonly errors?: unknown[];

  constructor(status: number, message: string, errors?: unknown[]) {
    super(message);
    this.status = status;
    this.errors = errors;
  }
}

export function found<T>(value: T | undefined | null | false): T {
  if (value === undefined || value === null || value === false) throw new Refusal(404, "Not Found");
  return value;
}

export const unprocessable = (error: string) => new Refusal(422, "Unprocessable Entity", [error]);

export function checkBodyLength(body: string): void {
  if ([...body].length > 65_536) throw unprocessable("Body is too long (maximum is 65536 characters)");
}
