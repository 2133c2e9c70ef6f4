import { serveHelper } from '../../native/helper/serve-helper.ts';
import type {
  DraftCheck,
  Edit,
  ExtractedTable,
  Finding,
  ItemRecord,
  ResultsFormat,
  SheetReading,
} from '../contract/index.ts';
import { Trajectory } from '../recording/trajectory.ts';
import { previewRows } from './batch/preview.ts';
import { formatResults, writeResults } from './batch/results.ts';
import { newText, type NewText } from './editing/copy.ts';
import { applyEdit } from './editing/edits.ts';
import { mergeEdits } from './editing/merge.ts';
import { outline } from './editing/outline.ts';
import type { Scene } from './editing/placing.ts';
import { Source } from './format/source.ts';
import { readLedger } from './ledger/file-ledger.ts';
import { readRows } from './batch/rows.ts';
import { formatTable } from './batch/sheet-writing.ts';
import { Library, type LibraryPlace } from './library.ts';
import {
  checkWorkflow,
  loadWorkflow,
  type Flow,
  type LoadOptions,
  type WorkflowInput,
} from './format/load.ts';
import { promote } from './promotion/promote.ts';

interface Request {
  input: WorkflowInput;
  options: LoadOptions;
}

interface ResultsRequest {
  ledgerFile: string;
  run: string;
  file: string;
  keyColumn: string;
  isGoing: boolean;
}

const MAX_FINDINGS = 200;

/** Nobody reads more, and taking them in would hold up the host. Errors are kept before warnings. */
function fewer(findings: Finding[]): Finding[] {
  const errors = findings.filter(({ severity }) => severity === 'error');
  const byWeight = [...new Set([...errors, ...findings])];
  const next = byWeight[MAX_FINDINGS];
  if (!next) return findings;
  const kept = new Set(byWeight.slice(0, MAX_FINDINGS));
  const message = `${findings.length - MAX_FINDINGS} more findings are not listed; this is the first of them.`;
  return [...findings.filter((finding) => kept.has(finding)), { ...next, message, suggestion: undefined }];
}

const api = {
  check({ input, options }: Request) {
    const { findings, hash } = checkWorkflow(input, options);
    return { findings: fewer(findings), hash };
  },
  load({ input, options }: Request) {
    const loaded = loadWorkflow(input, options);
    return { ...loaded, findings: fewer(loaded.findings) };
  },
  list: ({ home, folders }: LibraryPlace) =>
    new Library(home, folders).list().map((entry) => ({ ...entry, findings: fewer(entry.findings) })),
  checkDraft({ file, text, options }: { file: string; text: string; options: LoadOptions }): DraftCheck {
    const { findings: all, hash } = checkWorkflow({ file, draft: text }, options);
    const findings = fewer(all);
    return { findings, hash, outline: outline(new Source(file, text), findings) };
  },
  edit: ({ text, edit, scene }: { text: string; edit: Edit; scene?: Scene }) => applyEdit(text, edit, scene),
  merge: ({ mine, base, theirs }: Record<'mine' | 'base' | 'theirs', string>) =>
    mergeEdits(mine, base, theirs),
  newText: ({ place, ...wanted }: NewText & { place: LibraryPlace }) =>
    newText(new Library(place.home, place.folders), wanted),
  usersOf: ({ place, file }: { place: LibraryPlace; file: string }) =>
    new Library(place.home, place.folders).usersOf(file),
  guides: ({ home, folders }: LibraryPlace) => new Library(home, folders).guides(),
  rows: ({ flow, each }: { flow: Flow; each: Parameters<typeof readRows>[2] & { file: string } }) =>
    readRows(each.file, flow, each),
  preview: ({ input, options, reading }: Request & { reading: SheetReading }) =>
    previewRows(loadWorkflow(input, options).flow, reading),
  formatResults: ({
    format,
    keyColumn,
    items,
  }: {
    format: ResultsFormat;
    keyColumn: string;
    items: ItemRecord[];
  }) => formatResults(format, keyColumn, items),
  formatTable: ({ format, table }: { format: ResultsFormat; table: ExtractedTable }) =>
    formatTable(format, table),
  async results({ ledgerFile, run, file, keyColumn, isGoing }: ResultsRequest) {
    const { state, flaw } = await readLedger(ledgerFile);
    if (flaw) throw new Error(`The ledger ${flaw}.`);
    await writeResults(file, keyColumn, (isGoing ? state : state.settle()).rowsOf(run));
  },
  promote: async (folder: string) => promote(await Trajectory.read(folder)),
};

export type WorkflowHelperApi = typeof api;

serveHelper(api);
