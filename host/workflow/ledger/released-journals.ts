// Release 0.1.0 kept a journal for each run. Each of its entries is one or more facts.
import type { ItemRecord } from '../../contract/index.ts';
import type { Item } from '../batch/rows.ts';
import { rowsFacts, type Fact } from './facts.ts';

type Entry =
  | { kind: 'plan'; items: Item[] }
  | { kind: 'began'; key: string }
  | { kind: 'input'; key: string; once: boolean }
  | { kind: 'ended'; item: ItemRecord };

export function isJournalEntry(line: unknown): line is Entry {
  return typeof line === 'object' && !!line && 'kind' in line;
}

export function factsOfEntry(entry: Entry, run: string): Fact[] {
  switch (entry.kind) {
    case 'plan': {
      const columns = [...new Set(entry.items.flatMap(({ params }) => Object.keys(params)))];
      return [{ fact: 'sitting', run, at: 0, columns }, ...rowsFacts(entry.items)];
    }
    case 'began':
      return [{ fact: 'began', key: entry.key }];
    case 'input':
      return [{ fact: 'input', key: entry.key, once: entry.once }];
    case 'ended': {
      const { key, status, spent = false, outputs, durationMs, failure } = entry.item;
      return [{ fact: 'ended', key, sent: status !== 'failed', once: spent, outputs, durationMs, failure }];
    }
    default:
      return [];
  }
}
