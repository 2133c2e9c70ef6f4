import path from 'node:path';
import { formCases, runFormCase } from '../conformance/form-cases.ts';
import { runTrials, type Trial } from '../conformance/trials.ts';
import { fixtureOver } from '../conformance/twins/fixture-process.ts';
import { faultsOf, runTwins, type TwinBench, type TwinResult } from '../conformance/twins/run-twins.ts';
import { widgetCases } from '../conformance/twins/widget-cases.ts';
import { until } from '../conformance/until.ts';
import type { Check, ErrorCode } from '../port/index.ts';
import { fieldOf, type Bench, type Part } from './bench.ts';
import { controlQuirks } from './control-quirks.ts';
import { compile, orderForms, start, type Toolkit } from './fixtures.ts';

/** The person's clipboard is only ever lent, as Notepad's trial does. */
const cases = formCases.filter(({ needs }) => needs !== 'own clipboard');

function onOrderForms(
  toolkit: Toolkit,
  trialsOn: (harness: ReturnType<typeof orderForms>, bench: Bench) => Trial[],
): Part {
  return (bench) => {
    let program = '';
    const build: Trial[1] = async (signal) => (
      (program = await compile(bench, toolkit, 'Order', signal)),
      'compiled'
    );
    return runTrials(
      [
        ['Build', build, 'essential'],
        ...trialsOn(
          orderForms(bench, () => program),
          bench,
        ),
      ],
      bench.stop,
    );
  };
}

export const formPart = (toolkit: Toolkit) =>
  onOrderForms(toolkit, (harness) =>
    cases.map((one): Trial => [one.name, () => runFormCase(one, harness).then(() => 'holds')]),
  );

export const quirkPart = (toolkit: Toolkit) =>
  onOrderForms(toolkit, (harness, { desktop }) => controlQuirks(desktop, harness));

/** Each job is a trial of its own, so that one which fails hides no other. */
export function twinPart(toolkit: Toolkit): Part {
  return (bench) => {
    let twins: TwinBench;
    const build: Trial[1] = async (signal) => {
      twins = await openTwins(bench, await compile(bench, toolkit, 'Twin', signal), signal);
      return 'compiled';
    };
    const jobs = widgetCases('win32').map((job): Trial => [
      job.name,
      async () => verdictOf((await runTwins(twins, [job]))[0] as TwinResult),
    ]);
    return runTrials([['Build', build, 'essential'], ...jobs], bench.stop);
  };
}

async function openTwins(bench: Bench, program: string, signal: AbortSignal): Promise<TwinBench> {
  const { desktop, stop } = bench;
  const { child } = await start(bench, program);
  const { handle: window } = await until('its window', signal, async () =>
    (await desktop.windows.list(signal)).find(
      ({ process, kind }) => process.pid === child.pid && kind === 'normal',
    ),
  );
  const fixture = fixtureOver(child);
  const apps = [path.parse(program).name];
  const agents = {
    'act and input': await bench.agent(apps, ['see', 'act', 'input']),
    'act alone': await bench.agent(apps, ['see', 'act']),
  };
  return {
    toolkit: 'windows',
    fixture: {
      ...fixture,
      // Windows does not let a program in the background bring itself forward.
      show: (scene) =>
        desktop.windows.operate(window, { type: 'activate' }, stop).then(() => fixture.show(scene)),
    },
    hands: (events) => desktop.input.send(events, window, stop),
    caller: (abilities) =>
      Promise.resolve(async (tool, args) => {
        const { text, isError } = await agents[abilities].call(tool, { window, ...args });
        const error = isError ? (text.split(':')[0] as ErrorCode) : undefined;
        return {
          confirmed: fieldOf(text, 'effect') === 'confirmed',
          route: fieldOf(text, 'route'),
          error,
          text,
        };
      }),
  };
}

/** What accessibility alone did is what a cell for Windows in the table of faithful routes would rest on. */
function verdictOf(result: TwinResult): Omit<Check, 'name'> {
  const { withInput, actAlone } = result;
  const faults = faultsOf('windows', result);
  if (faults.length) return { status: 'failed', detail: faults.join('\n') };
  const alone = actAlone.reply.error ?? (actAlone.same ? 'the same' : 'another model');
  const said = withInput.reply.confirmed ? 'confirmed' : 'not confirmed';
  return {
    status: withInput.reply.confirmed ? 'ok' : 'warning',
    detail: `as a person's by the ${withInput.reply.route} route, and ${said}; by accessibility alone, ${alone}`,
  };
}
