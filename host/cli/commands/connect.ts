import { describeClient, shellCommand, writeClient, type SetupOptions } from '../../connect/configure.ts';
import { DeskhandError, knownClients, type ConsoleState, type KnownClient } from '../../contract/index.ts';
import { resolveHome } from '../../base/home.ts';
import { loadToolSet } from '../../mcp/tool-sets.ts';
import { quote } from '../../base/text.ts';
import { withOperator } from '../with-operator.ts';

interface ConnectOptions {
  write?: boolean;
  tools?: string;
  unattended?: boolean;
  http?: boolean;
  revoke?: boolean;
}

const statusWords = {
  absent: 'not set up',
  written: 'set up',
  different: 'set up differently',
  unreadable: 'cannot be read',
};

export async function connect(name: string | undefined, options: ConnectOptions): Promise<void> {
  const { write, tools, unattended, http, revoke } = options;
  const setup = { home: resolveHome(), tools, unattended };
  if (tools) await loadToolSet(tools);
  if (name === undefined) {
    if (write || unattended || http || revoke) throw new DeskhandError('invalid_request', 'Name the client.');
    return list(setup);
  }
  if (http) return issue(name, tools);
  if (revoke) {
    await withOperator((operator) => operator.call('revokeToken', { client: name }));
    return console.log(`The token of ${name} is revoked, and its sessions have ended.`);
  }
  const client = knownClients.find((known) => known === name);
  if (client) return write ? writeFile(client, setup) : show(client, setup);
  throw new DeskhandError('invalid_request', `${quote(name, 80)} is none of ${knownClients.join(', ')}.`, {
    hint: `Give any other client this command as its server, or a token from --http:\n${shellCommand('my-agent', setup)}`,
  });
}

function list(setup: SetupOptions): void {
  for (const client of knownClients) {
    const { status, file } = describeClient(client, setup);
    console.log(`${client.padEnd(16)}${statusWords[status].padEnd(20)}${file}`);
  }
}

/** Only the configuration goes to stdout, so that it can be piped. */
function show(client: KnownClient, setup: SetupOptions): void {
  const { title, file, configuration, status, problem } = describeClient(client, setup);
  console.error(`${title} reads this from ${file}:\n`);
  console.log(configuration);
  const advice = 'Nothing was changed. With --write it is added there, and a backup is kept.';
  console.error(`\n${problem ?? (status === 'written' ? 'It is there already.' : advice)}`);
}

function writeFile(client: KnownClient, setup: SetupOptions): void {
  const { file, backup } = writeClient(client, setup);
  console.log(`Deskhand is in ${file}.`);
  if (backup) console.log(`The file as it was: ${backup}`);
  console.log(describeClient(client, setup).nextStep);
}

function issue(client: string, tools?: string): Promise<void> {
  return withOperator(async (operator) => {
    const token = await operator.call('issueToken', { client });
    const { mcpUrl, settings } = await new Promise<ConsoleState>((resolve) => operator.subscribe(resolve));
    console.log(`url: ${mcpUrl ?? `http://127.0.0.1:${settings.port}/mcp`}${tools ? `/${tools}` : ''}`);
    console.log(`Authorization: Bearer ${token}`);
    console.error(`\nThe token is shown only now. It lasts until you run this again, or with --revoke.`);
  });
}
