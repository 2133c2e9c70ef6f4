import { z } from 'zod';
import { launch } from '../../session/actions/launch.ts';
import { snapshot } from '../../session/queries/snapshot.ts';
import { word } from '../../base/text.ts';
import { defineTool } from '../tool.ts';
import { acting } from './arguments.ts';
import { windowLine, withPicture } from './replies.ts';

const NOTHING_NEW = [
  'effect: unverified',
  'note: It was running already, and has shown nothing new. This window was open before.',
];

export const launchTool = defineTool({
  name: 'launch',
  description:
    'Starts an installed app, by name or command, and gives its window. args: http(s) addresses, or files in your session folder; anything else needs exec.',
  input: z.strictObject({
    app: z.string().trim().min(1).max(200),
    args: z.array(z.string()).max(64).optional(),
    ...acting,
  }),
  async run(call, { image, ...request }) {
    const { app, window, unchanged } = await launch(call, { ...request, openWindowWillDo: true });
    const heading = `launch ${word(app.app)}`;
    if (!window) return { text: `${heading}\neffect: skipped\nnote: Dry run: nothing was sent.` };
    const lines = [
      heading,
      'route: semantic',
      ...(unchanged ? NOTHING_NEW : ['effect: confirmed']),
      `window: ${windowLine(window)}`,
    ];
    if (!image) return withPicture(lines);
    const { observation, picture } = await snapshot(call, { window: window.handle, image });
    return withPicture([...lines, `observation: ${observation.id}`], picture);
  },
});
