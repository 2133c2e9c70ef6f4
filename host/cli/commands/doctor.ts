import { loadSelfTest } from '../../../native/index.ts';
import { DeskhandError, type Check } from '../../contract/index.ts';
import { resolveHome } from '../../base/home.ts';
import { isSwitchedOn } from '../../session/pipeline/restrictions.ts';
import { version } from '../../base/version.ts';
import { withOperator } from '../with-operator.ts';
import { printableJson } from '../../base/text.ts';

export async function doctor({ json, selfTest }: { json?: boolean; selfTest?: boolean }): Promise<void> {
  if (selfTest) return runSelfTest(json);
  const checks = await withOperator(async (operator, attached) => [
    hostCheck(attached),
    ...(await operator.call('diagnose', {})),
    ...bypassCheck(),
  ]).catch((error: unknown): Check[] => {
    const { message, hint } = DeskhandError.from(error);
    return [{ name: 'Host', status: 'failed', detail: message, fix: hint }];
  });
  printChecks(checks, json);
}

async function runSelfTest(json?: boolean): Promise<void> {
  const run = await loadSelfTest();
  console.error('Driving Notepad for about a minute. Leave the mouse and keyboard alone; Escape stops it.');
  printChecks(
    [
      { name: 'Deskhand', status: 'ok', detail: `${version} on Node ${process.versions.node}.` },
      ...(await run()),
    ],
    json,
  );
}

function printChecks(checks: readonly Check[], json = false): void {
  const ready = checks.every(({ status }) => status !== 'failed');
  const lines = checks.map(
    ({ status, name, detail, fix }) =>
      `${status.padEnd(8)}${name}: ${detail}${fix ? `\n${' '.repeat(8)}Fix: ${fix}` : ''}`,
  );
  console.log(json ? printableJson({ ready, checks }, 2) : lines.join('\n'));
  if (!ready) process.exitCode = 1;
}

function hostCheck(running: boolean): Check {
  const detail = `${running ? 'Running' : 'Not running; "deskhand" or "deskhand serve" starts it'}. Its home is ${resolveHome()}.`;
  return { name: 'Host', status: 'ok', detail };
}

function bypassCheck(): Check[] {
  const name = ['WINDOWS_COMPUTER_USE_MCP_BYPASS_HITL', 'BYPASS_HITL'].find((one) =>
    isSwitchedOn(process.env[one]),
  );
  if (!name) return [];
  const fix =
    'To work without prompts, add a standing rule to policy.yaml, such as {app: notepad, can: [see, act, input]}.';
  return [{ name, status: 'warning', detail: 'It grants nothing here: only the operator can.', fix }];
}
