// The anchors of a promoted workflow: one for each window and each tab that was worked.
import { isDeepStrictEqual } from 'node:util';
import { pageAddress } from '../../../../native/port/index.ts';
import { flatten, isPageControl, type ControlNode } from '../../../contract/index.ts';
import { quoteValue } from '../../../selector/index.ts';
import type { Anchor } from '../../language/declarations.ts';
import { literal } from '../../language/template.ts';
import { above, treeOf, type Move } from '../reading/move.ts';
import { freshName } from './labels.ts';
import type { SteadyNames } from './steady-names.ts';

export interface Place {
  scope: string;
  /** The part of a window's tree that the scope stands for. */
  nodeIn(root: ControlNode | undefined): ControlNode | undefined;
}

export const pageIn = (root: ControlNode | undefined): ControlNode | undefined =>
  root && flatten(root).find(({ id, role }) => role === 'document' && isPageControl(id));

const tabOf = (page: ControlNode | undefined) => page?.id.split(':')[1];
const titleParts = (title: string) => title.split(/\s+[-–—|:]\s+/);

export class Places {
  readonly anchors: Record<string, Anchor> = {};
  /** The applications that must be open. */
  readonly needed = new Set<string>();
  readonly #moves: Move[];
  readonly #names: SteadyNames;
  readonly #browsers: Set<number | undefined>;
  readonly #windows = new Map<number | undefined, Place>();
  /** By the id of each tab that has been seen, and the one that shows in each window. */
  readonly #tabs = new Map<string, Place>();
  readonly #showing = new Map<number | undefined, Place>();
  readonly #firstWindows = new Map<string, Move>();

  constructor(moves: Move[], names: SteadyNames) {
    this.#moves = moves;
    this.#names = names;
    const driven = moves.filter(
      ({ verb, before, after }) => verb.startsWith('browser ') || pageIn(before ?? after),
    );
    this.#browsers = new Set(driven.map(({ window }) => window));
  }

  /** Whether its window is a browser that was driven by its protocol. */
  isInBrowser({ window }: Move): boolean {
    return this.#browsers.has(window);
  }

  of(move: Move): Place {
    const root = treeOf(move);
    const page = this.isInBrowser(move) ? pageIn(root) : undefined;
    const isInPage = !move.control
      ? !['menu', 'window'].includes(move.verb)
      : [move.control, ...above(root, move.control)].some((node) => node === page);
    return page && isInPage ? this.tabOf(move) : this.windowOf(move);
  }

  windowOf(move: Move): Place {
    const known = this.#windows.get(move.window);
    if (known) return known;
    const app = move.step.app ?? '';
    const first = this.#firstWindows.get(app);
    const process = literal(app);
    const anchor: Anchor = this.isInBrowser(move)
      ? { type: 'Browser', process }
      : { type: first ? 'Session' : 'Root', process, selector: first ? this.#byTitle(move, first) : '*' };
    // A window that is opened again is the same to a Session anchor.
    const again = Object.keys(this.anchors).find(
      (name) => anchor.type === 'Session' && isDeepStrictEqual(this.anchors[name], anchor),
    );
    const place = { scope: again ?? this.#declare(app, anchor), nodeIn: (root?: ControlNode) => root };
    this.#windows.set(move.window, place);
    const earlier = first && this.anchors[this.windowOf(first).scope];
    // "*" would now fit both, unless this run has started the first or closed it.
    if (
      first &&
      earlier?.selector &&
      this.needed.has(app) &&
      !this.#moves.some(({ window, closed }) => closed && window === first.window)
    )
      earlier.selector = this.#byTitle(first, move);
    if (!first) this.#firstWindows.set(app, move);
    if (!first && move.verb !== 'launch' && anchor.type === 'Root') this.needed.add(app);
    return place;
  }

  /** The tab that shows at this move. `address` is where it is about to go. */
  tabOf(move: Move, address?: string): Place {
    const page = pageIn(treeOf(move));
    const id = tabOf(page) ?? move.asked.tab;
    const showing = this.#showing.get(move.window);
    const isUnseen = showing && ![...this.#tabs.values()].includes(showing);
    const place =
      (id === undefined ? showing : (this.#tabs.get(id) ?? (isUnseen ? showing : undefined))) ??
      this.newTab(move, address ?? this.#nextAddress(move));
    if (id !== undefined) this.#tabs.set(id, place);
    this.#showing.set(move.window, place);
    return place;
  }

  /** With no address, one that the run opens and closes again. */
  newTab(move: Move, address?: string): Place {
    const { origin = '', pathname = '' } = address && URL.canParse(address) ? new URL(address) : {};
    const isFirst = !this.#showing.has(move.window);
    // A second tab of a site is told from the first by its path.
    const start = /^https?:/.test(origin)
      ? `${origin}${isFirst ? '/' : pathname.replace(/\d.*/, '')}`
      : address;
    const anchor: Anchor = {
      type: 'Tab',
      parent: this.windowOf(move).scope,
      selector: start && `[url^=${quoteValue(literal(start))}]${isFirst ? '' : ':last'}`,
      or_new: (start && isFirst) || undefined,
    };
    const place = { scope: this.#declare('page', anchor), nodeIn: pageIn };
    this.#showing.set(move.window, place);
    return place;
  }

  #nextAddress(move: Move): string | undefined {
    const later = this.#moves
      .slice(Math.max(0, this.#moves.indexOf(move)))
      .filter(({ window }) => window === move.window);
    return later.map((other) => pageAddress(pageIn(treeOf(other)) ?? {})).find(Boolean);
  }

  #declare(base: string, anchor: Anchor): string {
    const name = freshName(base, 'app', Object.keys(this.anchors));
    this.anchors[name] = anchor;
    return name;
  }

  /** A part of the title that this window had throughout, and the other never had. */
  #byTitle(own: Move, other: Move): string {
    const titlesOf = ({ window }: Move) =>
      this.#moves
        .filter((move) => move.window === window)
        .flatMap(({ before, after, step, dialog }) =>
          (before ?? after)
            ? [before?.name ?? [], after?.name ?? []].flat()
            : dialog
              ? []
              : (step.window?.title ?? []),
        );
    const [titles, others] = [titlesOf(own), titlesOf(other)];
    const part = titleParts(titles[0] ?? '')
      .flatMap((piece) => this.#names.parts(piece))
      .find(
        (piece) =>
          /\p{L}{2}/u.test(piece) &&
          titles.every((title) => title.includes(piece)) &&
          !others.some((title) => title.includes(piece)),
      );
    return part === undefined ? '*' : `[name~=${quoteValue(literal(part))}]`;
  }
}
