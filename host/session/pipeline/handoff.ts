import { promptTarget } from '../../authority/access-request.ts';
import { familyOf, isOnScreen } from '../../contract/index.ts';
import type { Step } from './step.ts';

/** Before any action: a handoff that is under way comes first, and a system prompt in the way starts one. */
export function requireNoHandoff({ session, window, all }: Step): void {
  const { handoffs } = session.context.authority;
  handoffs.requireSettled(session.id, window, all);
  const family = familyOf(window, all);
  const prompted = all.some(
    (other) =>
      isOnScreen(other) &&
      (family.includes(other) || (other.active && other.kind === 'dialog')) &&
      session.permissions.isSecurityPrompt(other, all),
  );
  if (!prompted) return;
  const { process, handle } = window;
  const target = promptTarget({ app: process.app, process, window: handle }, all);
  throw session.approvals.handOff('answering a system prompt', target);
}
