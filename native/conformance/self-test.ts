import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { DeskhandError, type Check, type Desktop } from '../port/index.ts';
import { EditorTrial, type Editor } from './editor-cases.ts';

const STEP_MS = 45_000;

/** Drives an editor through every part of the driver. The person's Escape ends it. */
export async function selfTest(desktop: Desktop, editor: Editor): Promise<Check[]> {
  const folder = await mkdtemp(path.join(tmpdir(), 'deskhand-'));
  const file = path.join(folder, `${path.basename(folder)}.txt`);
  await writeFile(file, editor.emptyFile);
  const stop = new AbortController();
  const unsubscribe = desktop.subscribe((event) => {
    if (event.type === 'person' && event.input.type === 'key' && event.input.key === 'escape') {
      stop.abort(new DeskhandError('user_interrupted', 'Escape was pressed.'));
    }
  });
  try {
    const checks = await desktop.diagnose(AbortSignal.timeout(STEP_MS));
    for (const [name, run, need] of new EditorTrial(desktop, editor, file).cases()) {
      const started = performance.now();
      try {
        const detail = await run(AbortSignal.any([stop.signal, AbortSignal.timeout(STEP_MS)]));
        checks.push({
          name,
          status: 'ok',
          detail: `${detail} (${Math.round(performance.now() - started)} ms)`,
        });
      } catch (error) {
        const { code, message, hint } = DeskhandError.from(error);
        const status = need === 'optional' && !stop.signal.aborted ? 'warning' : 'failed';
        checks.push({ name, status, detail: `${code}: ${message}`, fix: hint });
        if (need === 'essential' || stop.signal.aborted) break;
      }
    }
    return checks;
  } finally {
    unsubscribe();
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
