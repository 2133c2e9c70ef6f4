/** Goes to a window as the person would. Without their chord, the host would take it for one that came forward unasked. */
export function switchTo(desktop, window) {
  return desktop.run('xdotool', 'key', 'super+shift', 'windowactivate', '--sync', `${window}`);
}

/** Opens an address as the person would: by real keys, past the host. */
export async function typeAddress(desktop, window, address) {
  await switchTo(desktop, window);
  await desktop.run('xdotool', 'key', 'ctrl+l', 'type', `${address}\n`);
}
