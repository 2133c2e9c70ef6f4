import { app, Menu, Tray } from 'electron';
import { messageOf, type ConsoleState, type OperatorApi } from '../host/contract/index.ts';
import { builtFile } from './files.ts';

type TrayStatus = 'idle' | 'working' | 'asking' | 'stopped';

function summarise({ stop, prompts, sessions }: ConsoleState): [TrayStatus, string] {
  const working = sessions.filter(({ grants }) => grants.length > 0).length;
  if (stop) return ['stopped', 'Stopped'];
  if (prompts.length) return ['asking', 'A request is waiting for you'];
  if (working) return ['working', working === 1 ? '1 agent has access' : `${working} agents have access`];
  return ['idle', 'No agent has access'];
}

const iconFor = (status: TrayStatus) => builtFile('icons', `tray-${status}.png`);
const report = (error: unknown) => console.error(messageOf(error));

export class TrayIcon {
  readonly #tray = new Tray(iconFor('idle'));
  readonly #operator: OperatorApi;
  readonly #openConsole: () => void;
  #summary = '';

  constructor(operator: OperatorApi, openConsole: () => void) {
    this.#operator = operator;
    this.#openConsole = openConsole;
    this.#tray.on('click', openConsole);
  }

  update(state: ConsoleState): void {
    const [status, summary] = summarise(state);
    if (summary === this.#summary) return;
    this.#summary = summary;
    this.#tray.setImage(iconFor(status));
    this.#tray.setToolTip(`Deskhand: ${summary}`);
    this.#tray.setContextMenu(
      Menu.buildFromTemplate([
        { label: summary, enabled: false },
        { label: 'Open console', click: this.#openConsole },
        { type: 'separator' },
        {
          label: 'Stop all agents',
          enabled: !state.stop,
          click: () => void this.#operator.call('stop', { cause: 'tray' }).catch(report),
        },
        // Resuming happens in the console, whose window no agent can touch. The tray's panel is not ours.
        { label: 'Resume…', enabled: Boolean(state.stop), click: this.#openConsole },
        { type: 'separator' },
        { label: 'Quit Deskhand', click: () => app.quit() },
      ]),
    );
  }
}
