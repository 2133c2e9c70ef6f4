import type { WindowInfo } from '../port/index.ts';
import type { Win32Desktop } from './index.ts';

/** The editor that the self-test drives on Windows. */
export function notepadOn({ driver }: Win32Desktop) {
  const by = (method: string) => (window: WindowInfo, signal: AbortSignal) =>
    driver.capture(window, signal, method);
  return {
    app: 'notepad',
    label: 'Notepad',
    // The byte order mark makes every Notepad save as UTF-8.
    emptyFile: '\uFEFF',
    closesTabBy: ['ctrl', 'w'],
    captures: { printwindow: by('printwindow'), wgc: by('wgc'), 'screen-region': by('screen-region') },
  };
}
