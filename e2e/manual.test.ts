// The manual's examples are run, or checked by the parser that would read them.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import manifest from '../package.json' with { type: 'json' };
import { parsePolicy } from '../host/authority/policy/policy-file.ts';
import { checkWorkflow } from '../host/workflow/format/load.ts';
import { packageRoot } from '../native/helper/package-root.ts';
import { cli } from './rig/agent.ts';
import { mockHost } from './rig/mock-host.ts';

const names = [
  'README.md',
  ...readdirSync(path.join(packageRoot, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const pages = names.map((name) => ({ name, text: readFileSync(path.join(packageRoot, name), 'utf8') }));

const everywhere = (pattern) =>
  pages.flatMap(({ name, text }) => [...text.matchAll(pattern)].map(([, found]) => ({ name, found })));
const blocks = (language) => everywhere(new RegExp(`^\`\`\`${language}\\n([^]*?)^\`\`\``, 'gm'));

test('every link leads somewhere, and the README leads to every page', () => {
  const links = everywhere(/\]\((?!https?:|#)([^)#]+)/g);
  expect(
    links.filter(({ name, found }) => !existsSync(path.join(packageRoot, path.dirname(name), found))),
  ).toEqual([]);
  expect(names.slice(1).filter((page) => !pages[0].text.includes(`(${page})`))).toEqual([]);
});

test('every npm script, command and flag that is named exists', async () => {
  expect(everywhere(/npm run ([\w:-]+)/g).filter(({ found }) => !manifest.scripts[found])).toEqual([]);
  const helps = new Map();
  const help = async (words) =>
    (await promisify(execFile)(process.execPath, [cli, ...words, '--help'])).stdout;
  for (const { name, found } of everywhere(/(?:^|`)deskhand ([a-z][^`\n#]*)/gm)) {
    const words = /^((?:trajectory|fleet) [a-z]+|[a-z-]+)/.exec(found)[1].split(' ');
    const key = words.join(' ');
    if (!helps.has(key)) helps.set(key, await help(words));
    for (const part of [`deskhand ${key}`, ...(found.match(/--[a-z-]+/g) ?? [])])
      expect(helps.get(key), `${name}: ${found}`).toContain(part);
  }
});

test('every policy and workflow is valid, and all JSON and YAML parses', () => {
  const yaml = blocks('yaml').map(({ name, found }) => ({ name, found, content: parse(found) }));
  const policies = yaml.filter(({ content }) => content.version && content.allow);
  const workflows = yaml.filter(({ content }) => content.name && content.phases);
  expect([policies.length > 0, workflows.length > 0]).toEqual([true, true]);
  for (const { name, found } of policies) expect(parsePolicy(found).problem, name).toBeUndefined();
  for (const { name, found } of workflows)
    expect(checkWorkflow({ yaml: found, folder: packageRoot }).findings, name).toEqual([]);
  for (const { name, found } of blocks('json')) expect(() => JSON.parse(found), name).not.toThrow();
});

test("the agents' page's task enters an order", async () => {
  const calls = JSON.parse(blocks('json').find(({ name }) => name === 'docs/agents.md').found);
  const host = mockHost({ allow: [] });
  const agent = await host.agent();
  const answered = host.answer('allow');
  for (const { tool, ...args } of calls) await agent.ok(tool, args);
  await answered;
  expect(host.form.state).toMatchObject({ giftWrap: true, orders: [{ customer: 'Zoë' }] });
});
