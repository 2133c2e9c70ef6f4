import type {
  ItemRecord,
  Outputs,
  PhaseOutline,
  Place,
  RowDecision,
  RunFailure,
} from '../../contract/index.ts';
import type { Item } from '../batch/rows.ts';
import type { Change } from '../language/store.ts';
import type { Away } from './away.ts';
import type { Onward, Stage } from './trail.ts';

/** Version 2 knows lines, and how far a record has come. */
export const LEDGER_VERSION = 2;

/** One thing that has happened to a batch or a row. None is ever changed or taken out. No fact holds a secret. */
export type Fact =
  | { fact: 'batch'; version: number; id: string; workflow: string; keyColumn: string; at: number }
  /** A run takes the batch up. For the rows that it has, this batch now stands in place of those that it `replaces`. */
  | {
      fact: 'sitting';
      run: string;
      at: number;
      file?: string;
      columns?: string[];
      replaces?: string[];
      phases?: PhaseOutline[];
    }
  /** The sheet as that run read it, in as many pieces as it takes. */
  | { fact: 'rows'; items: Item[] }
  /** The sheet now spells a key otherwise. */
  | { fact: 'renamed'; key: string; to: string }
  /** What another batch has done with a row. */
  | { fact: 'taken'; item: ItemRecord; stages?: readonly Stage[] }
  /** Its values cannot be run, so no try began. With `differs`, they are not those that its earlier part was entered with. */
  | { fact: 'refused'; key: string; failure: RunFailure; differs?: boolean }
  /** Without `onward`, from the top. */
  | ({ fact: 'began'; key: string; onward?: Onward } & Partial<Item>)
  /** The try has come to this phase or line. */
  | ({ fact: 'entered'; key: string; lines?: number } & Place)
  /** It has got through it. */
  | { fact: 'passed' | 'checkpoint'; key: string; changes?: Change[] }
  /** Input may go out from now on. */
  | { fact: 'input'; key: string; once: boolean; step?: string }
  | { fact: 'wrote'; key: string; file: string }
  /** `sent` and `once` say what this try sent in the end. With `toVerify`, it is not done until it has been looked up. */
  | {
      fact: 'ended';
      key: string;
      sent: boolean;
      once: boolean;
      outputs: Outputs;
      durationMs?: number;
      failure?: RunFailure;
      toVerify?: boolean;
    }
  | { fact: 'verified'; key: string; failure?: RunFailure }
  | ({ fact: 'decided'; key: string } & RowDecision)
  /** A fleet may work on these rows from now on. */
  | ({ fact: 'queued'; keys: string[] } & Away)
  /** All that the fleet did with this row has been told. If its try has not ended, its worker was lost. */
  | { fact: 'back'; key: string; worker: string }
  /** The fleet can do no more. A row that is not back has sent nothing there. */
  | { fact: 'returned' };

export const mustLast = ({ fact }: Fact): boolean =>
  ['input', 'checkpoint', 'decided', 'queued', 'returned'].includes(fact);

const ROWS_A_FACT = 500;

export function rowsFacts(items: readonly Item[]): Fact[] {
  return Array.from({ length: Math.ceil(items.length / ROWS_A_FACT) }, (_, piece) => ({
    fact: 'rows',
    items: items.slice(piece * ROWS_A_FACT, (piece + 1) * ROWS_A_FACT),
  }));
}
