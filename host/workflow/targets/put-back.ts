// After a failed row: cancels the dialogs that it opened and closes the windows that it made. It kills nothing.
import { ownerChain } from '../../authority/grant.ts';
import {
  flatten,
  isOnScreen,
  plainLabel,
  type Control,
  type ControlNode,
  type WindowInfo,
} from '../../contract/index.ts';
import { click } from '../../session/actions/click.ts';
import { press } from '../../session/actions/press.ts';
import { operateWindow } from '../../session/actions/window.ts';
import type { Call } from '../../session/pipeline/session.ts';
import type { WindowTree } from '../../session/shown/window-tree.ts';
import { wordsOf, type OpenedDialogs } from './dialogs.ts';
import { Watch } from './watch.ts';

interface Leftover {
  id: string;
  kind: 'menu' | 'dialog' | 'drawn dialog' | 'window';
  window: WindowInfo;
  node?: ControlNode;
  /** The row started its process, so nothing in it is anyone else's work. */
  isOwn: boolean;
}

type Way = () => Promise<unknown>;

const MAX_TRIES = 30;
const GOES_WITHIN_MS = 2000;

export const CANCELS =
  /^(cancel|close|dismiss|abbrechen|schließen|annuler|fermer|cancelar|cerrar|annulla|chiudi|annuleren|sluiten)$/;
const DISCARDS =
  /^(don['’]t save|do not save|discard( changes| all)?|(close|quit|exit) without saving|nicht speichern|verwerfen)$/;
const ASKS_TO_SAVE = /\b(un)?saved?\b|\bchanges\b/i;

/** Gives the words of a dialog that stays. A menu or window that stays is let be. */
export async function putBack(
  given: Call,
  dialogs: OpenedDialogs,
  { closesWindows = true } = {},
): Promise<string | undefined> {
  const call = { ...given, unattended: true };
  const instant = call.session.desktop.native.capabilities.reactsAtOnce;
  const triedWays = new Map<string, number>();
  const look = async (watch: Watch) =>
    (await leftovers(watch, dialogs)).filter(({ kind }) => closesWindows || kind !== 'window');
  let left = await Watch.run(call, 'find', 'what the row left open', look);
  let hasAskedToClose = false;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const nextWay = (one: Leftover) => waysFor(call, one, hasAskedToClose)[triedWays.get(one.id) ?? 0];
    const first = left.find((one) => isDialog(one) || nextWay(one));
    const way = first && nextWay(first);
    if (!first || !way) break;
    triedWays.set(first.id, (triedWays.get(first.id) ?? 0) + 1);
    hasAskedToClose ||= first.kind === 'window';
    // A way that the grant does not give is refused, and the next one is tried.
    const went = await way().then(Boolean, () => call.progress.check());
    const before = String(left.map(({ id }) => id));
    left = await Watch.run(call, 'find', 'what the row left open', (watch) =>
      watch.until(
        went && !instant ? GOES_WITHIN_MS : 0,
        () => look(watch),
        (now) => String(now.map(({ id }) => id)) !== before,
      ),
    );
  }
  const stays = left.find(isDialog);
  return stays && wordsOf(stays.node?.name ?? '', stays.node);
}

const isDialog = ({ kind }: Leftover) => kind === 'dialog' || kind === 'drawn dialog';

/** What covers comes before what it covers. */
async function leftovers(watch: Watch, dialogs: OpenedDialogs): Promise<Leftover[]> {
  const { all } = await watch.windows();
  const { permissions } = watch.call.session;
  const isOwn = (window: WindowInfo) =>
    ownerChain(window, all).every(({ process }) => !dialogs.pidsBefore.has(process.pid));
  const found: Leftover[] = [];
  for (const window of permissions.unprotected(all)) {
    const { handle, modal } = window;
    if (!ownerChain(window, all).some(({ process }) => dialogs.pids.has(process.pid))) continue;
    const isNew = !dialogs.before.has(handle) && isOnScreen(window);
    const about = { id: String(handle), window, isOwn: isOwn(window) };
    if (window.kind === 'popup') {
      if (isNew && window.grabsInput) found.push({ ...about, kind: 'menu' });
      continue;
    }
    const mayRead = permissions.allows(window, all, 'see') && (isNew || dialogs.actedOn(handle));
    const node = mayRead ? (await watch.view(handle))?.tree.root : undefined;
    for (const drawn of node ? dialogs.drawnSince(handle, node).reverse() : [])
      found.push({ ...about, id: drawn.id, kind: 'drawn dialog', node: drawn });
    if (isNew)
      found.push({
        ...about,
        node,
        kind: modal || window.kind === 'dialog' || node?.role === 'dialog' ? 'dialog' : 'window',
      });
  }
  const rank = ({ kind }: Leftover) => (kind === 'menu' ? 0 : kind === 'window' ? 2 : 1);
  const depth = ({ window }: Leftover) => ownerChain(window, all).length;
  return found.sort((a, b) => rank(a) - rank(b) || depth(b) - depth(a));
}

/** In the order of trying. None of them accepts what a form holds. */
function waysFor(call: Call, { kind, window, node, isOwn }: Leftover, hasAskedToClose: boolean): Way[] {
  const on = {
    window: (kind === 'menu' && window.owner) || window.handle,
    unwatched: true,
    readyTimeoutMs: 0,
  };
  const escape = () => press(call, { ...on, chords: [{ modifiers: [], key: 'escape' }] });
  const close = () => operateWindow(call, { ...on, action: 'close' });
  if (kind === 'menu') return [escape];
  if (kind === 'window') return [close];

  const controls = node ? flatten(node).filter(({ offscreen }) => !offscreen) : [];
  const buttons = controls.filter(({ role, enabled, name }) => role === 'button' && enabled && name);
  const called = (label: RegExp) => buttons.findLast(({ name }) => label.test(plainLabel(name)));
  const pressing = (button: Control | undefined): Way[] => {
    if (!button) return [];
    const target = {
      description: button.name,
      pick: (tree: WindowTree) => Promise.resolve(tree.find(button.id)),
    };
    return [() => click(call, { ...on, target })];
  };
  // There, "No" throws work away.
  const asksToSave = hasAskedToClose || ASKS_TO_SAVE.test(wordsOf(node?.name ?? '', node));
  const isMessage = buttons.length === 1 && !controls.some(isField);
  return [
    ...pressing(isOwn && hasAskedToClose ? (called(DISCARDS) ?? called(/^no$/)) : undefined),
    ...pressing(
      called(CANCELS) ??
        (asksToSave ? undefined : called(/^no$/)) ??
        (isMessage ? called(/^ok(ay)?$/) : undefined),
    ),
    escape,
    ...(kind === 'dialog' ? [close] : []),
  ];
}

export function isField({ role, readOnly }: Control): boolean {
  return (
    (role === 'edit' && !readOnly) ||
    ['combo box', 'spinner', 'list', 'table', 'tree', 'radio button'].includes(role)
  );
}
