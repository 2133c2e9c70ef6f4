import {
  familyOf,
  type Control,
  type ControlAction,
  type ControlId,
  type Point,
  type Span,
} from '../../port/index.ts';
import { pointByValue } from '../api/memory.ts';
import { cannot, stale, Walk, type Accessibility } from '../controls/accessibility.ts';
import { locate } from '../system/window-list.ts';
import { prepareAction } from './actions.ts';
import type { Element } from './client.ts';
import { cellIn, findNamed, readTable, readText } from './contents.ts';
import { describe, idOf } from './control.ts';
import { TreeReader } from './tree.ts';
import { patternOf, unlessFaulty, type Visit } from './visit.ts';

const MOST_SEARCHED = 5000;

/** UI Automation, for one call on one window. */
export class Uia implements Accessibility {
  readonly #visit: Visit;
  readonly #window: number;

  constructor(visit: Visit, window: number) {
    this.#visit = visit;
    this.#window = window;
  }

  async windowTree(window: number, walk: Walk) {
    return new TreeReader(this.#visit, walk).root(await this.#ofHandle(window));
  }

  async subtree(id: ControlId, walk: Walk) {
    return new TreeReader(this.#visit, walk).root(await this.#live(id));
  }

  async read(id: ControlId) {
    return this.#visit.control(await this.#live(id));
  }

  async focused(focus: number, inFront: boolean) {
    // The system's focus may be in any application, so it is asked for only while this one is in front.
    const { automation, client } = this.#visit;
    const found =
      inFront &&
      (await this.#found(automation.ask('GetFocusedElementBuildCache', client.request('element'))));
    return found || (focus ? this.#visit.control(await this.#ofHandle(focus)) : undefined);
  }

  hitTest(point: Point) {
    const request = this.#visit.client.request('element', 'control');
    return this.#found(
      this.#visit.automation.ask('ElementFromPointBuildCache', pointByValue(point), request),
    );
  }

  async text(id: ControlId, span: Span) {
    const element = await this.#live(id);
    return readText(element, await this.#visit.control(element), span);
  }

  async table(id: ControlId, rows: Span) {
    const element = await this.#live(id);
    return readTable(this.#visit, element, await this.#visit.control(element), rows);
  }

  async findItem(id: ControlId, name: string) {
    const item = await findNamed(this.#visit, await this.#live(id), name);
    return item && this.#visit.control(item);
  }

  async cellAt(id: ControlId, place: NonNullable<Control['cell']>) {
    const element = await this.#live(id);
    return this.#found(cellIn(this.#visit, element, await this.#visit.control(element), place));
  }

  async prepare(id: ControlId, action: ControlAction) {
    return prepareAction(this.#visit, await this.#live(id), action);
  }

  async setValue(id: ControlId, text: string) {
    const element = await this.#live(id);
    const pattern = await patternOf(element, 'Value');
    if (!pattern) throw cannot(describe(element), 'take text');
    await pattern.ask('SetValue', text);
  }

  async #found(search: Promise<Element | undefined>): Promise<Control | undefined> {
    const element = await unlessFaulty(search);
    return element && this.#visit.control(element);
  }

  async #ofHandle(window: number): Promise<Element> {
    return this.#visit.refresh(await this.#visit.automation.ask('ElementFromHandle', window));
  }

  async #live(id: ControlId): Promise<Element> {
    const known = this.#visit.client.recall(id, this.#visit.scope) ?? (await this.#search(id));
    const element = known && (await unlessFaulty(this.#visit.refresh(known)));
    if (!element || idOf(element) !== id) throw stale();
    return element;
  }

  /** An id outlives the process that read it. UI Automation's own search would go through every row of every list. */
  async #search(id: ControlId): Promise<Element | undefined> {
    const { window, all } = locate(this.#window);
    const family = familyOf(window, all).map(({ handle }) => handle);
    for (const hidden of [false, true]) {
      for (const member of family) {
        await unlessFaulty(
          this.windowTree(member, new Walk({ view: 'raw', hidden, maxNodes: MOST_SEARCHED }, family)),
        );
        const element = this.#visit.client.recall(id, this.#visit.scope);
        if (element) return element;
      }
    }
    return undefined;
  }
}
