import { z } from 'zod';
import type { Grant } from '../../authority/grant.ts';
import {
  Ability,
  describeFolders,
  Folders,
  MAX_GRANT_MINUTES,
  MAX_GRANT_STEPS,
  Origin,
} from '../../contract/index.ts';
import { askForAccess } from '../../session/queries/access.ts';
import { quote, word } from '../../base/text.ts';
import { defineTool } from '../tool.ts';
import { window } from './arguments.ts';
import { fitted, windowLine } from './replies.ts';

const usualAbilities: Ability[] = ['see', 'act', 'input'];

export const requestAccessTool = defineTool({
  name: 'request_access',
  harmless: true,
  description:
    'Asks the operator for one bounded task. Ask once, for all that it needs. Abilities: see, act (controls and menus), ' +
    'input (raw pointer and keys), window, clipboard, launch, record, exec. Default: see, act, input; 15 minutes; 200 actions.',
  input: z.strictObject({
    task: z.string().trim().min(1).max(1000).describe('What you will do, for the operator to read'),
    windows: z.array(window).max(32).optional(),
    apps: z
      .array(z.string().trim().min(1).max(200))
      .max(32)
      .optional()
      .describe('Names as list_windows gives them'),
    can: z.array(Ability).min(1).optional(),
    origins: z
      .array(Origin)
      .min(1)
      .max(32)
      .optional()
      .describe('For a browser: only these, as https://example.com'),
    folders: Folders.optional().describe('Their files need no exec'),
    minutes: z.number().positive().max(MAX_GRANT_MINUTES).optional(),
    max_actions: z.int().positive().max(MAX_GRANT_STEPS).optional(),
  }),
  async run(call, { can = usualAbilities, max_actions: maxSteps, ...request }) {
    const { grants, windows } = await askForAccess(call, { ...request, can, maxSteps });
    const lines = [
      ...grants.map(grantLine),
      ...windows.map((one) => `- ${windowLine(one)}`),
      ...(can.includes('launch') ? [`folder: ${call.session.folder()}`] : []),
    ];
    return { text: fitted(lines, () => 'call list_windows').join('\n') };
  },
});

function grantLine(grant: Grant): string {
  const { apps, can, origin, origins, folders } = grant.view();
  const limits = [
    origins && `only on ${origins.join(' ')}`,
    describeFolders(folders, (folder) => quote(folder, 200)),
    grant.remainingMs !== Infinity && `${Math.round(grant.remainingMs / 6000) / 10} minutes`,
    grant.stepsLeft !== Infinity && `${grant.stepsLeft} actions`,
    origin === 'rule' && 'by a standing rule',
  ];
  return [`granted: ${apps.map(word).join(', ')}`, `can: ${can.join(' ')}`, ...limits.filter(Boolean)].join(
    '; ',
  );
}
