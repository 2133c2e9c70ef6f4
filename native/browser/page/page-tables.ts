import {
  DeskhandError,
  type Control,
  type DrawnPart,
  type Point,
  type Span,
  type TablePage,
} from '../../port/index.ts';
import { drawnPart, scrollPartTo, withScrollers } from '../scripts/drawn-part.ts';
import { cellAmong, cellsOf, tablePage } from '../scripts/tables.ts';
import { SECRET_FIELDS } from './describe.ts';
import type { Handle, PageView } from './page-view.ts';

/** A page's table, list or editor. Its cells stay in the page, where the next function is run on them. */
export class PageTable {
  readonly #pageView: PageView;
  readonly #cells: Handle;

  private constructor(pageView: PageView, cells: Handle) {
    this.#pageView = pageView;
    this.#cells = cells;
  }

  static async at(pageView: PageView, node: Handle): Promise<PageTable> {
    const { objectId } = await pageView.invoke(node, cellsOf, [{ value: SECRET_FIELDS }], false);
    if (objectId) return new PageTable(pageView, { ...node, objectId });
    throw new DeskhandError('unsupported_action', 'That is no table or list, and does not hold just one.');
  }

  async page(rows: Span): Promise<TablePage> {
    return (await this.#pageView.invoke(this.#cells, tablePage, [{ value: rows }], true)).value;
  }

  async cell(place: NonNullable<Control['cell']>): Promise<Control | undefined> {
    const { frame } = this.#cells;
    const { objectId } = await this.#pageView.invoke(this.#cells, cellAmong, [{ value: place }], false);
    if (!objectId) return undefined;
    const { backendNodeId } = (await frame.send('DOM.describeNode', { objectId })).node;
    return this.#pageView.control({ frame, objectId, backendNodeId });
  }

  async drawn(withRows: boolean): Promise<DrawnPart> {
    return (await this.#pageView.invoke(await this.#scrolled(), drawnPart, [{ value: withRows }], true))
      .value;
  }

  async scrollTo(place: Point): Promise<void> {
    await this.#pageView.invoke(await this.#scrolled(), scrollPartTo, [{ value: place }], false);
  }

  async #scrolled(): Promise<Handle> {
    const { objectId = '' } = await this.#pageView.invoke(this.#cells, withScrollers, [], false);
    return { ...this.#cells, objectId };
  }
}
