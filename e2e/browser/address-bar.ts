/** Opens an address as the person would: by real keys, past the host. */
export function typeAddress(desktop, window, address) {
  return desktop.run(
    'xdotool',
    'windowactivate',
    '--sync',
    `${window}`,
    'key',
    'ctrl+l',
    'type',
    `${address}\n`,
  );
}
