import { z } from 'zod';
import { clearPlace, readPlainFile } from '../../base/plain-file.ts';
import {
  DeskhandError,
  Listeners,
  messageOf,
  type GuardNotice,
  type StopState,
} from '../../contract/index.ts';
import { isStopSaved, saveStop, stopDescriptions, stopFileIn } from './stop-file.ts';

const StopFile = z.object({
  version: z.literal(1),
  cause: z.enum(['escape', 'chord', 'corner', 'button', 'tray', 'command', 'unreadable']),
  description: z.string(),
  at: z.number(),
});

/** Halts every session, and holds across restarts until the operator resumes. Its file can stop, and never resumes. */
export class Stop {
  readonly changes = new Listeners<StopState | undefined>();
  readonly #home: string;
  #state?: StopState;
  #whyUnsaved?: string;

  constructor(home: string) {
    this.#home = home;
    this.#state = this.#read();
  }

  get state(): StopState | undefined {
    return this.#state;
  }

  error(): DeskhandError | undefined {
    if (!this.#state) return undefined;
    return new DeskhandError(
      'user_interrupted',
      `The operator stopped all work. ${this.#state.description}`,
      {
        hint: 'Do nothing more, and tell the user. Only the operator can resume.',
      },
    );
  }

  /** Takes up a Stop that another process has saved. */
  look(): void {
    if (this.#state) return;
    this.#state = this.#read();
    if (this.#state) this.changes.emit(this.#state);
  }

  pull(cause: keyof typeof stopDescriptions): void {
    this.trigger(cause, stopDescriptions[cause]);
  }

  trigger(cause: StopState['cause'], description: string): void {
    if (this.#state) return;
    // Halt first: a slow or full disk must not delay or prevent it.
    this.changes.emit((this.#state = { cause, description, at: Date.now() }));
    this.save();
  }

  /** Also puts back a file that has been removed. */
  save(): void {
    this.#whyUnsaved = this.#state && saveStop(this.#home, this.#state);
  }

  notices(): GuardNotice[] {
    if (!this.#whyUnsaved) return [];
    const problem = `The Stop could not be saved, so a restart would clear it: ${this.#whyUnsaved}`;
    return [{ file: stopFileIn(this.#home), problem }];
  }

  resume(): void {
    this.look();
    if (!this.#state) return;
    clearPlace(stopFileIn(this.#home));
    this.#state = this.#whyUnsaved = undefined;
    this.changes.emit(undefined);
  }

  #read(): StopState | undefined {
    const file = stopFileIn(this.#home);
    const unreadable = (why: string): StopState => ({
      cause: 'unreadable',
      description: `The saved Stop, ${file}, could not be read, so it holds. ${why}`,
      at: Date.now(),
    });
    try {
      if (!isStopSaved(this.#home)) return undefined;
      const bytes = readPlainFile(file, 1);
      if (!bytes?.length) return unreadable('It is empty, as when it was saved on a full disk.');
      const { cause, description, at } = StopFile.parse(JSON.parse(bytes.toString()));
      return { cause, description, at };
    } catch (error) {
      const misshapen = error instanceof z.ZodError || error instanceof SyntaxError;
      return unreadable(misshapen ? 'It is damaged, or from a newer Deskhand.' : messageOf(error));
    }
  }
}
