import { DeskhandError } from '../../contract/index.ts';
import { workflowHelper } from '../workflow-helper.ts';
import type { StoredRun } from '../ledger/run-store.ts';

const LEAST_INTERVAL_MS = 1000;
/** Writing takes longer as the sheet grows, so it is spaced out to stay a small share of the run. */
const REST_PER_WRITE = 20;

/** Writes a run's results from its ledger. With `isGoing`, the row in hand is not taken to have been cut off. */
export async function writeResultsOf(
  { id, rows, resultsFile }: StoredRun,
  ledgerFile: string,
  isGoing = false,
): Promise<void> {
  if (!rows || !resultsFile) return;
  try {
    await workflowHelper.call('results', {
      ledgerFile,
      run: id,
      file: resultsFile,
      keyColumn: rows.key,
      isGoing,
    });
  } catch (error) {
    const message = `The results cannot be written to ${resultsFile}: ${DeskhandError.from(error).message}`;
    throw new DeskhandError('backend_error', message, {
      hint: 'Nothing is lost. Close the file or name another with --results, and add --resume to have it written.',
    });
  }
}

/** Keeps a running batch's results file near to its ledger, without making a row wait. */
export class ResultsFile {
  readonly #write: (isGoing: boolean) => Promise<void>;
  readonly #warn: (message: string) => void;
  #writing?: Promise<void>;
  #timer?: NodeJS.Timeout;
  #notBefore = 0;

  constructor(run: StoredRun, ledgerFile: string, warn: (message: string) => void) {
    this.#write = (isGoing) => writeResultsOf(run, ledgerFile, isGoing);
    this.#warn = warn;
  }

  /** A spreadsheet may hold the file open for a while, so a failure here is only a warning. */
  renewSoon(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      if (this.#writing || performance.now() < this.#notBefore) return this.renewSoon();
      const began = performance.now();
      this.#writing = this.#write(true)
        .catch((error: DeskhandError) => this.#warn(error.message))
        .finally(() => {
          this.#writing = undefined;
          this.#notBefore = began + (performance.now() - began) * REST_PER_WRITE;
        });
    }, LEAST_INTERVAL_MS);
  }

  async finish(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#writing;
    await this.#write(false);
  }
}
