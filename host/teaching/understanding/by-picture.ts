// Steps in a window, or a part of one, that tells nothing of its controls.
import { distance } from 'fastest-levenshtein';
import { centre, contains, type Point } from '../../contract/index.ts';
import { grown, moved } from '../../vision/grey.ts';
import { findPhrase, folded, inRows, isUnsure, phraseOf, type Phrase } from '../../vision/phrases.ts';
import { passwordFieldsIn, type Sight } from '../seeing/sight.ts';
import type { TeachingServices } from '../services.ts';
import type { Deed } from './deed.ts';
import { UNKNOWN } from './typed.ts';

const READ_TIMEOUT_MS = 30_000;
/** How far beside its text a button may be clicked. */
const MARGIN = 6;
/** More words than a label has. */
const MAX_LABEL_WORDS = 4;

export class Pictures {
  readonly #services: TeachingServices;

  constructor(services: TeachingServices) {
    this.#services = services;
  }

  /** The label at a point, and which of its like it is, from 0. */
  async textAt(sight: Sight, point: Point): Promise<{ text: string; nth?: number } | undefined> {
    const lines = await this.#linesOf(sight);
    const isThere = ({ box }: Pick<Phrase, 'box'>) => contains(grown(box, MARGIN), point);
    const line = lines.find(isThere);
    const word = line?.words.find(isThere);
    const label = line && line.words.length <= MAX_LABEL_WORDS ? line : word && phraseOf([word]);
    if (!label || isUnsure(label) || !/[\p{L}\p{N}]/u.test(label.text)) return undefined;
    const matches = findPhrase(lines, label.text, { wholeWords: true });
    const nth = matches.findIndex(isThere);
    return nth < 0 ? undefined : { text: label.text, nth: matches.length > 1 ? nth : undefined };
  }

  /** A click by the text that is under it, or else by its place. */
  async aimed(deed: Deed): Promise<Deed> {
    const { act, before, point } = deed;
    if (act.type !== 'click' || !deed.fragile || !point) return deed;
    const found = await this.textAt(before, point);
    return { ...deed, act: { ...act, seen: found?.text, target: found ?? { screen: point } } };
  }

  /** Whether each of these texts can be read in one of the pictures, as a password cannot. */
  async show(texts: readonly string[], sights: readonly (Sight | undefined)[]): Promise<boolean> {
    if (texts.some((text) => text.includes(UNKNOWN))) return false;
    for (const sight of new Set(sights)) {
      const rows = inRows(sight ? await this.#linesOf(sight) : []);
      const read = rows.map((row) => folded(row.map(({ text }) => text).join(' ')));
      if (texts.every((text) => read.some((row) => nearlyHas(row, folded(text))))) return true;
    }
    return false;
  }

  async #linesOf(sight: Sight): Promise<Phrase[]> {
    const { frame } = sight;
    if (!frame) return [];
    const { vision, desktops } = this.#services;
    const reading = vision.read(frame, AbortSignal.timeout(READ_TIMEOUT_MS), desktops.main.native.ocr);
    // Without OCR, a click still has its place.
    const { page } = await reading.catch(() => ({ page: [] }));
    const secrets = passwordFieldsIn(sight).flatMap(({ bounds }) => bounds ?? []);
    const lines = page
      .map((words) =>
        words.map((word) => ({ ...word, box: moved(word.box, frame.source.x, frame.source.y) })),
      )
      .map((words) => words.filter(({ box }) => !secrets.some((secret) => contains(secret, centre(box)))))
      .filter((words) => words.length)
      .map(phraseOf);
    return inRows(lines).flat();
  }
}

/** One character in six may be misread, as the caret's neighbour often is. */
function nearlyHas(row: string, text: string): boolean {
  const slack = Math.floor(text.length / 6);
  for (let start = 0; start <= Math.max(0, row.length - text.length + slack); start++)
    if (distance(row.slice(start, start + text.length), text) <= slack) return true;
  return false;
}
