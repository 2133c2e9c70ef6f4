import { z } from 'zod';
import type { ExtensionStatus } from '../../native/port/index.ts';
import { command, returning } from './command.ts';

export const ClientName = z
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N} ._@-]{0,63}$/u, 'Use up to 64 letters, digits, spaces and . _ @ -');

export const knownClients = [
  'claude-code',
  'claude-desktop',
  'cursor',
  'vscode',
  'codex',
  'gemini',
  'dsh',
] as const;
export type KnownClient = (typeof knownClients)[number];

export interface ClientSetup {
  client: KnownClient;
  title: string;
  file: string;
  /** The entry alone, as that file would hold it. */
  configuration: string;
  /** `different`: the file has an entry for Deskhand that starts something else. */
  status: 'absent' | 'written' | 'different' | 'unreadable';
  problem?: string;
  /** What makes the client read the file. */
  nextStep: string;
}

export interface TokenView {
  client: string;
  issuedAt: number;
}

/** What the person agrees to with the Shell extension. */
export const EXTENSION_TERMS =
  'It runs inside GNOME Shell, and lets Deskhand list and picture windows, use the pointer, keyboard and clipboard, and hear your Stop key. Agents still need your approval for each task.';

export const mayInstall = ({ state }: ExtensionStatus): boolean =>
  ['absent', 'outdated', 'off'].includes(state);

export const stopCorners = ['top-left', 'top-right', 'bottom-left', 'bottom-right', 'off'] as const;
const port = z.int().min(0).max(65_535);

export const SettingsFields = z.strictObject({
  stop_key: z.string(),
  stop_chord: z.string(),
  stop_corner: z.enum(stopCorners),
  ocr_languages: z
    .array(z.string().regex(/^[a-z]{3}(_[a-z]+)*$/, 'must be a Tesseract code, such as "deu"'))
    .min(1, 'must name at least one language'),
  port,
  console_port: port,
  start_at_login: z.boolean(),
  notifications: z.boolean(),
  /** The clients that work on a virtual desktop of their own. */
  own_desktop: z.array(ClientName),
  /** More folders whose workflows are found by their ids. */
  workflow_folders: z.array(z.string()).optional(),
});
export type Settings = z.infer<typeof SettingsFields>;

const nothing = z.strictObject({});
const named = z.strictObject({ client: ClientName });

export const setupCommands = {
  /** `command` is for any other client's configuration, and `callCommand` for an agent in a shell. Each is one line. */
  listClients: returning<{ clients: ClientSetup[]; command: string; callCommand: string }>()(nothing),
  writeClient: returning<{ file: string; backup?: string }>()(
    z.strictObject({ client: z.enum(knownClients) }),
  ),
  /** The address of the console for a browser, and one that holds no token and leads there once. */
  browserConsole: returning<{ url: string; once: string }>()(nothing),
  /** Nothing, where the desktop needs no extension. */
  extensionStatus: returning<ExtensionStatus | undefined>()(nothing),
  setExtension: command(z.strictObject({ installed: z.boolean() })),
  listTokens: returning<TokenView[]>()(nothing),
  /** Takes the place of that client's earlier token. It is never shown again. */
  issueToken: returning<string>()(named),
  revokeToken: command(named),
  /** The Stop key or chord was pressed in a console whose keyboard the host cannot hear. */
  stopByKey: command(z.strictObject({ which: z.enum(['key', 'chord']) })),
  /** Changes only the settings that are given. */
  saveSettings: command(SettingsFields.omit({ own_desktop: true, workflow_folders: true }).partial()),
};
