import { DeskhandError, flatten, hasCode, type Control, type WindowHandle } from '../../contract/index.ts';
import { parseSelector, queryAll, wantedName } from '../../selector/index.ts';
import { quote, withoutDirectionMarks } from '../../base/text.ts';
import { WindowReader } from '../reading/window-reader.ts';
import { pixelsOnlyError } from '../pipeline/pixels-only.ts';
import type { Call } from '../pipeline/session.ts';
import { PictureSearch } from '../reading/picture-search.ts';
import type { Step } from '../pipeline/step.ts';
import { plainCell } from '../tables/columns.ts';
import { noteUnsearched, partialIn, scrollToText } from '../tables/partial.ts';
import { runScrolling } from '../tables/scroller.ts';
import { rowsNamed, rowsOffScreen } from '../targets/targets.ts';
import type { Placed, WindowTree } from '../shown/window-tree.ts';
import type { PictureMatch } from '../shown/picture-match.ts';

/** One of the two. */
export interface Search {
  selector?: string;
  /** Part of a name, value or tool tip, in any letter case. */
  text?: string;
}

export interface Found {
  matches: Placed[];
  tree: WindowTree;
  /** Where OCR read the text, when no control has it. */
  seen?: PictureMatch[];
}

const WHOLE_TEXT = { start: 0, count: 1_000_000 };

const plain = (part = '') => withoutDirectionMarks(part).toLowerCase();

export function describeSearch({ selector, text }: Search): string {
  return selector === undefined ? `text ${quote(text ?? '')}` : quote(selector);
}

/** Checks a search once, and gives the function that runs it on a tree. */
export function searcher({
  selector,
  text,
}: Search): (tree: WindowTree, reader: WindowReader) => Promise<Placed[]> {
  if ((selector === undefined) === (text === undefined)) {
    throw new DeskhandError('invalid_request', 'Give either selector or text.');
  }
  const placed = (tree: WindowTree, controls: Control[]) =>
    [...new Set(controls)].map((control) => ({ control, holder: tree.holderOf(control) }));
  if (selector !== undefined) {
    const parsed = parseSelector(selector);
    return (tree) => Promise.resolve(placed(tree, queryAll(tree.root, parsed, { leading: 'descendants' })));
  }
  const wanted = plain(text);
  const fits = (part?: string) => plain(part).includes(wanted);
  return async (tree, reader) => {
    const matches = [];
    for (const candidate of placed(tree, tree.nodes())) {
      const { name, sentence, inSentence, value, help, valueCut } = candidate.control;
      if (inSentence) continue;
      const found =
        [sentence ?? name, value, help].some(fits) ||
        (valueCut && fits((await reader.text(candidate, WHOLE_TEXT)).text));
      if (found) matches.push(candidate);
    }
    return matches;
  };
}

/** Searches the whole window: closed menus, other tabs, and rows off the screen. */
export function find(call: Call, { window, ...search }: Search & { window: WindowHandle }): Promise<Found> {
  return runScrolling(call, { verb: 'find', window, arguments: search }, async (scroller) => {
    const { step } = scroller;
    if (step.pixels) throw pixelsOnlyError('searching controls');
    const run = searcher(search);
    step.record.target = describeSearch(search);
    const reader = new WindowReader(step);
    const tree = await reader.tree({ hidden: true, partIfSlow: true });
    const matches = await run(tree, reader);
    if (tree.slow) return { matches, tree };
    const partial = await partialIn(step, tree);
    const selector = search.selector === undefined ? undefined : parseSelector(search.selector);
    const name = selector && wantedName(selector);
    const sought = name ?? search.text;
    if (matches.length || (selector && name === undefined)) {
      const isIn = ({ control }: Placed) =>
        flatten(tree.find(control.id)?.control ?? tree.root)
          .slice(1)
          .some(({ id }) => matches.some((match) => match.control.id === id));
      for (const part of partial.filter((one) => !matches.length || isIn(one))) noteUnsearched(step, part);
      return { matches, tree };
    }
    const rows = selector
      ? await rowsOffScreen(reader, tree, selector)
      : await rowsNamed(reader, tree, sought ?? '');
    if (rows.length) return { matches: rows, tree };
    const fits = (text: string) =>
      name === undefined ? plain(text).includes(plain(sought)) : plainCell(text) === name;
    for (const part of partial) {
      if (!(await scrollToText(scroller, part, fits))) continue;
      const scrolled = await reader.tree({ hidden: true });
      return { matches: await run(scrolled, reader), tree: scrolled };
    }
    return {
      matches: [],
      tree,
      seen: search.text === undefined ? undefined : await seeText(step, tree, search.text),
    };
  });
}

/** Where OCR reads `text`. A window that has controls is still answered for when it cannot be pictured. */
export async function seeText(
  step: Step,
  tree: WindowTree,
  text: string,
): Promise<PictureMatch[] | undefined> {
  try {
    return await new PictureSearch(step, tree).findText(text);
  } catch (error) {
    if (tree.unavailable || !hasCode(error, 'target_minimized', 'capture_failed', 'backend_unavailable'))
      throw error;
    step.session.notices.add(`Only the controls were searched, without OCR: ${error.message}`);
    return undefined;
  }
}
