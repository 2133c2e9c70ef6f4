export function isWayland(env: NodeJS.ProcessEnv): boolean {
  return env.XDG_SESSION_TYPE === 'wayland' || Boolean(env.WAYLAND_DISPLAY);
}

/** Budgie names GNOME too, and has no GNOME Shell. */
export function isGnomeOnWayland(env: NodeJS.ProcessEnv): boolean {
  const desktops = (env.XDG_CURRENT_DESKTOP ?? '').split(':');
  return isWayland(env) && desktops.includes('GNOME') && !desktops.includes('Budgie');
}
