// What stood beside a control when its selector last worked. If that control is lost, those are not what it has become.
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { makePrivateFolder, sha256 } from '../../base/home.ts';
import { readPlainFile } from '../../base/plain-file.ts';
import { flatten, type Control, type ControlNode } from '../../contract/index.ts';
import type { Selector } from '../../selector/index.ts';
import type { StepContext } from './step-context.ts';

const VERSION = 1;
const MAX_NEIGHBOURS = 200;
const NOTE_AGAIN_AFTER_MS = 10 * 60_000;
/** The names of texts and rows are the application's data, and change with it. */
const roles = new Set<Control['role']>([
  'button',
  'check box',
  'combo box',
  'edit',
  'hyperlink',
  'radio button',
  'spinner',
  'tab item',
]);

const notedAt = new Map<string, number>();

function recordFor({ call: { session }, tally }: StepContext, { text }: Selector) {
  const key = sha256(JSON.stringify([session.identities.get(tally.window ?? 0)?.app, text]));
  return {
    key,
    // So there are never more than 4,096 files.
    file: path.join(session.context.home, 'neighbours', `${key.slice(0, 3)}.json`),
    /** Too short to give the name back. */
    markOf: ({ role, name, label }: Control) =>
      sha256(JSON.stringify([key, role, label ?? name])).slice(0, 4),
  };
}

export function noteNeighbours(
  context: StepContext,
  selector: Selector,
  found: Control,
  root: ControlNode,
): void {
  if (!roles.has(found.role)) return;
  const { key, file, markOf } = recordFor(context, selector);
  const now = performance.now();
  if (now - (notedAt.get(file) ?? -Infinity) < NOTE_AGAIN_AFTER_MS) return;
  notedAt.set(file, now);
  const others = flatten(root).filter(({ id, role }) => role === found.role && id !== found.id);
  try {
    makePrivateFolder(path.dirname(file));
    const marks = others.slice(0, MAX_NEIGHBOURS).map(markOf);
    // Not worth waiting for the disk, as an atomic write does. A link in its place is not followed.
    rmSync(file, { force: true });
    writeFileSync(file, JSON.stringify({ version: VERSION, key, marks }), { flag: 'wx', mode: 0o600 });
  } catch {
    // It only improves advice, so a full disk must not fail the step.
  }
}

/** Tells whether a control stood beside the one that this selector last found. */
export function formerNeighbours(context: StepContext, selector: Selector): (control: Control) => boolean {
  const { key, file, markOf } = recordFor(context, selector);
  try {
    const kept = JSON.parse(String(readPlainFile(file, 1))) as {
      version: number;
      key: string;
      marks: string[];
    };
    const marks = new Set(kept.version === VERSION && kept.key === key ? kept.marks : []);
    return (control) => marks.has(markOf(control));
  } catch {
    return () => false;
  }
}
