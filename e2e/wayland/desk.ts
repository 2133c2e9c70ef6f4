import { afterAll, afterEach, beforeAll } from 'vitest';
import { attachToHost } from '../../host/client/attach.ts';
import { serveHost } from '../rig/agent.ts';
import { startTestDesktop } from '../rig/desktop.ts';

export const EVERYTHING = [
  {
    app: '*',
    can: ['see', 'act', 'input', 'window', 'clipboard', 'launch', 'record'],
    actions_per_minute: 100_000,
  },
];

/** A GNOME session with a host and an agent, for a group of tests. What a test launches is closed after it. */
export function gnomeDesk(options = {}) {
  const desk = {
    async startHost() {
      desk.host = await serveHost({ env: desk.desktop.env, allow: EVERYTHING });
      desk.agent = await desk.host.agent();
      desk.attached = await attachToHost(desk.host.home);
      desk.operator = desk.attached.operator;
      desk.operator.subscribe((state) => (desk.state = state));
    },
    async endHost(signal?) {
      await desk.attached?.close();
      await desk.host?.close(signal);
      desk.host = desk.attached = undefined;
    },
    launch: async (...args) => apps[apps.push(await desk.desktop.launch(...args)) - 1],
  };
  const apps = [];
  beforeAll(async () => {
    desk.desktop = await startTestDesktop({ ...options, env: { GSK_RENDERER: 'cairo', ...options.env } });
    Object.assign(desk, { gnome: desk.desktop.gnome, person: desk.desktop.person, home: desk.desktop.home });
    await desk.startHost();
  });
  afterEach(async () => {
    await Promise.all(apps.splice(0).map((app) => app.close()));
    if (desk.host) await desk.operator.call('resume', {});
    else await desk.startHost();
  });
  afterAll(async () => {
    await desk.endHost();
    await desk.desktop?.close();
  });
  return desk;
}
