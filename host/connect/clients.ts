import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { KnownClient } from '../contract/index.ts';
import { codexToml, dshPatches, json, type Entry, type Format } from './formats.ts';

interface Client {
  title: string;
  /** The file that applies to all of the user's projects. */
  file(env: NodeJS.ProcessEnv): string;
  format: Format;
  /** What its entry holds beside `command`, `args` and `env`. */
  fields?: Entry;
  nextStep: string;
}

const onWindows = process.platform === 'win32';

const userFolder = (env: NodeJS.ProcessEnv) => (onWindows ? env.USERPROFILE : env.HOME) || homedir();

function configFolder(env: NodeJS.ProcessEnv): string {
  if (onWindows) return env.APPDATA || path.join(userFolder(env), 'AppData', 'Roaming');
  return env.XDG_CONFIG_HOME || path.join(userFolder(env), '.config');
}

/** Installed as an MSIX package, it sees its own copy of a file in %APPDATA% in place of the documented one. */
function claudeDesktopFile(env: NodeJS.ProcessEnv): string {
  const name = path.join('Claude', 'claude_desktop_config.json');
  const { LOCALAPPDATA: local } = env;
  const copy = local && path.join(local, 'Packages', 'Claude_pzs8sxrjxfjjc', 'LocalCache', 'Roaming', name);
  return copy && existsSync(copy) ? copy : path.join(configFolder(env), name);
}

export const clients: Record<KnownClient, Client> = {
  'claude-code': {
    title: 'Claude Code',
    file: (env) => path.join(env.CLAUDE_CONFIG_DIR || userFolder(env), '.claude.json'),
    format: json('mcpServers'),
    fields: { type: 'stdio' },
    nextStep: 'Start a new Claude Code session; /mcp then lists deskhand.',
  },
  'claude-desktop': {
    title: 'Claude Desktop',
    file: claudeDesktopFile,
    format: json('mcpServers'),
    nextStep: 'Quit Claude Desktop fully, and start it again.',
  },
  cursor: {
    title: 'Cursor',
    file: (env) => path.join(userFolder(env), '.cursor', 'mcp.json'),
    format: json('mcpServers'),
    fields: { type: 'stdio' },
    nextStep: "Reload Cursor's window, and see that deskhand is switched on in its MCP settings.",
  },
  vscode: {
    title: 'VS Code',
    file: (env) => path.join(configFolder(env), 'Code', 'User', 'mcp.json'),
    format: json('servers'),
    fields: { type: 'stdio' },
    nextStep: 'In VS Code, run "MCP: List Servers" and start deskhand.',
  },
  codex: {
    title: 'Codex',
    file: (env) => path.join(env.CODEX_HOME || path.join(userFolder(env), '.codex'), 'config.toml'),
    format: codexToml,
    // Its default of 10 s may not be enough for the console to start.
    fields: { startup_timeout_sec: 40 },
    nextStep: 'Start a new Codex session; /mcp then lists deskhand.',
  },
  dsh: {
    title: 'DeepSeek Harness',
    file: (env) => path.join(env.DSH_HOME || path.join(userFolder(env), '.dsh'), 'cordis.patch.yml'),
    format: dshPatches,
    fields: { transport: 'stdio' },
    nextStep: 'Start dsh again; its tools are then called mcp__deskhand__….',
  },
};
