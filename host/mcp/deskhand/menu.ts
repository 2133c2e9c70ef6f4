import { z } from 'zod';
import { menu } from '../../session/actions/menu.ts';
import { defineTool } from '../tool.ts';
import { acting, common, window } from './arguments.ts';
import { actionReply } from './action-reply.ts';

export const menuTool = defineTool({
  name: 'menu',
  description: 'Runs a menu bar command by its labels: ["File", "Save As"].',
  input: z.strictObject({ window, path: z.array(z.string().min(1).max(200)).min(1).max(16), ...acting }),
  run: async (call, args) =>
    actionReply(call, 'menu', await menu(call, { ...common(args), path: args.path })),
});
