import { PromptNotices } from '../../host/contract/index.ts';
import { operator } from './store.ts';

/** Under Electron the main process notifies, since it outlives this page. */
export const notifiesFromPage = !('deskhand' in window) && 'Notification' in window;

export function notifyOfPrompts(): void {
  if (!notifiesFromPage) return;
  const notices = new PromptNotices((title, body) => {
    const notification = new Notification(title, { body });
    notification.addEventListener('click', () => focus());
    return notification;
  });
  operator.subscribe((state) => notices.update(state, document.hasFocus()));
}
