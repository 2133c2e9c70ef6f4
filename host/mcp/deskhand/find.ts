import { z } from 'zod';
import { DeskhandError } from '../../contract/index.ts';
import { nearestMatches, parseSelector } from '../../selector/index.ts';
import { controlLine, pictureMatchLine, rowLinesOf } from '../../session/shown/outline.ts';
import { describeSearch, find, searcher } from '../../session/queries/find.ts';
import { findOnScreen } from '../../session/queries/read-screen.ts';
import { plural } from '../../base/text.ts';
import { defineTool } from '../tool.ts';
import { selector, window } from './arguments.ts';
import { fitted } from './replies.ts';
import type { PictureMatch } from '../../session/shown/picture-match.ts';

export const findTool = defineTool({
  name: 'find',
  description:
    'Finds controls by selector, or by part of their text, in the whole window: closed menus, other tabs and (by exact name) rows off screen too. Text falls back to OCR. Or finds a template image.',
  readOnly: true,
  input: z.strictObject({
    window,
    selector: selector.optional(),
    text: z.string().min(1).optional(),
    template: z.string().min(1).optional().describe('Image file or data: URL'),
    threshold: z.number().min(0.5).max(1).optional(),
  }),
  check({ template, threshold, ...search }) {
    if (template === undefined ? threshold !== undefined : (search.selector ?? search.text) !== undefined) {
      throw new DeskhandError('invalid_request', 'Give selector, text, or template with any threshold.');
    }
    if (template === undefined) searcher(search);
  },
  async run(call, { template, threshold, ...request }) {
    const pictureMatches = (seen: PictureMatch[], how: string) => {
      const lines = seen.map((one) => `- ${pictureMatchLine(one, call.session.refs)}`);
      return {
        text: [
          `found ${plural(seen.length, 'place')} ${how}`,
          ...fitted(lines, () => 'narrow the search'),
        ].join('\n'),
      };
    };
    if (template !== undefined) {
      return pictureMatches(
        await findOnScreen(call, { window: request.window, template, threshold }),
        'for the template',
      );
    }
    const { matches, tree, seen } = await find(call, request);
    if (seen?.length)
      return pictureMatches(seen, `by OCR for ${describeSearch(request)}, which no control has`);
    const { refs } = call.session;
    const rows = rowLinesOf(
      matches.map(({ control }) => control),
      tree,
      refs,
    );
    const lines = matches.flatMap(({ control, holder }) => [
      `- ${controlLine(control, holder, refs)}`,
      ...(rows.has(control) ? [`  in the row: ${rows.get(control)}`] : []),
    ]);
    if (!matches.length && request.selector !== undefined) {
      const nearest = nearestMatches(tree.root, parseSelector(request.selector)).slice(0, 3);
      lines.push(...nearest.map((node) => `nearest: ${controlLine(node, tree.holderOf(node), refs)}`));
    }
    if (tree.unavailable) lines.push(`note: ${tree.unavailable}`);
    if (seen) lines.push('note: OCR does not read it in the picture either.');
    if (tree.slow) lines.unshift('note: The application is slow, so only a part of its tree was searched.');
    if (tree.truncated) lines.push('note: The tree is too large to search whole.');
    const heading = `found ${plural(matches.length, 'control')} for ${describeSearch(request)}`;
    return { text: [heading, ...fitted(lines, () => 'narrow the search')].join('\n') };
  },
});
