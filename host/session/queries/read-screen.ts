import { type WindowHandle } from '../../contract/index.ts';
import {
  templateFromDataUrl,
  templateFromFile,
  type Template,
  type TemplateSearch,
} from '../../vision/template.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Observation } from '../shown/observations.ts';
import { geometryOf } from '../../image/picture.ts';
import { runStep } from '../pipeline/pipeline.ts';
import type { Call } from '../pipeline/session.ts';
import { PictureSearch, type ReadOptions, type ScreenText } from '../reading/picture-search.ts';
import type { Step } from '../pipeline/step.ts';
import { observeAfresh } from './snapshot.ts';
import { pictureMatchLabel, type PictureMatch } from '../shown/picture-match.ts';

export interface ScreenReading extends ScreenText {
  observation: Observation;
}

/** OCR of a window with its dialogs and popups: lines and words with screen boxes, and the controls beneath. */
export function readScreen(
  call: Call,
  { window, ...options }: ReadOptions & { window: WindowHandle },
): Promise<ScreenReading> {
  return runStep(call, { verb: 'read_text', window, arguments: options }, async (step) => {
    const text = await new PictureSearch(step, await new WindowReader(step).tree()).read(options);
    const observation = observeAfresh(step, step.family, geometryOf(step.window, step.family));
    return { ...text, observation };
  });
}

export type ScreenSearch = { window: WindowHandle } & ReadOptions &
  (
    | { text: string }
    /** As a string, `template` is what an agent named: a file or a `data:` URL. */
    | (Omit<TemplateSearch, 'template'> & { template: Template | string })
  );

/** Where a text or a template shows in a window's picture, best first. */
export function findOnScreen(call: Call, { window, ...search }: ScreenSearch): Promise<PictureMatch[]> {
  return runStep(call, { verb: 'find', window, arguments: 'text' in search ? search : {} }, async (step) => {
    const pictureSearch = new PictureSearch(step, await new WindowReader(step).tree());
    if ('text' in search) {
      step.record.target = pictureMatchLabel(search);
      return pictureSearch.findText(search.text, search);
    }
    const { template, threshold, scales, region } = search;
    const loaded = {
      threshold,
      scales,
      template: typeof template === 'string' ? await namedTemplate(step, template) : template,
    };
    step.record.target = pictureMatchLabel({ match: { search: loaded } });
    return pictureSearch.findTemplate(loaded, region);
  });
}

/** The template that an agent named. */
async function namedTemplate(step: Step, name: string): Promise<Template> {
  const inline = templateFromDataUrl(name);
  if (inline) return inline;
  return templateFromFile(await step.needFile(name, 'read'));
}
