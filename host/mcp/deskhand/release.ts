import { z } from 'zod';
import { release } from '../../session/queries/access.ts';
import { defineTool } from '../tool.ts';

export const releaseTool = defineTool({
  name: 'release',
  harmless: true,
  description: 'Ends the task and gives up its grant. Call it when you are done.',
  input: z.strictObject({}),
  run: async (call) => ({ text: (await release(call)) ? 'released' : 'released: there was no grant' }),
});
