import path from 'node:path';
import { z } from 'zod';
import { writePrivateFile } from '../../base/atomic-file.ts';
import { clearPlace, readPlainFile } from '../../base/plain-file.ts';
import { Ability, messageOf, type GuardNotice } from '../../contract/index.ts';

const MAX_FILE_MB = 16;

const TakeOver = z.object({
  client: z.string(),
  since: z.number(),
  /** What the person is doing, where the agent handed over to them. */
  need: z.string().optional(),
  processes: z.array(z.object({ pid: z.number(), started: z.string(), app: z.string() })),
});
export type TakeOver = z.infer<typeof TakeOver>;

const Denial = z.object({
  id: z.string(),
  client: z.string(),
  what: z.string(),
  /** Hashes, since a subject may hold keys that were to be pressed. */
  subjects: z.array(z.string()),
  /** What was asked for. Asking for less is a new question. */
  can: z.array(Ability).optional(),
  note: z.string().optional(),
  until: z.number(),
});
export type Denial = z.infer<typeof Denial>;

const Decisions = z.object({
  version: z.literal(1),
  /** An earlier file could not be read, so any client may have been held. */
  lost: z.object({ since: z.number(), problem: z.string() }).optional(),
  pauses: z.array(z.object({ client: z.string(), since: z.number() })),
  takeOvers: z.array(TakeOver),
  denials: z.array(Denial),
});
type Decisions = z.infer<typeof Decisions>;

const none: Decisions = { version: 1, pauses: [], takeOvers: [], denials: [] };

/** The operator's pauses, take-overs and denials, kept for the next host. Without a home, they are kept nowhere. */
export class SavedDecisions {
  readonly #file?: string;
  #current: Decisions;
  #whyUnsaved?: string;

  constructor(home?: string) {
    this.#file = home && path.join(home, 'decisions.json');
    this.#current = this.#read();
  }

  get current(): Readonly<Decisions> {
    return this.#current;
  }

  /** A change holds at once, whether or not it can be saved. */
  change(changes: Partial<Decisions>): void {
    this.#current = { ...this.#current, ...changes };
    this.#save();
  }

  /** Only the console ends a decision, so a file that has been edited or removed is written again. */
  look(): void {
    if (this.#whyUnsaved || (!this.#isEmpty && !this.#isSaved())) this.#save();
  }

  notices(): GuardNotice[] {
    if (!this.#file || !this.#whyUnsaved) return [];
    const problem = `Pauses, take-overs and denials could not be saved, so a restart would undo the latest: ${this.#whyUnsaved}`;
    return [{ file: this.#file, problem }];
  }

  get #isEmpty(): boolean {
    const { lost, pauses, takeOvers, denials } = this.#current;
    return !lost && !pauses.length && !takeOvers.length && !denials.some(({ until }) => until > Date.now());
  }

  #isSaved(): boolean {
    try {
      return !this.#file || String(readPlainFile(this.#file, MAX_FILE_MB)) === JSON.stringify(this.#current);
    } catch {
      return false;
    }
  }

  #save(): void {
    if (!this.#file) return;
    try {
      if (this.#isEmpty) clearPlace(this.#file);
      else writePrivateFile(this.#file, JSON.stringify(this.#current));
      this.#whyUnsaved = undefined;
    } catch (error) {
      this.#whyUnsaved = messageOf(error);
    }
  }

  #read(): Decisions {
    try {
      const bytes = this.#file && readPlainFile(this.#file, MAX_FILE_MB);
      return bytes ? Decisions.parse(JSON.parse(bytes.toString())) : none;
    } catch (error) {
      const misshapen = error instanceof z.ZodError || error instanceof SyntaxError;
      const cause = misshapen ? 'It is damaged, or from a newer Deskhand.' : messageOf(error);
      return { ...none, lost: { since: Date.now(), problem: `${this.#file} could not be read. ${cause}` } };
    }
  }
}
