import { DeskhandError } from '../../native/port/index.ts';
import { quote } from '../base/text.ts';
import type { ToolSet } from './tool.ts';

/** Loaded on first use. */
const toolSets = new Map<string, () => Promise<ToolSet>>([
  ['deskhand', async () => (await import('./deskhand/index.ts')).deskhandTools],
  ['ui-control', async () => (await import('./ui-control/index.ts')).uiControlTools],
  ['ui-control-tasks', async () => (await import('./ui-control/tasks/index.ts')).taskTools],
  ['desktop', async () => (await import('./desktop/index.ts')).desktopTools],
  ['portmanteau', async () => (await import('./portmanteau/index.ts')).portmanteauTools],
  ['automata', async () => (await import('./automata/index.ts')).automataTools],
]);

export function loadToolSet(name: string): Promise<ToolSet> {
  const load = toolSets.get(name);
  if (load) return load();
  throw new DeskhandError('invalid_request', `There is no tool set called ${quote(name, 40)}.`, {
    hint: `Use one of: ${[...toolSets.keys()].join(', ')}.`,
  });
}

export const toolSetNames = [...toolSets.keys()];
