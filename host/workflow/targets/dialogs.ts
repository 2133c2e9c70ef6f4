import { ownerChain } from '../../authority/grant.ts';
import {
  DeskhandError,
  flatten,
  isOnScreen,
  isPageControl,
  type ControlId,
  type ControlNode,
  type WindowHandle,
  type WindowInfo,
} from '../../contract/index.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { Placed } from '../../session/shown/window-tree.ts';
import { quote } from '../../base/text.ts';
import { Watch } from './watch.ts';

/** An application closes one dialog, tries the job, and only then shows that it failed. */
const LATE_DIALOG_MS = 500;
/** A dialog that is on its way out is given this long. */
const CLOSING_MS = 1000;
const MAX_QUOTED_TEXTS = 6;

const dialogsIn = (root: ControlNode) => flatten(root).filter(({ role }) => role === 'dialog');
const takesEntry = ({ role, readOnly }: ControlNode) =>
  (role === 'edit' && !readOnly) || role === 'combo box';
const isDrawnInside = (dialog: ControlNode) => dialog.window === undefined && !dialog.offscreen;

/** Tells the dialogs that one pass opened and never looked at: they are how applications say that it went wrong. */
export class OpenedDialogs {
  /** The windows that were open when the pass began. */
  readonly before: ReadonlySet<WindowHandle>;
  readonly pidsBefore: ReadonlySet<number>;
  /** The processes that it started or acted on. */
  readonly pids = new Set<number>();
  readonly #windows = new Set<WindowHandle>();
  /** By window, the ids and names of the dialogs that were drawn inside it before the first action. */
  readonly #drawnBefore = new Map<WindowHandle, Set<string>>();
  readonly #textsBefore = new Set<string>();
  readonly #matched = new Set<ControlId | WindowHandle>();
  #lastInputAt?: number;

  constructor(before: readonly WindowInfo[]) {
    this.before = new Set(before.map(({ handle }) => handle));
    this.pidsBefore = new Set(before.map(({ process }) => process.pid));
  }

  actedOn(window: WindowHandle): boolean {
    return this.#windows.has(window);
  }

  async beforeActingOn(call: Call, window: WindowHandle): Promise<void> {
    const pid = call.session.identities.get(window)?.pid;
    if (pid) this.pids.add(pid);
    this.#windows.add(window);
    if (this.#drawnBefore.has(window)) return;
    const root = await Watch.run(
      call,
      'find',
      'open dialogs',
      async (watch) => (await watch.view(window))?.tree.root,
    );
    for (const text of root ? textsIn(root) : []) this.#textsBefore.add(text);
    const drawn = root ? dialogsIn(root).filter(isDrawnInside) : [];
    this.#drawnBefore.set(window, new Set(drawn.flatMap(({ id, name }) => (name ? [id, name] : [id]))));
  }

  /** The dialogs that have been drawn inside a window since the first action there. */
  drawnSince(window: WindowHandle, root: ControlNode): ControlNode[] {
    const before = this.#drawnBefore.get(window);
    const showsPage = flatten(root).some(({ id }) => isPageControl(id));
    return dialogsIn(root).filter(
      (node) =>
        node !== root &&
        isDrawnInside(node) &&
        // A browser's own bubbles, such as its list of downloads, say nothing of how the page fared.
        (!showsPage || isPageControl(node.id)) &&
        before &&
        !before.has(node.id) &&
        !before.has(node.name),
    );
  }

  /** The few texts that have appeared since the first action, as a message beside a form does. `again` may be old. */
  async shownNow(call: Call, again: readonly string[]): Promise<string[]> {
    if (this.#lastInputAt === undefined) return [];
    const texts = new Set<string>();
    await Watch.run(call, 'find', 'what the application says', async (watch) => {
      for (const window of this.#windows) {
        const root = (await watch.view(window))?.tree.root;
        for (const text of root ? textsIn(root) : []) texts.add(text);
      }
    });
    const added = [...texts].filter((text) => again.includes(text) || !this.#textsBefore.has(text));
    // More than a few are another screen. A text without a word is a clock or a count.
    return added.length > MAX_QUOTED_TEXTS ? [] : added.filter((text) => /\p{L}{3}|\p{Lo}/u.test(text));
  }

  /** The window shows another page now, whose own dialogs the pass did not open. */
  pageChanged(window: WindowHandle): void {
    this.#drawnBefore.delete(window);
  }

  inputSent(): void {
    this.#lastInputAt = performance.now();
  }

  /** A selector or condition has matched this control, and so every dialog that it is in. */
  matched({ id }: Placed['control'], root: ControlNode): void {
    for (const dialog of dialogsIn(root)) {
      if (this.#matched.has(dialog.id) || !flatten(dialog).some((node) => node.id === id)) continue;
      this.#matched.add(dialog.id);
      // What a form opens with are its labels. The texts of a mere message are what the application says.
      if (flatten(dialog).some(takesEntry)) for (const text of textsIn(dialog)) this.#textsBefore.add(text);
    }
  }

  matchedWindow(window: WindowHandle): void {
    this.#matched.add(window);
  }

  /** The failure of a pass that is about to end beside such a dialog. */
  async left(call: Call): Promise<DeskhandError | undefined> {
    if (this.#lastInputAt === undefined || !(this.pids.size || this.#windows.size)) return undefined;
    const instant = call.session.desktop.native.capabilities.reactsAtOnce;
    const lateMs = instant ? 0 : Math.max(0, this.#lastInputAt + LATE_DIALOG_MS - performance.now());
    const [dialog] = await Watch.run(call, 'find', 'dialogs left open', async (watch) => {
      const find = () => this.#unmatched(watch);
      const found = await watch.until(lateMs, find, ({ length }) => length);
      return found.length && !instant ? watch.until(CLOSING_MS, find, ({ length }) => !length) : found;
    });
    if (dialog === undefined) return undefined;
    return new DeskhandError(
      'completion_unknown',
      `The run ended beside a dialog that it opened: ${dialog}`,
      {
        hint: 'If that dialog is a normal end, match it in the last step’s "expect".',
      },
    );
  }

  /** The words of such a dialog that is open now: after a failure, they are the likeliest cause. */
  async openNow(call: Call): Promise<string | undefined> {
    if (this.#lastInputAt === undefined) return undefined;
    return (await Watch.run(call, 'find', 'dialogs left open', (watch) => this.#unmatched(watch)))[0];
  }

  async #unmatched(watch: Watch): Promise<string[]> {
    const nodes = new Map<WindowHandle, ControlNode>();
    const found: string[] = [];
    // Trees come first: a busy application answers only once it has put its dialog up.
    for (const window of this.#windows) {
      const root = (await watch.view(window))?.tree.root;
      if (!root) continue;
      for (const node of flatten(root)) if (node.window !== undefined) nodes.set(node.window, node);
      for (const node of this.drawnSince(window, root))
        if (!this.#matched.has(node.id)) found.push(wordsOf(node.name, node));
    }
    const { all, usable } = await watch.windows();
    for (const window of usable) {
      const { handle, kind, modal, title } = window;
      const isDialog = kind === 'dialog' || modal || nodes.get(handle)?.role === 'dialog';
      if (!isDialog || !isOnScreen(window) || this.before.has(handle) || this.#matched.has(handle)) continue;
      if (!ownerChain(window, all).some(({ process }) => this.pids.has(process.pid))) continue;
      const readable = watch.call.session.access.wouldAllow({ window, all }, 'see');
      const node = nodes.get(handle) ?? (readable ? (await watch.view(handle))?.tree.root : undefined);
      if (!node || !this.#matched.has(node.id)) found.push(wordsOf(readable ? title : '', node));
    }
    return found;
  }
}

function textsIn(root: ControlNode): string[] {
  return flatten(root)
    .filter(({ role, readOnly, password }) => role === 'text' || (role === 'edit' && readOnly && !password))
    .map(({ name, value }) => value || name);
}

export function wordsOf(title: string, dialog?: ControlNode): string {
  const texts = dialog ? textsIn(dialog) : [];
  const words = [...new Set([title, ...texts])].filter((text) => text.trim()).slice(0, MAX_QUOTED_TEXTS);
  return words.map((text) => quote(text, 300)).join(', ') || 'it shows no text.';
}
