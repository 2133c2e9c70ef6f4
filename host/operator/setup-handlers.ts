import { describeClient, shellCommand, writeClient } from '../connect/configure.ts';
import { DeskhandError, knownClients, type setupCommands } from '../contract/index.ts';
import type { Handlers } from './operator.ts';
import type { OperatorServices } from './services.ts';

export type BrowserConsole = () => { url: string; ticket(): string } | undefined;

export function setupHandlers(
  services: OperatorServices,
  browser?: BrowserConsole,
): Handlers<keyof typeof setupCommands> {
  const { home, tokens } = services;
  return {
    listClients: () => ({
      clients: knownClients.map((client) => describeClient(client, { home })),
      command: shellCommand('my-agent', { home }),
    }),
    writeClient: ({ client }) => writeClient(client, { home }),
    browserConsole() {
      const served = browser?.();
      if (served) return { url: served.url, once: served.ticket() };
      throw new DeskhandError('unsupported', 'The host that is running serves no console to a browser.', {
        hint: 'Use its own window, or wait for its run to end.',
      });
    },
    listTokens: () => tokens.list(),
    issueToken: ({ client }) => tokens.issue(client),
    revokeToken: ({ client }) => tokens.revoke(client),
    saveSettings(changes) {
      services.settings.save(changes);
      services.changes.emit();
    },
  };
}
