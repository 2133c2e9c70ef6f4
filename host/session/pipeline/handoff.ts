import { familyOf, isOnScreen } from '../../contract/index.ts';
import type { Step } from './step.ts';

/** Before any action: a handoff that is under way comes first, and a system prompt in the way starts one. */
export function requireNoHandoff(step: Step): void {
  const { session, window, all } = step;
  session.handoffs.requireSettled(window, all);
  const family = familyOf(window, all);
  const prompted = all.some(
    (other) =>
      isOnScreen(other) &&
      (family.includes(other) || (other.active && other.kind === 'dialog')) &&
      session.permissions.isSecurityPrompt(other, all),
  );
  if (!prompted) return;
  const need = 'answering a system prompt';
  throw session.handoffs.ask({ need, app: window.process.app, window, all, stands: step.grantsLast() });
}
