import { nextId } from "./ids.ts";

export interface Account {
  id: number;
  login: string;
  type: "User" | "Bot" | "Organization";
}

export class Accounts {
  private readonly byLogin = new Map<string, Account>();

  find(login: string): Account | undefined {
    return this.byLogin.get(login.toLowerCase());
  }

  /** Whoever acts exists: an account is made on first mention, and `name[bot]` is a bot. */
  ensure(login: string, traits: Partial<Omit<Account, "login">> = {}): Account {
    const account = this.find(login) ?? { id: nextId(), login, type: login.endsWith("[bot]") ? "Bot" : "User" };
    this.byLogin.set(login.toLowerCase(), Object.assign(account, traits));
    return account;
  }

  rename(login: string, newLogin: string): void {
    const account = this.ensure(login);
    this.byLogin.delete(login.toLowerCase());
    this.byLogin.set(newLogin.toLowerCase(), Object.assign(account, { login: newLogin }));
  }
}
