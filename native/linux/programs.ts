import path from 'node:path';
import which from 'which';

/** Without these, a toolkit opens its windows on Wayland where there is one, and Deskhand does not see them. */
const ON_X11 = {
  XDG_SESSION_TYPE: 'x11',
  GDK_BACKEND: 'x11',
  QT_QPA_PLATFORM: 'xcb',
  SDL_VIDEODRIVER: 'x11',
  MOZ_ENABLE_WAYLAND: '0',
  ELECTRON_OZONE_PLATFORM_HINT: 'x11',
};
const LEFT_OUT = new Set(['NO_AT_BRIDGE', 'GTK_A11Y', 'ELECTRON_RUN_AS_NODE']);

/** Where the driver sees windows. With `wayland`, it sees those of X11 too. */
export type Showing = 'x11' | 'wayland';

/** The environment of a program that shows where it is seen, with accessibility on. Nothing in it starts a screen reader. */
export function forWorkedProgram(env: NodeJS.ProcessEnv, showing: Showing = 'x11'): Record<string, string> {
  // The console, which runs under XWayland, has GDK_BACKEND set for itself.
  const unwanted = showing === 'x11' ? 'WAYLAND_DISPLAY' : 'GDK_BACKEND';
  const isKept = (name: string) => !LEFT_OUT.has(name) && name !== unwanted;
  const rest = Object.fromEntries(Object.entries(env).filter(([name]) => isKept(name)));
  // GTK 2 has accessibility only as these modules.
  const modules = new Set([...(env.GTK_MODULES?.split(':') ?? []), 'gail', 'atk-bridge']);
  return {
    ...rest,
    ...(showing === 'x11' && ON_X11),
    GTK_MODULES: [...modules].join(':'),
    ACCESSIBILITY_ENABLED: '1',
    GNOME_ACCESSIBILITY: '1',
    QT_LINUX_ACCESSIBILITY_ALWAYS_ON: '1',
  };
}

/** The full path of a program, as a shell would find it. */
export function findProgram(name: string, env: NodeJS.ProcessEnv): string | undefined {
  // An empty search path would mean this process's own.
  const found = which.sync(name, { path: env.PATH || '/dev/null', nothrow: true });
  return found ? path.resolve(found) : undefined;
}
