import { sandboxProblem } from '../client/console-sandbox.ts';
import type { Check } from '../contract/index.ts';
import { plural } from '../base/text.ts';
import { checkRules } from './rule-handlers.ts';
import type { OperatorServices } from './services.ts';

export async function diagnose(services: OperatorServices, signal: AbortSignal): Promise<Check[]> {
  return [
    ...(await services.desktops.main.native.diagnose(signal)),
    ...(await sandboxCheck()),
    policyCheck(services),
    ...(await ruleChecks(services)),
    ...guardChecks(services),
    stopCheck(services),
  ];
}

async function sandboxCheck(): Promise<Check[]> {
  const problem = await sandboxProblem();
  if (!problem) return [];
  const detail = `${problem.cause} The console is served to a browser, with no tray or overlays.`;
  return [{ name: 'Console window', status: 'warning', detail, fix: problem.cure }];
}

function guardChecks({ guards, authority }: OperatorServices): Check[] {
  guards.look();
  return guards
    .notices()
    .filter(({ file }) => file !== authority.policy.view().file)
    .map(({ file, problem, digest }) => ({
      name: file,
      status: digest ? 'warning' : 'failed',
      detail: problem,
      fix: digest && 'Undo that edit, or accept it at the top of the console.',
    }));
}

function policyCheck({ authority: { policy } }: OperatorServices): Check {
  const name = 'Standing rules';
  const { file, rules, waiting } = policy.view();
  const problem = policy.describeProblem();
  if (problem)
    return {
      name,
      status: 'failed',
      detail: problem,
      fix: 'Correct that line. Until then the file allows nothing.',
    };
  if (!waiting) return { name, status: 'ok', detail: `${plural(rules.length, 'rule')} in ${file}` };
  return {
    name,
    status: 'warning',
    detail: `${file} was edited to allow more, and that waits for you.`,
    fix: "Accept or reject the edit on the console's Access page.",
  };
}

async function ruleChecks(services: OperatorServices): Promise<Check[]> {
  const problems = await checkRules(services, services.authority.policy.view().rules);
  const dead = problems.flatMap(([problem], index) => (problem ? { problem, number: index + 1 } : []));
  return dead.slice(0, 10).map(({ problem, number }) => ({
    name: `Standing rule ${number}`,
    status: 'warning',
    detail: 'It can never match.',
    fix: problem.message,
  }));
}

function stopCheck({ authority: { stop }, restrictions }: OperatorServices): Check {
  const name = 'Stop';
  if (stop.state) {
    const fix = 'Press Resume in the console, or run "deskhand resume".';
    return { name, status: 'warning', detail: `All work is stopped. ${stop.state.description}`, fix };
  }
  if (!restrictions.killSwitch) return { name, status: 'ok', detail: 'Agents may work within their grants.' };
  return {
    name,
    status: 'warning',
    detail: 'The kill switch is on.',
    fix: 'Start the host without DESKHAND_KILL_SWITCH.',
  };
}
