import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { DeskhandError, messageOf, SettingsFields, type Settings } from './contract/index.ts';
import { writePrivateFile } from './home.ts';
import { parseChord } from './session/chord.ts';
import { decodeText } from './base/decode-text.ts';
import { describeIssue } from './text.ts';

export type { Settings };

const defaultSettings: Settings = {
  stop_key: 'escape',
  stop_chord: 'ctrl+alt+shift+s',
  stop_corner: 'top-left',
  ocr_languages: ['eng'],
  port: 10789,
  console_port: 10788,
  start_at_login: false,
  notifications: true,
  own_desktop: [],
};

const SettingsFile = SettingsFields.partial()
  .extend({ version: z.literal(1) })
  .superRefine((settings, context) => {
    const refuse = (name: string, message: string) =>
      context.addIssue({ code: 'custom', path: [name], message });
    for (const name of ['stop_key', 'stop_chord'] as const) {
      try {
        const { key, modifiers } = parseChord(settings[name] ?? defaultSettings[name]);
        const types = modifiers.every((held) => held === 'shift') && [...key].length === 1;
        if (name === 'stop_chord' && types) refuse(name, 'It would stop all agents whenever you type it.');
      } catch (error) {
        refuse(name, messageOf(error));
      }
    }
    const { port, console_port } = { ...defaultSettings, ...settings };
    if (port && port === console_port) refuse('port', 'Agents and the console need different ports.');
  });

const fileIn = (home: string) => path.join(home, 'settings.json');

function describe(error: unknown): string {
  return error instanceof z.ZodError ? error.issues.map(describeIssue).join('; ') : messageOf(error);
}

/** A broken file is an error: guessing would leave the operator with a Stop key that they do not expect. */
function readChosen(home: string): Partial<Settings> {
  const file = fileIn(home);
  if (!existsSync(file)) return {};
  try {
    const { version: _version, ...chosen } = SettingsFile.parse(JSON.parse(decodeText(readFileSync(file))));
    return chosen;
  } catch (error) {
    throw new DeskhandError('invalid_request', `${file} cannot be used: ${describe(error)}`, {
      hint: 'Correct it, or delete it to get the defaults.',
    });
  }
}

export function loadSettings(home: string): Settings {
  return { ...defaultSettings, ...readChosen(home) };
}

/** Keeps what else the file holds, and gives the settings that result. */
export function saveSettings(home: string, changes: Partial<Settings>): Settings {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  const content = { version: 1, ...readChosen(home), ...Object.fromEntries(given) };
  const { error } = SettingsFile.safeParse(content);
  if (error) throw new DeskhandError('invalid_request', describe(error), { hint: 'Nothing was changed.' });
  writePrivateFile(fileIn(home), `${JSON.stringify(content, undefined, 2)}\n`);
  return loadSettings(home);
}
