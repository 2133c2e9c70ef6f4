import path from 'node:path';
import { parseTree } from 'jsonc-parser';
import { z } from 'zod';
import type { Accepted } from '../base/accepted.ts';
import { decodeText } from '../base/decode-text.ts';
import { encodeLike } from '../base/encode-text.ts';
import { parseJsonc } from '../base/parse-jsonc.ts';
import { readPlainFile, stampOf } from '../base/plain-file.ts';
import { replaceFile } from '../base/replace-file.ts';
import {
  ClientName,
  DeskhandError,
  Listeners,
  messageOf,
  SettingsFields,
  type GuardNotice,
  type Settings,
} from '../contract/index.ts';
import { isModifier, parseChord } from '../keys/chord.ts';
import { describeIssue, quote } from '../base/text.ts';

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
  .extend({ version: z.literal(1), $schema: z.string().optional() })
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
    if (settings.workflow_folders?.some((folder) => !path.isAbsolute(folder)))
      refuse('workflow_folders', 'Give each folder by its full path.');
    const { port, console_port } = { ...defaultSettings, ...settings };
    if (port && port === console_port) refuse('port', 'Agents and the console need different ports.');
  });

/** The keys that are no part of ordinary typing and editing. */
const UNTYPED_KEY = /^(escape|pause|scrolllock|printscreen|f\d+)$/;

/** A file that an earlier release accepted still loads, so this is asked only of what is saved. */
function whyNoStopKey(text: string): string | undefined {
  try {
    const { key, modifiers } = parseChord(text);
    if (isModifier(key)) return 'A modifier alone cannot stop. Add a key to it, as in ctrl+alt+shift+s.';
    if (UNTYPED_KEY.test(key) || modifiers.some((held) => held !== 'shift')) return undefined;
    return 'It would stop all agents whenever you type it. Use Escape, Pause or an F key, or add ctrl or alt.';
  } catch (error) {
    return messageOf(error);
  }
}

const fileIn = (home: string) => path.join(home, 'settings.json');

function describe(error: unknown): string {
  return error instanceof z.ZodError ? error.issues.map(describeIssue).join('; ') : messageOf(error);
}

function readChosen(file: string) {
  const bytes = readPlainFile(file, 1);
  const text = bytes ? decodeText(bytes) : '{\n  "version": 1\n}\n';
  const { value, problem } = parseJsonc(text);
  if (problem) throw new Error(problem);
  const { version: _version, $schema: _schema, ...chosen } = SettingsFile.parse(value);
  return { bytes, text, chosen };
}

/** A broken file is an error: guessing would leave the operator with a Stop key that they do not expect. */
function requireChosen(file: string) {
  try {
    return readChosen(file);
  } catch (error) {
    throw new DeskhandError('invalid_request', `${file} cannot be used: ${describe(error)}`, {
      hint: 'Correct it, or delete it to get the defaults.',
    });
  }
}

export function loadSettings(home: string): Settings {
  return { ...defaultSettings, ...requireChosen(fileIn(home)).chosen };
}

/** A file that has been broken since the host started must not stop its runs. The host reports that itself. */
export function workflowFoldersOf(home: string): string[] {
  try {
    return readChosen(fileIn(home)).chosen.workflow_folders ?? [];
  } catch {
    return [];
  }
}

/**
 * The settings in force. An edit by hand applies at the next start, except to `own_desktop`, which keeps an agent off
 * the person's desktop: a client that is added is held to it at once, and one that is taken out waits for the operator.
 */
export class SettingsStore {
  /** A client that the file has just given a desktop of its own. */
  readonly confined = new Listeners<string>();
  current: Settings;
  readonly #file: string;
  readonly #accepted: Accepted;
  #stamp?: string;
  #problem?: string;
  /** The clients that have a desktop of their own, though the file no longer says so. */
  #dropped: string[] = [];

  constructor(home: string, accepted: Accepted) {
    this.#file = fileIn(home);
    this.#accepted = accepted;
    const loaded = loadSettings(home);
    const earlier = accepted.earlier('own_desktop', ClientName) ?? [];
    this.current = { ...loaded, own_desktop: [...new Set([...loaded.own_desktop, ...earlier])] };
    this.look();
  }

  look(): void {
    const stamp = stampOf(this.#file);
    if (stamp === this.#stamp) return;
    this.#stamp = stamp;
    const before = this.current.own_desktop;
    let listed: string[] = [];
    try {
      listed = readChosen(this.#file).chosen.own_desktop ?? [];
      this.#problem = undefined;
    } catch (error) {
      this.#problem = describe(error);
    }
    const added = [...new Set(listed)].filter((client) => !before.includes(client));
    this.current = { ...this.current, own_desktop: [...before, ...added] };
    this.#dropped = before.filter((client) => !listed.includes(client));
    this.#accepted.keep('own_desktop', this.current.own_desktop, !this.#dropped.length);
    for (const client of added) this.confined.emit(client);
  }

  notices(): GuardNotice[] {
    const file = this.#file;
    if (this.#problem) {
      const meanwhile =
        'The settings in force stay, and Deskhand will not start again until it is corrected.';
      return [{ file, problem: `${this.#problem.replace(/\.?$/, '.')} ${meanwhile}` }];
    }
    if (!this.#dropped.length) return [];
    const names = this.#dropped.map((client) => quote(client)).join(', ');
    const problem = `It no longer gives ${names} a desktop of its own. That holds until you move the client on the Connect page.`;
    return [{ file, problem }];
  }

  /** Changes the given values in the file, and nothing else there. */
  save(changes: Partial<Settings>): void {
    const given = Object.entries(changes).filter(([, value]) => value !== undefined);
    const { bytes, text, chosen } = requireChosen(this.#file);
    const unusable = [changes.stop_key, changes.stop_chord]
      .map((text) => text !== undefined && whyNoStopKey(text))
      .find(Boolean);
    if (unusable) throw new DeskhandError('invalid_request', unusable);
    const { error } = SettingsFile.safeParse({ version: 1, ...chosen, ...Object.fromEntries(given) });
    if (error)
      throw new DeskhandError('invalid_request', error.issues.map(({ message }) => message).join(' '));
    const edited = given.reduce((sofar, [name, value]) => withField(sofar, name, value), text);
    replaceFile(this.#file, encodeLike(bytes, edited));
    this.current = { ...this.current, ...Object.fromEntries(given) };
    this.#stamp = undefined;
    this.look();
  }
}

/** A new field goes first, where it cannot come between another and that one's comment. */
function withField(text: string, name: string, value: unknown): string {
  const root = parseTree(text);
  // Of two with one name, the last is the one that counts.
  const old = root?.children?.findLast(({ children }) => children?.[0]?.value === name)?.children?.[1];
  if (old) return text.slice(0, old.offset) + JSON.stringify(value) + text.slice(old.offset + old.length);
  const start = (root?.offset ?? 0) + 1;
  const indent = /^(\r?\n)(?:[ \t]*\r?\n)*([ \t]*)/.exec(text.slice(start))?.slice(1).join('') ?? '';
  return `${text.slice(0, start)}${indent}"${name}": ${JSON.stringify(value)},${indent ? '' : ' '}${text.slice(start)}`;
}
