import path from 'node:path';
import { z } from 'zod';
import type { Accepted } from '../base/accepted.ts';
import { readPlainFile, stampOf } from '../base/plain-file.ts';
import { replaceFile } from '../base/replace-file.ts';
import {
  ClientName,
  DeskhandError,
  Listeners,
  messageOf,
  type GuardNotice,
  type TokenView,
} from '../contract/index.ts';
import { sha256 } from '../base/home.ts';
import { quote } from '../base/text.ts';
import { newToken, sameToken } from '../base/tokens.ts';

/** The client of the token that lasts for one run of the host. */
export const RUN_CLIENT = 'http';

const Token = z.object({ client: ClientName, sha256: z.string(), issued_at: z.number() });
type Token = z.infer<typeof Token>;
const TokensFile = z.object({ version: z.literal(1), tokens: z.array(Token) });

function within(tokens: readonly Token[]): (token: Token) => boolean {
  const known = new Set(tokens.map(({ client, sha256 }) => `${sha256} ${client}`));
  return ({ client, sha256 }) => known.has(`${sha256} ${client}`);
}

/**
 * Lasting tokens for HTTP, each of which names one client. Only their hashes are kept. A token works while the file
 * has it, but an edit of the file adds none, and brings back none that was revoked, until the operator accepts.
 */
export class ClientTokens {
  /** That client's token has stopped working. */
  readonly ended = new Listeners<string>();
  readonly #file: string;
  readonly #record: Accepted;
  #accepted: Token[];
  #onDisk: Token[] = [];
  #working: Token[] = [];
  #problem?: string;
  #stamp?: string;

  constructor(home: string, accepted: Accepted) {
    this.#file = path.join(home, 'tokens.json');
    this.#record = accepted;
    this.#read();
    this.#accepted = accepted.earlier('tokens', Token) ?? this.#onDisk;
    this.#judge();
  }

  list(): TokenView[] {
    this.#requireSound();
    return this.#working.map(({ client, issued_at }) => ({ client, issuedAt: issued_at }));
  }

  clientOf(token: string): string | undefined {
    this.look();
    return this.#working.find((stored) => sameToken(sha256(token), stored.sha256))?.client;
  }

  issue(client: string): string {
    if (client === RUN_CLIENT) {
      throw new DeskhandError('invalid_request', `"${client}" is the client of the host's own token.`, {
        hint: 'Choose another name.',
      });
    }
    this.#requireSound();
    const token = newToken();
    this.#replace(client, [{ client, sha256: sha256(token), issued_at: Date.now() }]);
    return token;
  }

  revoke(client: string): void {
    this.#requireSound();
    if (!this.#onDisk.some((stored) => stored.client === client))
      throw new DeskhandError('not_found', `${quote(client)} has no token.`);
    this.#replace(client, []);
  }

  look(): void {
    if (stampOf(this.#file) === this.#stamp) return;
    this.#read();
    this.#judge();
  }

  notices(): GuardNotice[] {
    const file = this.#file;
    if (this.#problem)
      return [{ file, problem: `${this.#problem} No token of it works until it is mended or deleted.` }];
    const isAccepted = within(this.#accepted);
    const names = this.#onDisk.flatMap((token) => (isAccepted(token) ? [] : quote(token.client)));
    if (!names.length) return [];
    const problem = `It has a token for ${names.slice(0, 10).join(', ')} that was revoked, or not issued here. That token does not work.`;
    return [{ file, problem, digest: sha256(JSON.stringify(this.#onDisk)) }];
  }

  accept(): void {
    this.#accepted = this.#onDisk;
    this.#judge();
  }

  #replace(client: string, added: Token[]): void {
    const others = (tokens: Token[]) => [...tokens.filter((stored) => stored.client !== client), ...added];
    replaceFile(this.#file, JSON.stringify({ version: 1, tokens: others(this.#onDisk) }, undefined, 2));
    this.#accepted = others(this.#accepted);
    this.#read();
    this.#judge();
    this.#record.amend();
  }

  #requireSound(): void {
    this.look();
    if (!this.#problem) return;
    throw new DeskhandError('backend_unavailable', `tokens.json cannot be used. ${this.#problem}`, {
      hint: `Delete ${this.#file}, and issue the tokens again.`,
    });
  }

  #read(): void {
    this.#stamp = stampOf(this.#file);
    try {
      const bytes = readPlainFile(this.#file, 1);
      this.#onDisk = bytes ? TokensFile.parse(JSON.parse(bytes.toString())).tokens : [];
      this.#problem = undefined;
    } catch (error) {
      const misshapen = error instanceof z.ZodError || error instanceof SyntaxError;
      this.#onDisk = [];
      this.#problem = misshapen ? 'It is damaged, or from a newer Deskhand.' : messageOf(error);
    }
  }

  #judge(): void {
    const before = this.#working;
    this.#working = this.#onDisk.filter(within(this.#accepted));
    if (!this.#problem) this.#accepted = this.#working;
    this.#record.keep(
      'tokens',
      this.#accepted,
      !this.#problem && this.#working.length === this.#onDisk.length,
    );
    const works = within(this.#working);
    for (const token of before) if (!works(token)) this.ended.emit(token.client);
  }
}
