import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { packageRoot } from '../../../native/helper/package-root.ts';
import { EXPORT_DATA_ID, type ExportedRecording } from '../../contract/index.ts';
import { Trajectory } from '../trajectory.ts';
import type { CheckRecord } from '../verify.ts';
import { withCheck } from './checks.ts';

/** With no `<` in it, nothing that was recorded can end its element. */
const asInertJson = (value: unknown) => JSON.stringify(value).replaceAll('<', '\\u003c');
const allowInline = (source: string) => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;

/** One page that holds the console's viewer and the whole recording, and can reach no network. */
export async function* recordingAsHtml(folder: string, check: CheckRecord): AsyncGenerator<Buffer> {
  const built = (name: string) => readFile(path.join(packageRoot, 'dist', 'export', name), 'utf8');
  const [script, style, trajectory] = await Promise.all([
    built('viewer.js'),
    built('viewer.css'),
    Trajectory.read(folder),
  ]);
  const data: ExportedRecording = {
    view: withCheck(trajectory.view(path.basename(folder)), check),
    steps: trajectory.steps.map(({ n }) => trajectory.step(n)),
    verdict: check.verdict,
  };
  const policy =
    `default-src 'none'; script-src ${allowInline(script)}; style-src ${allowInline(style)}; ` +
    "img-src data: blob:; media-src blob:; font-src data:; base-uri 'none'; form-action 'none'";

  yield Buffer.from(
    '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n' +
      `<meta http-equiv="Content-Security-Policy" content="${policy}">\n` +
      '<meta name="viewport" content="width=device-width, initial-scale=1">\n' +
      `<title>Deskhand recording</title>\n<style>${style}</style>\n` +
      '<div id="root"><noscript>Allow scripts to view this recording.</noscript></div>\n' +
      `<script type="application/json" id="${EXPORT_DATA_ID}">${asInertJson(data)}</script>\n`,
  );
  for (const file of new Set([
    ...trajectory.evidenceFiles(),
    ...trajectory.segments.map(({ file }) => file),
  ])) {
    // The verdict already names a file that is missing or changed.
    const bytes = await trajectory.file(file).catch(() => undefined);
    if (bytes)
      yield Buffer.from(`<script type="text/plain" id="${file}">${bytes.toString('base64')}</script>\n`);
  }
  yield Buffer.from(`<script>${script}</script>\n</html>\n`);
}
