import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const toolSets = ['deskhand', 'ui-control', 'desktop', 'portmanteau', 'automata'];
const restRoutes = ['health', 'status', 'system/info', 'safety/status', 'tools/'];

/**
 * Every name that a program can use, as seen from outside a running host and its command. Each maps to whether it
 * must be given. A name's parent is what stands before its last " > ".
 */
export async function surfaceOf(command, { mcpUrl, agentToken }) {
  const names = new Map();
  const add = (parts, required = false) => names.set(parts.join(' > '), required);
  const run = async (...args) => (await promisify(execFile)(process.execPath, [command, ...args])).stdout;
  const headers = { authorization: `Bearer ${agentToken}` };

  function addSchema(parts, schema, definitions = {}) {
    const { properties = {}, required = [], items, additionalProperties } = schema;
    const kind = properties.type?.const;
    const at = kind ? [...parts, kind] : parts;
    if (kind) add(at);
    for (const value of schema.enum ?? []) add([...at, `=${value}`]);
    for (const [name, inner] of Object.entries(properties)) {
      if (kind && name === 'type') continue;
      add([...at, name], required.includes(name));
      addSchema([...at, name], inner);
    }
    const alternatives = [schema.anyOf, schema.oneOf, schema.allOf, items, additionalProperties].flat();
    for (const inner of alternatives) if (typeof inner === 'object') addSchema(at, inner);
    for (const [name, inner] of Object.entries(definitions)) addSchema([...parts, name], inner);
  }

  async function addCommand(words) {
    const help = (await run(...words, '--help')).replace(/\n {6,}/g, ' ');
    const parts = ['deskhand', ...words];
    add(parts);
    const needed = /^Usage: .*/.exec(help)[0].match(/<\w+>/g) ?? [];
    needed.forEach((_, index) => add([...parts, `argument ${index + 1}`], true));
    for (const [line, short, flag] of help.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+).*/gm)) {
      for (const name of [short, flag].filter(Boolean)) add([...parts, name]);
      const choices = /choices: ((?:"[^"]*"(?:, )?)+)/.exec(line)?.[1] ?? '';
      for (const [, value] of choices.matchAll(/"([^"]*)"/g)) add([...parts, flag, `=${value}`]);
    }
    const [, commands = ''] = help.split('\nCommands:\n');
    for (const [, name] of commands.matchAll(/^ {2}([a-z-]+)/gm))
      if (name !== 'help') await addCommand([...words, name]);
  }

  for (const set of toolSets) {
    const client = new Client({ name: 'surface', version: '1' });
    const url = new URL(`${mcpUrl}/${set}`);
    await client.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers } }));
    for (const { name, inputSchema } of (await client.listTools()).tools) {
      add([`${set} tools`, name]);
      addSchema([`${set} tools`, name], inputSchema);
    }
    if (set === 'automata') {
      const { content } = await client.callTool({ name: 'resources', arguments: { action: 'list' } });
      for (const id of JSON.parse(content[0].text)) add(['library', id]);
    }
    await client.close();
  }
  for (const route of restRoutes)
    if ((await fetch(new URL(`/api/v1/${route}`, mcpUrl), { headers })).ok) add(['GET', route]);
  const call = { method: 'POST', headers, body: '{"name":"automation_safety","arguments":{}}' };
  if ((await fetch(new URL('/api/v1/tools/call', mcpUrl), call)).ok) add(['POST', 'tools/call']);
  const workflow = JSON.parse(await run('check', '--schema'));
  addSchema(['workflow'], workflow, workflow.definitions);
  await addCommand([]);
  return names;
}

/** What a program that was written for `released` would now trip over. */
export function breaks(released, now) {
  const parentOf = (name) => name.slice(0, name.lastIndexOf(' > '));
  const existed = (name) => released.has(name) || !name.includes(' > ') || /^workflow > [A-Z]\w+$/.test(name);
  return [
    ...[...released.keys()].filter((name) => !now.has(name)).map((name) => `gone: ${name}`),
    ...[...now]
      .filter(([name, required]) => required && !released.get(name) && existed(parentOf(name)))
      .map(([name]) => `now required: ${name}`),
  ];
}

/** One name a line; a "!" in front marks one that must be given. */
export const parseSurface = (text) =>
  new Map(
    text
      .trim()
      .split('\n')
      .map((line) => [line.replace(/^!/, ''), line.startsWith('!')]),
  );
