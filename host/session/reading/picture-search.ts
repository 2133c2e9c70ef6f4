import {
  centre,
  contains,
  DeskhandError,
  isOnScreen,
  sameProcess,
  type Control,
  type Frame,
  type Rect,
  type TextWord,
} from '../../contract/index.ts';
import { grown, moved } from '../../vision/grey.ts';
import { findPhrase, inRows, phraseOf } from '../../vision/phrases.ts';
import type { TemplateSearch } from '../../vision/template.ts';
import { WindowReader } from './window-reader.ts';
import type { KnownPictureMatch } from '../shown/refs.ts';
import type { Step } from '../pipeline/step.ts';
import type { WindowTree } from '../shown/window-tree.ts';
import { pictureMatchLabel, type PictureMatch, type TextMatch } from '../shown/picture-match.ts';

export type PictureQuery = { text: string } | TemplateSearch;

export interface ScreenText {
  engine: string;
  /** In reading order. */
  lines: TextMatch[];
  frame: Frame;
}

export interface ReadOptions {
  /** Only the words in this part of the screen. */
  region?: Rect;
  /** Tesseract's codes, in place of the operator's setting. */
  languages?: readonly string[];
  /** In place of the step's own. */
  signal?: AbortSignal;
}

/** How far a match may shift within its window and still be the same one. */
const DRIFT = 4;

/** What a step can make out in its window's picture. `tree` is the window as it is now. */
export class PictureSearch {
  readonly #step: Step;
  readonly #tree: WindowTree;

  constructor(step: Step, tree: WindowTree) {
    this.#step = step;
    this.#tree = tree;
  }

  async read({ region, languages, signal }: ReadOptions = {}, taken?: Frame): Promise<ScreenText> {
    const { session, desktop, progress } = this.#step;
    const frame = taken ?? (await new WindowReader(this.#step).frame());
    const { vision } = session.context;
    const { engine, page } = await vision.read(
      frame,
      signal ?? progress.signal,
      desktop.native.ocr,
      languages,
    );
    this.#step.check();
    // Even a row of dots tells how long a password is.
    const secrets = this.#tree
      .nodes()
      .flatMap((node) => (node.password && !node.offscreen && node.bounds) || []);
    const isShown = ({ box }: TextWord) =>
      (!region || contains(region, centre(box))) && !secrets.some((secret) => contains(secret, centre(box)));
    const phrases = page
      .map((words) => words.map((word) => ({ ...word, box: onScreen(word.box, frame) })).filter(isShown))
      .filter((words) => words.length)
      .map(phraseOf);
    return { engine, frame, lines: inRows(phrases).flatMap((row) => row.map((line) => this.place(line))) };
  }

  async findText(text: string, options: ReadOptions & { wholeWords?: boolean } = {}): Promise<TextMatch[]> {
    return findPhrase((await this.read(options)).lines, text, options).map((phrase) => this.place(phrase));
  }

  /** A text counts only as whole words here, since what is found may be clicked. */
  find(sought: PictureQuery): Promise<PictureMatch[]> {
    return 'text' in sought ? this.findText(sought.text, { wholeWords: true }) : this.findTemplate(sought);
  }

  /** Best first. */
  async findTemplate(search: TemplateSearch, region?: Rect): Promise<PictureMatch[]> {
    const { session, progress } = this.#step;
    const frame = await new WindowReader(this.#step).frame();
    const matches = await session.context.vision.match(frame, search, progress.signal);
    this.#step.check();
    return matches
      .map(({ box, score, scale }) =>
        this.place({ box: onScreen(box, frame), match: { search, score, scale } }),
      )
      .filter(({ box }) => !region || contains(region, centre(box)));
  }

  /** Looks again for what a ref stands for, at its place in its window. */
  async recall(known: KnownPictureMatch, ref: string): Promise<PictureMatch> {
    const { text, match } = known;
    const holder = this.#step.family.find(
      ({ handle, process }) => handle === known.holder && sameProcess(process, known.process),
    );
    if (holder) {
      const place = grown(moved(known.place, holder.bounds.x, holder.bounds.y), DRIFT);
      const [again] = match
        ? await this.findTemplate({ ...match.search, scales: [match.scale] }, place)
        : await this.findText(text ?? '', { region: place, wholeWords: true });
      if (again?.holder.handle === holder.handle) return again;
    }
    throw new DeskhandError('stale_observation', `${ref}, ${pictureMatchLabel(known)}, is no longer there.`, {
      hint: 'Look again.',
    });
  }

  /** Adds the window that something is in, and the control beneath it. */
  place<Found extends { box: Rect }>(found: Found): Found & PictureMatch {
    const { family, window } = this.#step;
    const point = centre(found.box);
    const holder = family.find((member) => isOnScreen(member) && contains(member.bounds, point)) ?? window;
    const area = ({ bounds }: Control) => (bounds ? bounds.width * bounds.height : Infinity);
    const [control] = this.#tree
      .nodes()
      .filter((node) => node.window === undefined && node !== this.#tree.root && !node.offscreen)
      .filter((node) => node.bounds && contains(node.bounds, point))
      .filter((node) => this.#tree.holderOf(node).handle === holder.handle)
      // Of two with one box, the one that can be worked is meant, and not its label.
      .sort((a, b) => area(a) - area(b) || b.can.length - a.can.length);
    return { ...found, holder, control };
  }
}

function onScreen(box: Rect, { source }: Frame): Rect {
  return moved(box, source.x, source.y);
}
