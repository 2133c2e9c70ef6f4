import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { KnownClient } from '../contract/index.ts';
import { codexToml } from './formats/codex-toml.ts';
import { dshPatches } from './formats/dsh-patches.ts';
import type { Entry, Format } from './formats/format.ts';
import { json } from './formats/json.ts';

interface Client {
  title: string;
  /** The file that applies to all of the user's projects. */
  file(env: NodeJS.ProcessEnv): string;
  format: Format;
  /** What its entry holds beside `command`, `args` and `env`. */
  fields?: Entry;
  /** What makes it call Deskhand's tools without an approval of its own. */
  unattended?: Entry;
  /** A file that it is retiring. What the user made of an entry there carries over. */
  retiring?: Pick<Client, 'file' | 'format'>;
  /** It is an Electron application that writes its file anew from memory, without what was added while it ran. */
  rewritesFile?: boolean;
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
    rewritesFile: true,
    nextStep: 'Start Claude Desktop.',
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
    file: (env) => path.join(env.COPILOT_HOME || path.join(userFolder(env), '.copilot'), 'mcp-config.json'),
    format: json('mcpServers'),
    fields: { type: 'stdio', tools: ['*'] },
    retiring: {
      file: (env) => path.join(configFolder(env), 'Code', 'User', 'mcp.json'),
      format: json('servers'),
    },
    nextStep: 'In VS Code, run "MCP: List Servers" and start deskhand.',
  },
  codex: {
    title: 'Codex',
    file: (env) => path.join(env.CODEX_HOME || path.join(userFolder(env), '.codex'), 'config.toml'),
    format: codexToml,
    // Its default of 10 s may not be enough for the console to start.
    fields: { startup_timeout_sec: 40 },
    unattended: { default_tools_approval_mode: 'approve' },
    nextStep:
      'Start a new Codex session; /mcp then lists deskhand. For "codex exec", which cancels every call that Codex would ask you about, write it with --unattended.',
  },
  gemini: {
    title: 'Gemini CLI',
    file: (env) => path.join(env.GEMINI_CLI_HOME || userFolder(env), '.gemini', 'settings.json'),
    format: json('mcpServers'),
    unattended: { trust: true },
    nextStep:
      'Start Gemini CLI in a folder that it trusts; /mcp then lists deskhand. For "gemini -p", which leaves out every tool that it would ask you about, write it with --unattended.',
  },
  dsh: {
    title: 'DeepSeek Harness',
    file: (env) => path.join(env.DSH_HOME || path.join(userFolder(env), '.dsh'), 'cordis.patch.yml'),
    format: dshPatches,
    fields: { transport: 'stdio' },
    nextStep: 'Start dsh again; its tools are then called mcp__deskhand__….',
  },
};
