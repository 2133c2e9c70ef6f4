import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { temporaryHome } from '../../e2e/rig/mock-host.ts';
import { knownClients } from '../contract/index.ts';
import { launcher } from '../client/launcher.ts';
import { clients } from './clients.ts';
import { describeClient, writeClient } from './configure.ts';
import { withEntry } from './formats/format.ts';

function userWith(client, content?) {
  const folder = temporaryHome();
  const options = { home: path.join(folder, 'state'), env: { HOME: folder, USERPROFILE: folder } };
  const { file } = describeClient(client, options);
  if (content !== undefined) {
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
  }
  return { folder, options, file, text: () => readFileSync(file, 'utf8') };
}

const jsonWith = (key) =>
  `\ufeff{\r\n\t// mine\r\n\t"big": 12345678901234567890,\r\n\t"${key}": {\r\n\t\t"other": {\r\n\t\t\t"command": "x"\r\n\t\t}\r\n\t}\r\n}\r\n`;
const existing = {
  'claude-code': jsonWith('mcpServers'),
  'claude-desktop': jsonWith('mcpServers'),
  cursor: jsonWith('mcpServers'),
  vscode: jsonWith('mcpServers'),
  gemini: jsonWith('mcpServers'),
  codex: '# mine\nmodel = "x"\n\n[mcp_servers.other] # too\ncommand = "x"\n',
  dsh: "# mine\n- insert:\n    - id: other\n      name: 'x'\n      config:\n        key: !!js process.env.KEY\n",
};

test.each(knownClients)('%s: showing writes nothing, and writing keeps every line and a backup', (client) => {
  const empty = userWith(client);
  expect(describeClient(client, empty.options).status).toBe('absent');
  expect(readdirSync(empty.folder)).toEqual([]);
  expect(writeClient(client, empty.options).backup).toBeUndefined();
  expect(empty.text().trimEnd()).toBe(describeClient(client, empty.options).configuration);

  const { options, text, file } = userWith(client, existing[client]);
  const { mode } = statSync(file);
  expect(readFileSync(writeClient(client, options).backup, 'utf8')).toBe(existing[client]);
  expect(text().split('\n')).toEqual(expect.arrayContaining(existing[client].split('\n')));
  expect(clients[client].format.read(text().replace('\ufeff', ''))).toMatchObject({
    command: process.execPath,
    args: [expect.stringMatching(/cli\.js$/), 'mcp', '--client', client],
    env: { DESKHAND_HOME: options.home },
  });
  expect(statSync(file).mode).toBe(mode);
  expect(describeClient(client, options).status).toBe('written');
  expect(writeClient(client, options).backup).toBeUndefined();
});

test.each([
  ['cursor', '{"mcpServers": {"deskhand": {"command": "old", "env": {"DESKHAND_DRY_RUN": "1"}}}}', '"1"'],
  [
    'codex',
    '[mcp_servers.deskhand]\ncommand = "old"\n[mcp_servers.deskhand.env]\nDESKHAND_DRY_RUN = "1"\n\n# next\n[tui]\na = 1\n',
    '# next\n[tui]\na = 1',
  ],
  [
    'dsh',
    '- insert:\n    - name: "@deepseek-ai/dsh-mcp-client"\n      config:\n        serverName: deskhand\n        command: old\n        env:\n          DESKHAND_DRY_RUN: !!js process.env.DRY\n',
    '!!js process.env.DRY',
  ],
])('%s: an earlier entry is updated, and keeps the variables that narrow it', (client, content, kept) => {
  const { options, text } = userWith(client, content);
  expect(describeClient(client, options).status).toBe('different');
  writeClient(client, options);
  expect(text()).not.toMatch(/\bold\b/);
  expect(text()).toContain(kept);
  expect(clients[client].format.read(text()).env).toHaveProperty('DESKHAND_DRY_RUN');
  expect(describeClient(client, options).status).toBe('written');
});

test.each([
  ['cursor', '{\n"mcpServers": {', /Line 2 is not JSON/],
  ['cursor', '{"mcpServers": []}', /"mcpServers" is not an object/],
  ['cursor', Buffer.from('\ufeff{}', 'utf16le'), /utf-8/],
  ['codex', 'model = ', /TOML/],
  ['codex', 'mcp_servers = { other = { command = "x" } }', /cannot be edited in place/],
  ['dsh', 'a: 1', /not a list/],
])('%s: a file that cannot be followed is left alone (%#)', (client, content, cause) => {
  const { options, file } = userWith(client, content);
  expect(describeClient(client, options).problem).toMatch(cause);
  expect(() => writeClient(client, options)).toThrow(cause);
  expect(readFileSync(file)).toEqual(Buffer.from(content));
  expect(readdirSync(path.dirname(file))).toHaveLength(1);
});

const [script] = launcher().args;
const othersOnly = {
  cursor: [
    '{"mcpServers":{"other":{"n":1.50,"e":1E3,"id":12345678901234567890}}}',
    '{ // mine\n  "mcpServers": { // these\n    "other": { "n": 1.50 } // that one\n  },\n}',
    '// nothing yet',
    '{"a": 1, "mcpServers": { /* none */ }}',
  ],
  codex: [
    'id = 9223372036854775807\nhex = 0x1F # why\n\n\n[mcp_servers.other]\nn = 1_000   \n\n\n',
    'note = """\n[mcp_servers.deskhand]\ncommand = "x"\n"""',
  ],
  dsh: [
    '- insert:\n  -   id: other   # why\n      config: {port: 010, id: 12345678901234567890, n: 1.50}\n      text: >\n        a\n        b',
    '# none yet\n[]\n',
    '[{insert: [{id: other, port: 010}]}]',
    '  - insert: []\n',
  ],
};

test.each(Object.entries(othersOnly).flatMap(([client, texts]) => texts.map((text) => [client, text])))(
  '%s: a new entry is one run of added bytes (%#)',
  (client, content) => {
    const { options, text } = userWith(client, content);
    writeClient(client, options);
    const before = content.replace('\n[]', '\n');
    let same = 0;
    while (same < before.length && before[same] === text()[same]) same++;
    expect(text().endsWith(before.slice(same))).toBe(true);
    expect(describeClient(client, options).status).toBe('written');
  },
);

test.each([
  [
    'gemini',
    '{"mcpServers": {"deskhand": {\n  // mine\n  "command": "node", "timeout": 1E4,\n  "args": ["--no-warnings", SCRIPT, "mcp", /* rules */ "--client", "billing", "--tools=desktop"],\n  "env": {"DESKHAND_HOME": HOME}}}}',
  ],
  [
    'codex',
    '[mcp_servers."deskhand"] # mine\ncommand = \'node\'\ntool_timeout_sec = 1_00\nargs = [ SCRIPT, "mcp", "--client", "billing", "--tools", "desktop" ] # rules [x]\nenv = { DESKHAND_HOME = HOME }\n\n[mcp_servers.other]\nn = 0o10\n',
  ],
  [
    'dsh',
    '- insert:\n  - name: "@deepseek-ai/dsh-mcp-client"\n    config:\n      serverName: deskhand\n      command: node\n      port: 010\n      args:\n      - SCRIPT # mine\n      - mcp\n      - --client\n      - billing\n      - --tools\n      - desktop\n      env: {DESKHAND_HOME: HOME}\n',
  ],
])("%s: after Deskhand has moved, only its path changes, and the user's flags stay", (client, template) => {
  const { options, file, text } = userWith(client, '');
  const filled = (cli) =>
    template.replace('SCRIPT', JSON.stringify(cli)).replace(/\bHOME\b/, JSON.stringify(options.home));
  writeFileSync(file, filled('/old/place/dist/cli.js'));
  writeClient(client, options);
  expect(text()).toBe(filled(script));
  writeClient(client, { ...options, tools: 'automata' });
  expect(text()).toBe(filled(script).replace('desktop', client === 'dsh' ? '"automata"' : 'automata'));
});

test.each([
  ['codex', '[mcp_servers]\ndeskhand = { command = "old" } # mine\n'],
  ['codex', 'mcp_servers.deskhand.command = "old" # mine\n[tui]\n'],
  ['codex', '[mcp_servers.deskhand] # mine\nargs = [\n  "x", # why\n]\n[mcp_servers.deskhand.env]'],
  ['dsh', '- insert:\n  - name: "@deepseek-ai/dsh-mcp-client" # mine\n    config: {serverName: deskhand}\n'],
  [
    'dsh',
    '- insert:\n  - name: "@deepseek-ai/dsh-mcp-client"\n    config:\n      serverName: deskhand\n      args:\n      - x\n      command: !!js where() # mine\n',
  ],
])('%s: an entry in any spelling is completed (%#)', (client, content) => {
  const { options, text } = userWith(client, content);
  writeClient(client, options);
  expect(clients[client].format.read(text())).toMatchObject({
    command: process.execPath,
    args: [script, 'mcp', '--client', client],
    env: { DESKHAND_HOME: options.home },
  });
  expect(text()).toMatch(/# mine/);
  expect(text()).not.toContain('!!js');
});

test('a read-only file is left alone, with no backup beside it', () => {
  const { options, file, text } = userWith('cursor', '{}');
  chmodSync(file, 0o444);
  expect(() => writeClient('cursor', options)).toThrow(/read-only/);
  expect([text(), readdirSync(path.dirname(file))]).toEqual(['{}', ['mcp.json']]);
});

test("VS Code's entry goes to the file that it keeps, with what narrowed the one that it is retiring", () => {
  const { options, file, text } = userWith('vscode');
  const old = clients.vscode.retiring.file(options.env);
  const deskhand = {
    command: process.execPath,
    args: [script, 'mcp', '--client', 'intern'],
    env: { DESKHAND_DRY_RUN: '1' },
  };
  mkdirSync(path.dirname(old), { recursive: true });
  writeFileSync(old, JSON.stringify({ servers: { deskhand } }));
  writeClient('vscode', options);
  expect(file).toBe(path.join(options.env.HOME, '.copilot', 'mcp-config.json'));
  expect(JSON.parse(text()).mcpServers.deskhand).toMatchObject(deskhand);
  expect(describeClient('vscode', options).nextStep).toContain(old);
});

test.each([
  ['codex', { default_tools_approval_mode: 'approve' }],
  ['gemini', { trust: true }],
])(
  '%s: its own approvals are turned off only when that is asked for, and then stay off',
  (client, setting) => {
    const { options, text } = userWith(client);
    writeClient(client, options);
    expect(clients[client].format.read(text())).not.toMatchObject(setting);
    writeClient(client, { ...options, unattended: true });
    writeClient(client, options);
    expect(clients[client].format.read(text())).toMatchObject(setting);
  },
);

test.runIf(process.platform !== 'win32')('a linked file stays a link', () => {
  const { options, folder, file } = userWith('claude-code');
  writeFileSync(path.join(folder, 'dotfile'), '{}');
  symlinkSync(path.join(folder, 'dotfile'), file);
  writeClient('claude-code', options);
  expect(lstatSync(file).isSymbolicLink()).toBe(true);
  expect(readFileSync(path.join(folder, 'dotfile'), 'utf8')).toContain('deskhand');
});

test("Claude Desktop's entry goes to its MSIX package's own copy of the file, once it has one", () => {
  const { folder, options, file } = userWith('claude-desktop');
  options.env.LOCALAPPDATA = folder;
  expect(describeClient('claude-desktop', options).file).toBe(file);
  const copy = path.join(
    folder,
    'Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude',
    path.basename(file),
  );
  mkdirSync(path.dirname(copy), { recursive: true });
  writeFileSync(copy, '{"preferences": {}}');
  writeClient('claude-desktop', options);
  expect(JSON.parse(readFileSync(copy, 'utf8')).mcpServers.deskhand.args).toContain('claude-desktop');
});

test('any path stays text in every format', () => {
  const text = fc.oneof(fc.string({ unit: 'grapheme' }), fc.string(), fc.constant('C:\\a "b"\n[c]\n# d'));
  fc.assert(
    fc.property(fc.constantFrom(...knownClients), text, text, (client, first, second) => {
      const { format } = clients[client];
      const once = withEntry(format, '', { command: first, args: [first] });
      const entry = { command: second, args: [second] };
      expect(format.read(withEntry(format, once, entry))).toMatchObject(entry);
    }),
  );
});

test.runIf(process.platform === 'linux')(
  'Claude Desktop must have quit first, since it would erase the entry (anthropics/claude-code#90101)',
  () => {
    const home = temporaryHome();
    const options = { home, env: { HOME: home } };
    const { file } = describeClient('claude-desktop', options);
    const lock = path.join(path.dirname(file), 'SingletonLock');
    mkdirSync(path.dirname(file), { recursive: true });
    symlinkSync(`machine-${process.pid}`, lock);
    expect(() => writeClient('claude-desktop', options)).toThrow('Claude Desktop is running');
    expect(describeClient('claude-desktop', options).status).toBe('absent');
    rmSync(lock);
    writeClient('claude-desktop', options);
    expect(describeClient('claude-desktop', options).status).toBe('written');
  },
);
