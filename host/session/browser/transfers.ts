import { stat } from 'node:fs/promises';
import path from 'node:path';
import { DeskhandError } from '../../contract/index.ts';
import { quote } from '../../base/text.ts';
import { runAction, type ActionRequest, type Outcome } from '../actions/run-action.ts';
import { Actor } from '../input/actor.ts';
import type { Call } from '../pipeline/session.ts';
import { pathInFolder } from '../../base/path-in-folder.ts';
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
      const folder = call.session.folder();
      if (request.files.some((file) => !pathInFolder(folder, file))) await step.need('exec');
      const files = request.files.map((file) => pathInFolder(folder, file) ?? path.resolve(folder, file));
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

/** The file goes to the session's folder, and over no other. `file` is absent in a dry run. */
export async function download(call: Call, request: TransferRequest): Promise<Outcome & { file?: string }> {
  let file: string | undefined;
  const outcome = await runAction(call, request, {
    verb: 'browser download',
    anyOf: ['act'],
    async perform(step, located) {
      const { control } = requireControl(located);
      const actor = new Actor(step, {
        action: `Download from ${await siteOf(step)} through ${step.record.target}`,
        located,
        risk: { needs: 'approval', what: 'downloading' },
      });
      const waiting = pageHoldsOn(step.desktop).of(step.session, step.window)?.takeDownloadOf(control.id);
      if (waiting) file = await step.aside(() => waiting.result(step.progress));
      else {
        const got = await actor.inBrowser(
          'act',
          (actions, signal) => actions.download(control.id, signal),
          DOWNLOAD_TIMEOUT_MS,
        );
        file = await saveIn(call.session.folder(), got);
      }
      return { route: 'browser', evidence: 'read back' };
    },
  });
  return { ...outcome, file };
}
