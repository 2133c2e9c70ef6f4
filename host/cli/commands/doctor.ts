import { checkLines, DeskhandError, type Check } from '../../contract/index.ts';
import { defaultHomes, resolveHome } from '../../base/home.ts';
import { isSwitchedOn } from '../../session/pipeline/restrictions.ts';
import { setUpExtension, type ExtensionOptions } from '../shell-extension.ts';
import { withOperator } from '../with-operator.ts';
import { printableJson } from '../../base/text.ts';

interface DoctorOptions extends ExtensionOptions {
  json?: boolean;
  selfTest?: boolean;
  only?: string[];
  report?: string;
}

export async function doctor({ json, selfTest, ...options }: DoctorOptions): Promise<void> {
  if (selfTest) return printChecks(await (await import('../self-test.ts')).runSelfTest(options), json);
  if (options.only || options.report)
    throw new DeskhandError('invalid_request', '--only and --report need --self-test.');
  const checks = await withOperator(async (operator, attached) => {
    const setUp = await setUpExtension(operator, options, !json).then(() => [], failure('Extension'));
    return [
      hostCheck(attached),
      ...setUp,
      ...otherHomeChecks(),
      ...(await operator.call('diagnose', {})),
      ...bypassCheck(),
    ];
  }).catch(failure('Host'));
  printChecks(checks, json);
}

function failure(name: string): (error: unknown) => Check[] {
  return (error) => {
    const { message, hint } = DeskhandError.from(error);
    return [{ name, status: 'failed', detail: message, fix: hint }];
  };
}

function printChecks(checks: readonly Check[], json = false): void {
  const ready = checks.every(({ status }) => status !== 'failed');
  console.log(json ? printableJson({ ready, checks }, 2) : checkLines(checks));
  if (!ready) process.exitCode = 1;
}

function otherHomeChecks(): Check[] {
  const fix = "To use it, set DESKHAND_HOME to it in your account's environment variables.";
  return defaultHomes()
    .slice(1)
    .map((home) => ({ name: 'Another home', status: 'warning', detail: `${home} is not in use.`, fix }));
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
