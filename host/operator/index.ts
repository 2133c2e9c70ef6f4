import path from 'node:path';
import { UPLOADS_FOLDER } from '../recording/library/retention.ts';
import { batchHandlers } from './batch-handlers.ts';
import { editingHandlers } from './editing-handlers.ts';
import { fleetHandlers } from './fleet-handlers.ts';
import { Transfers } from './transfers.ts';
import { Demo } from '../demo/demo.ts';
import { SelfTestRun } from '../demo/self-test-run.ts';
import type { ConsoleState } from '../contract/index.ts';
import { recordingHandlers } from './recording-handlers.ts';
import { workflowHandlers } from './workflow-handlers.ts';
import { liveHandlers } from './live-handlers.ts';
import { Operator } from './operator.ts';
import { ruleHandlers } from './rule-handlers.ts';
import { setupHandlers, type BrowserConsole } from './setup-handlers.ts';
import { teachingHandlers } from './teaching-handlers.ts';
import type { OperatorServices } from './services.ts';

export type { Operator };

/** The operator API with every group of commands. */
export function createOperator(
  services: OperatorServices,
  extras: () => Partial<ConsoleState> = () => ({}),
  browser?: BrowserConsole,
): Operator {
  const demo = new Demo(services);
  const selfTest = new SelfTestRun(services);
  const { stop } = services.authority;
  stop.changes.subscribe(() => stop.state && selfTest.stop());
  const live = liveHandlers(services);
  const treeOf = (window: number) => live.windowTree({ window }, '');
  const transfers = new Transfers(path.join(services.home, UPLOADS_FOLDER));
  const handlers = {
    ...live,
    ...workflowHandlers(services, treeOf),
    ...editingHandlers(services, treeOf),
    ...batchHandlers(services, transfers),
    ...fleetHandlers(services),
    ...recordingHandlers(services, transfers),
    ...ruleHandlers(services),
    ...setupHandlers(services, browser),
    ...teachingHandlers(services, (): boolean => operator.isWatched),
    startDemo: () => demo.start(),
    startSelfTest() {
      const stopped = stop.error();
      if (stopped) throw stopped;
      selfTest.start();
    },
  };
  const operator = new Operator(services, handlers, () => ({
    demo: demo.state,
    selfTest: selfTest.state,
    ...extras(),
  }));
  return operator;
}
