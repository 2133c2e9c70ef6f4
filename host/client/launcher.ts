import path from 'node:path';
import { packageRoot } from '../../native/helper/package-root.ts';

export interface Launcher {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** In the packaged application, as against a checkout or the npm package. */
export const isPackaged = packageRoot.endsWith('.asar');

/** The AppImage that this runs from. The variables alone may be inherited from some other application's. */
export function ownAppImage({ APPIMAGE, APPDIR } = process.env): string | undefined {
  return APPDIR && process.execPath.startsWith(`${APPDIR}/`) ? APPIMAGE : undefined;
}

/** Starts this installation's `deskhand` command by full paths: a client's PATH is seldom the user's. */
export function launcher(): Launcher {
  if (isPackaged && process.platform === 'linux') {
    return {
      command: ownAppImage() ?? path.join(path.dirname(process.execPath), 'deskhand'),
      args: [],
      env: {},
    };
  }
  return {
    command: process.execPath,
    args: [path.join(packageRoot, 'dist', 'cli.js')],
    env: process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {},
  };
}
