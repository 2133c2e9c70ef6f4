import { existsSync } from 'node:fs';
import path from 'node:path';
import { describeClient, shellCallCommand, shellCommand, writeClient } from '../connect/configure.ts';
import { DeskhandError, knownClients, type setupCommands } from '../contract/index.ts';
import { displayChord, parseChord } from '../keys/chord.ts';
import type { Handlers } from './operator.ts';
import type { OperatorServices } from './services.ts';

const SHELL_ANSWERS_MS = 30_000;

export type BrowserConsole = () => { url: string; ticket(): string } | undefined;

export function setupHandlers(
  services: OperatorServices,
  browser?: BrowserConsole,
): Handlers<keyof typeof setupCommands> {
  const { home, tokens, settings } = services;
  const { audit } = services.recorder;
  const { extension } = services.desktops.main.native;
  return {
    listClients: () => ({
      clients: knownClients.map((client) => describeClient(client, { home })),
      command: shellCommand('my-agent', { home }),
      callCommand: shellCallCommand({ home }),
    }),
    writeClient: ({ client }) => writeClient(client, { home }),
    browserConsole() {
      const served = browser?.();
      if (served) return { url: served.url, once: served.ticket() };
      throw new DeskhandError('unsupported', 'The host that is running serves no console to a browser.', {
        hint: 'Use its own window, or wait for its run to end.',
      });
    },
    extensionStatus: () => extension?.status(AbortSignal.timeout(SHELL_ANSWERS_MS)),
    async setExtension({ installed }) {
      if (!extension)
        throw new DeskhandError('unsupported', 'Only GNOME on Wayland needs a Shell extension.');
      await (installed ? extension.install() : extension.remove());
    },
    listTokens: () => tokens.list(),
    issueToken({ client }) {
      const token = tokens.issue(client);
      audit.note('token_issued', 'A lasting token for HTTP', { client });
      return token;
    },
    revokeToken({ client }) {
      tokens.revoke(client);
      audit.note('token_revoked', 'Its token for HTTP', { client });
    },
    stopByKey({ which }) {
      const chord = parseChord(settings.current[`stop_${which}`]);
      const description = `${displayChord(chord)} was pressed in the console.`;
      services.authority.stop.trigger(which === 'key' ? 'escape' : 'chord', description);
    },
    async saveSettings(changes, by) {
      if (changes.ocr_languages) await requireLanguages(services, changes.ocr_languages);
      settings.save(changes);
      services.recorder.changeLog.noteSettings(by);
      services.changes.emit();
    },
  };
}

async function requireLanguages({ home, desktops }: OperatorServices, codes: string[]): Promise<void> {
  const fileOf = (code: string) => path.join(home, 'tessdata', `${code}.traineddata`);
  const missing = codes.find((code) => code !== 'eng' && !existsSync(fileOf(code)));
  if (!missing) return;
  const blank = { width: 64, height: 64, pixels: new Uint8Array(4 * 64 * 64).fill(255) };
  const bySystem = desktops.main.native.ocr?.read(blank, codes, AbortSignal.timeout(10_000));
  if (await bySystem?.catch(() => undefined)) return;
  throw new DeskhandError('invalid_request', `The language "${missing}" is not installed.`, {
    hint: `Put Tesseract’s file for it at ${fileOf(missing)} first.`,
  });
}
