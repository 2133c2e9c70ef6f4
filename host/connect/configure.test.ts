import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { temporaryHome } from '../../e2e/rig/mock-host.ts';
import { knownClients } from '../contract/index.ts';
import { clients } from './clients.ts';
import { describeClient, writeClient } from './configure.ts';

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
  vscode: jsonWith('servers'),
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
  ['codex', 'mcp_servers = { other = { command = "x" } }', /not written as \[mcp_servers.NAME\]/],
  ['dsh', 'a: 1', /not a list/],
])('%s: a file that cannot be followed is left alone (%#)', (client, content, cause) => {
  const { options, file } = userWith(client, content);
  expect(describeClient(client, options).problem).toMatch(cause);
  expect(() => writeClient(client, options)).toThrow(cause);
  expect(readFileSync(file)).toEqual(Buffer.from(content));
  expect(readdirSync(path.dirname(file))).toHaveLength(1);
});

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
      const once = format.write('', { command: first, args: [first] });
      const entry = { command: second, args: [second] };
      expect(format.read(format.write(once, entry))).toMatchObject(entry);
    }),
  );
});
