import { stat } from 'node:fs/promises';
import path from 'node:path';
import { DeskhandError } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { runAction, type ActionRequest, type Outcome } from '../actions/run-action.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import type { Step } from '../pipeline/step.ts';
import { requireControl, type Target } from '../targets/targets.ts';
import { tabOf } from './pages.ts';
import { saveIn, siteLabel } from '../page-guards/saving.ts';
import { pageHoldsOn } from '../page-guards/page-holds.ts';

export type TransferRequest = ActionRequest & { target: Target };

const DOWNLOAD_TIMEOUT_MS = 40_000;

/** Where the page is, for the operator. The approval holds for that site alone. */
async function siteOf(step: Step): Promise<string> {
  return siteLabel((await tabOf(step, undefined)).url);
}

export function upload(
  call: Call,
  request: TransferRequest & { files: readonly string[] },
): Promise<Outcome> {
  return runAction(call, request, {
    verb: 'browser upload',
    anyOf: ['act'],
    async perform(step, located) {
      const { control } = requireControl(located);
      const files: string[] = [];
      for (const file of request.files) files.push(await step.needFile(file, 'read'));
      const listed = await Promise.all(
        files.map(async (file) => {
          const stats = await stat(file).catch(() => undefined);
          if (stats?.isFile()) return `${file} (${stats.size} bytes)`;
          throw new DeskhandError('not_found', `${quote(file)} is not a file.`);
        }),
      );
      const actor = new Actor(step, {
        action: `Upload to ${await siteOf(step)} through ${step.record.target}`,
        located,
        text: listed.join('\n'),
        risk: { needs: 'approval', what: 'uploading' },
      });
      const names = await actor.inBrowser('act', (actions, signal) =>
        actions.upload(control.id, files, signal),
      );
      const held = files.every((file) => names.includes(path.basename(file)));
      return { route: 'browser', evidence: held ? 'read back' : 'changes' };
    },
  });
}

/** A folder, in which a download keeps its own name, or a file that is not there yet. */
async function destinationOf(step: Step, to: string | undefined): Promise<{ folder: string; name?: string }> {
  if (to === undefined) return { folder: step.session.folder() };
  const real = await step.needFile(to, 'write');
  const stats = await stat(real).catch(() => undefined);
  if (stats ? stats.isDirectory() : /[\\/]$/.test(to)) return { folder: real };
  if (!stats) return { folder: path.dirname(real), name: path.basename(real) };
  throw new DeskhandError('target_unavailable', `${quote(real, 400)} already exists.`, {
    hint: 'A download replaces no file. Name another, or only a folder.',
  });
}

/** The file goes to `to`, or else to the session's folder, and over no other. `file` is absent in a dry run. */
export async function download(
  call: Call,
  request: TransferRequest & { to?: string },
): Promise<Outcome & { file?: string }> {
  let file: string | undefined;
  const outcome = await runAction(call, request, {
    verb: 'browser download',
    anyOf: ['act'],
    async perform(step, located) {
      const { control } = requireControl(located);
      const { folder, name } = await destinationOf(step, request.to);
      const actor = new Actor(step, {
        action: `Download from ${await siteOf(step)} through ${step.record.target}`,
        located,
        text: request.to && `into ${path.join(folder, name ?? '')}`,
        risk: { needs: 'approval', what: 'downloading' },
      });
      // One that a click has set off is bound for the session's folder.
      const held =
        request.to === undefined ? pageHoldsOn(step.desktop).of(step.session, step.window) : undefined;
      const waiting = held?.takeDownloadOf(control.id);
      if (waiting) file = await step.aside(() => waiting.result(step.progress));
      else {
        const got = await actor.inBrowser(
          'act',
          (actions, signal) => actions.download(control.id, signal),
          DOWNLOAD_TIMEOUT_MS,
        );
        try {
          // The wait may have been long, so the place is judged again.
          const place = await destinationOf(step, request.to);
          file = await saveIn(place.folder, got, place.name);
        } catch (error) {
          await got.discard();
          throw error;
        }
      }
      return { route: 'browser', evidence: 'read back' };
    },
  });
  return { ...outcome, file };
}
