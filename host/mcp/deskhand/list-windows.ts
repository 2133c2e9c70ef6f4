import { z } from 'zod';
import { listWindows } from '../../session/queries/windows.ts';
import { defineTool } from '../tool.ts';
import { fitted, windowLine } from './replies.ts';

export const listWindowsTool = defineTool({
  name: 'list_windows',
  description:
    'Lists open windows, topmost first: handle, app, what you may do in each, and its title if that includes see.',
  readOnly: true,
  input: z.strictObject({}),
  async run(call) {
    const lines = (await listWindows(call)).map(({ protection, can, ...window }) => {
      const access = protection ? ' [protected]' : can.length ? ` [can: ${can.join(' ')}]` : '';
      return `- ${windowLine(window)}${access}`;
    });
    return {
      text:
        fitted(lines, () => 'request_access by app name lists its windows').join('\n') ||
        'No windows are open.',
    };
  },
});
