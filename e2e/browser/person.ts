/** Goes to a window as the person would. Without their chord, the host would take it for one that came forward unasked. */
export function switchTo(desktop, window) {
  return desktop.run('xdotool', 'key', 'super+shift', 'windowactivate', '--sync', `${window}`);
}

/**
 * Opens an address as the person would, past the host. It clicks the address bar first, because a page that has the
 * focus is asked about Ctrl+L, and a slow one gets the letters that follow meanwhile.
 */
export async function typeAddress(desktop, window, address) {
  await switchTo(desktop, window);
  const addressBar = ['mousemove', '--window', `${window}`, '400', '66'];
  await desktop.run('xdotool', ...addressBar, 'click', '1', 'key', 'ctrl+l', 'type', `${address}\n`);
}
