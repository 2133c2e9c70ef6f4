import path from 'node:path';
import { z } from 'zod';
import type { Navigation } from '../../contract/index.ts';
import { download, upload } from '../../session/browser/index.ts';
import type { Call } from '../../session/pipeline/session.ts';
import { quote } from '../../base/text.ts';
import { fill, fillScript } from '../language/template.ts';
import { element, Name, Scope, Text } from '../language/fields.ts';
import { resolvePath } from '../targets/files.ts';
import type { StepContext } from '../targets/step-context.ts';
import { aimed, noted } from './aiming.ts';
import { defineAction, type Attempt } from './define.ts';

/** A run may have a session of its own, and still uses the folder of the agent that started it. */
const withOwnFolder = ({ call, around }: StepContext): Call => ({ ...call, folder: around.ownFolder });

async function navigateTo(context: StepContext, scope: string, to: Navigation, attempt: Attempt) {
  const tab = context.anchors.tabOf(scope);
  await tab.navigate(context.call, to);
  context.tally.dialogs.pageChanged(tab.window);
  attempt.note(true);
}

export const pageActions = [
  defineAction({
    type: 'BrowserNavigate',
    description: 'Loads an address in a tab.',
    fields: { scope: Scope, url: Name },
    needs: ['act'],
    effect: 'changes',
    plan: ({ url }, plan) => plan.tells(`Opens ${quote(fill(url, plan.lookup), 400)}`),
    perform: (context, { scope, url }, attempt) =>
      navigateTo(context, scope, { url: fill(url, attempt.lookup) }, attempt),
  }),
  defineAction({
    type: 'BrowserHistory',
    description: 'Takes a tab back or forward, or loads its page again.',
    fields: { scope: Scope, go: z.enum(['back', 'forward', 'reload']) },
    needs: ['act'],
    effect: 'changes',
    perform: (context, { scope, go }, attempt) => navigateTo(context, scope, go, attempt),
  }),
  defineAction({
    type: 'BrowserEval',
    description: 'Runs JavaScript in a tab.',
    fields: { scope: Scope, expr: Text, key: Name.optional() },
    needs: ['exec'],
    effect: 'changes',
    plan: (_action, plan) => plan.runsScripts(),
    async perform(context, { scope, expr, key }, attempt) {
      const tab = context.anchors.tabOf(scope);
      await context.tally.dialogs.beforeActingOn(context.call, tab.window);
      const result = await tab.evaluate(context.call, fillScript(expr, attempt.lookup));
      attempt.note(true);
      if (key) context.variables.append(fill(key, attempt.lookup), result, attempt.origin);
    },
  }),
  defineAction({
    type: 'Upload',
    description: "Gives files to a page's file field, or to the picker that a button opens.",
    fields: { ...element, files: z.array(Name).min(1) },
    needs: ['act'],
    effect: 'changes',
    plan: ({ files }, plan) => files.forEach((file) => plan.reads('Uploads', file)),
    async perform(context, action, attempt) {
      const files = action.files.map((file) => resolvePath(context.around, fill(file, attempt.lookup)));
      const request = await aimed(context, action, attempt);
      return noted(context, attempt, upload(withOwnFolder(context), { ...request, files }));
    },
  }),
  defineAction({
    type: 'Download',
    description: 'Clicks a control of a page, and saves the file that it gives. It replaces no file.',
    fields: {
      ...element,
      path: Name.describe('A new file; or a folder, in which it keeps its own name.'),
      key: Name.optional().describe('Gets the path of the file.'),
    },
    needs: ['act'],
    effect: 'changes',
    plan: (action, plan) => plan.touches('Downloads to', action.path.replace(/[\\/]$/, '$&…')),
    async perform(context, action, attempt) {
      const named = fill(action.path, attempt.lookup);
      const to = resolvePath(context.around, named) + (/[\\/]$/.test(named) ? path.sep : '');
      const saving = download(withOwnFolder(context), { ...(await aimed(context, action, attempt)), to });
      await noted(context, attempt, saving);
      const { file = '' } = await saving;
      if (file) context.around.log('INFO', `downloaded: ${quote(file, 400)}`);
      if (action.key) context.variables.append(fill(action.key, attempt.lookup), file, attempt.origin);
    },
  }),
] as const;
