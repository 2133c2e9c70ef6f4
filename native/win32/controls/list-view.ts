// Windows' own list view, read by its messages where accessibility tells nothing of its columns.
import {
  DeskhandError,
  intersection,
  type Control,
  type ControlId,
  type Rect,
  type Span,
  type TablePage,
} from '../../port/index.ts';
import { C } from '../api/constants.ts';
import { lastError } from '../api/errors.ts';
import { kernel32, user32 } from '../api/ffi.ts';
import { cell, rectOf, struct, textIn } from '../api/memory.ts';
import { askWindow } from '../system/messages.ts';
import { classOf, clientRect, pidOf, styleOf } from '../system/window-facts.ts';
import { plainLines } from '../text.ts';
import { stale } from './accessibility.ts';

const LIST_VIEW = /^(SysListView32|WindowsForms\d+\.SysListView32\..*|TListView|ListView20WndClass)$/i;
const ANSWERS_MS = 5000;
const TEXT_OFFSET = 256;
const MAX_TEXT_UNITS = 32_768;
const USUAL_TEXT_UNITS = 256;
const MAX_COLUMNS = 1000;

export const isListViewCell = (id: ControlId): boolean => id.startsWith('listview:');

/** A list view that shows columns. Its messages take addresses in its own process, so a page is borrowed there. */
export class ListView {
  readonly #window: number;
  readonly #signal: AbortSignal;
  #borrowed?: { process: number; address: number; is32Bit: boolean };
  /** It may still write there. */
  #isUnanswered = false;

  private constructor(window: number, signal: AbortSignal) {
    this.#window = window;
    this.#signal = signal;
  }

  static isAt(window: number): boolean {
    return !!window && LIST_VIEW.test(classOf(window)) && (styleOf(window) & C.LVS_TYPEMASK) === C.LVS_REPORT;
  }

  static async use<T>(window: number, signal: AbortSignal, work: (list: ListView) => Promise<T>): Promise<T> {
    if (!ListView.isAt(window)) throw stale();
    const list = new ListView(window, signal);
    try {
      return await work(list);
    } finally {
      list.#giveBack();
    }
  }

  /** For a cell's id. */
  static useCell<T>(
    id: ControlId,
    signal: AbortSignal,
    work: (list: ListView, place: NonNullable<Control['cell']>) => Promise<T>,
  ): Promise<T> {
    const [window = 0, row = 0, column = 0] = id.split(':').slice(1).map(Number);
    return ListView.use(window, signal, (list) => work(list, { row, column }));
  }

  async size(): Promise<{ rows: number; columns: number }> {
    const header = await this.#ask(C.LVM_GETHEADER);
    const columns = header ? await this.#ask(C.HDM_GETITEMCOUNT, 0, 0, header) : 0;
    return { rows: await this.#ask(C.LVM_GETITEMCOUNT), columns: Math.min(columns, MAX_COLUMNS) };
  }

  async page({ start, count }: Span): Promise<TablePage> {
    const { rows: totalRows, columns: all } = await this.size();
    const columns = await this.#shownColumns(all);
    const headers = [];
    for (const column of columns) headers.push(await this.#header(column));
    const rows: string[][] = [];
    for (let row = start; row < Math.min(start + count, totalRows); row++) {
      const cells = [];
      for (const column of columns) cells.push(await this.#text(row, column));
      rows.push(cells);
    }
    return { headers, rows, totalRows, columns };
  }

  async find(name: string): Promise<Control | undefined> {
    const { rows, columns = [] } = await this.page({ start: 0, count: Infinity });
    const row = rows.findIndex((cells) => cells.includes(name));
    return row < 0 ? undefined : this.cell({ row, column: columns[rows[row]?.indexOf(name) ?? 0] ?? 0 });
  }

  async cell(place: NonNullable<Control['cell']>): Promise<Control | undefined> {
    const { row, column } = place;
    const size = await this.size();
    if (row >= size.rows || column >= size.columns) return undefined;
    // Without a style for it, only a row's first cell takes a click.
    const selectsRows = (await this.#ask(C.LVM_GETEXTENDEDLISTVIEWSTYLE)) & C.LVS_EX_FULLROWSELECT;
    const bounds = await this.#boundsOf(row, selectsRows ? column : 0);
    const [top, inView] = [await this.#ask(C.LVM_GETTOPINDEX), await this.#ask(C.LVM_GETCOUNTPERPAGE)];

    const shown =
      row >= top && row < top + inView ? intersection(bounds, clientRect(this.#window)) : undefined;
    return {
      id: `listview:${this.#window}:${row}:${column}`,
      role: 'data item',
      nativeRole: 'list view item',
      name: await this.#text(row, column),
      bounds,
      shown,
      enabled: user32.IsWindowEnabled(this.#window) !== 0,
      focused: false,
      offscreen: !shown,
      selected: (await this.#ask(C.LVM_GETITEMSTATE, row, C.LVIS_SELECTED)) !== 0,
      can: [],
      cell: place,
    };
  }

  async show(row: number): Promise<void> {
    await this.#ask(C.LVM_ENSUREVISIBLE, row, 0);
  }

  /** A column is hidden by having no width. */
  async #shownColumns(count: number): Promise<number[]> {
    if (!count) return [];
    await this.#ask(C.LVM_GETCOLUMNORDERARRAY, count, this.#memory.address);
    const order = this.#read(0, 4 * count);
    const shown = [];
    for (let at = 0; at < count; at++) {
      const column = order.readInt32LE(4 * at);
      if (await this.#ask(C.LVM_GETCOLUMNWIDTH, column)) shown.push(column);
    }
    return shown;
  }

  async #header(column: number): Promise<string> {
    const { address, is32Bit } = this.#memory;
    const fields = { mask: C.LVCF_TEXT, pszText: address + TEXT_OFFSET, cchTextMax: USUAL_TEXT_UNITS };
    this.#write(
      is32Bit ? narrow([fields.mask, 0, 0, fields.pszText, fields.cchTextMax]) : struct('LVCOLUMNW', fields),
    );
    await this.#ask(C.LVM_GETCOLUMNW, column, address);
    return textIn(this.#read(TEXT_OFFSET, 2 * USUAL_TEXT_UNITS));
  }

  async #text(row: number, column: number): Promise<string> {
    const { address, is32Bit } = this.#memory;
    const fields = { iSubItem: column, pszText: address + TEXT_OFFSET, cchTextMax: MAX_TEXT_UNITS };
    this.#write(
      is32Bit ? narrow([0, 0, column, 0, 0, fields.pszText, fields.cchTextMax]) : struct('LVITEMW', fields),
    );
    const length = Math.min(MAX_TEXT_UNITS, await this.#ask(C.LVM_GETITEMTEXTW, row, address));
    return length > 0 ? plainLines(textIn(this.#read(TEXT_OFFSET, 2 * length))) : '';
  }

  async #boundsOf(row: number, column: number): Promise<Rect> {
    this.#write(struct('RECT', { top: column, left: C.LVIR_LABEL }));
    await this.#ask(C.LVM_GETSUBITEMRECT, row, this.#memory.address);
    return this.#onScreen(this.#read(0, 16));
  }

  #onScreen(rect: Buffer): Rect {
    user32.MapWindowPoints(this.#window, 0, rect, 2);
    return rectOf(rect);
  }

  async #ask(message: number, wParam = 0, lParam = 0, window = this.#window): Promise<number> {
    this.#signal.throwIfAborted();
    const answer = await askWindow(window, [message, wParam, lParam], ANSWERS_MS);
    if (answer !== undefined) return answer;
    this.#isUnanswered = true;
    throw user32.IsWindow(window) ? new DeskhandError('timeout', 'The list did not answer.') : stale();
  }

  get #memory() {
    if (this.#borrowed) return this.#borrowed;
    const rights =
      C.PROCESS_VM_OPERATION | C.PROCESS_VM_READ | C.PROCESS_VM_WRITE | C.PROCESS_QUERY_LIMITED_INFORMATION;
    const process = kernel32.OpenProcess(rights, 0, pidOf(this.#window));
    if (!process) throw lastError('OpenProcess');
    const is32Bit = cell('int');
    kernel32.IsWow64Process(process, is32Bit);
    const address = kernel32.VirtualAllocEx(
      process,
      0,
      TEXT_OFFSET + 2 * MAX_TEXT_UNITS,
      C.MEM_COMMIT,
      C.PAGE_READWRITE,
    );
    if (address) return (this.#borrowed = { process, address, is32Bit: is32Bit.value !== 0 });
    const error = lastError('VirtualAllocEx');
    kernel32.CloseHandle(process);
    throw error;
  }

  #write(bytes: Buffer): void {
    const { process, address } = this.#memory;
    if (!kernel32.WriteProcessMemory(process, address, bytes, bytes.length, null))
      throw lastError('WriteProcessMemory');
  }

  #read(offset: number, length: number): Buffer {
    const { process, address } = this.#memory;
    const bytes = Buffer.alloc(length);
    if (!kernel32.ReadProcessMemory(process, address + offset, bytes, length, null))
      throw lastError('ReadProcessMemory');
    return bytes;
  }

  #giveBack(): void {
    if (!this.#borrowed) return;
    const { process, address } = this.#borrowed;
    if (!this.#isUnanswered) kernel32.VirtualFreeEx(process, address, 0, C.MEM_RELEASE);
    kernel32.CloseHandle(process);
  }
}

/** A struct of a 32-bit process, in which each of these fields has four bytes. */
const narrow = (fields: number[]) => Buffer.from(Uint32Array.from(fields).buffer);
