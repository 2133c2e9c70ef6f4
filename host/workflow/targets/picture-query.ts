import { readOutside } from '../../session/actions/outside.ts';
import type { PictureQuery } from '../../session/reading/picture-search.ts';
import { quote } from '../../base/text.ts';
import { templateFromDataUrl, templateFromFile } from '../../vision/template.ts';
import { fill, type Lookup } from '../language/template.ts';
import type { StepContext } from './step-context.ts';
import { errandOf, resolvePath } from './files.ts';

export type PictureFields = { text: string } | { template: string; threshold?: number };

/** What a step looks for in a window's picture. */
export async function pictureQueryOf(
  context: StepContext,
  node: PictureFields,
  lookup: Lookup,
): Promise<PictureQuery> {
  if ('text' in node) return { text: fill(node.text, lookup) };
  const named = fill(node.template, lookup);
  const file = resolvePath(context.around, named);
  const template =
    templateFromDataUrl(context.around.templates?.get(named) ?? named) ??
    (await readOutside(context.call, errandOf(context, 'read_template', quote(file), [file], 'read'), () =>
      Promise.resolve(templateFromFile(file)),
    ));
  return { template, threshold: node.threshold };
}
