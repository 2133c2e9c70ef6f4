import { Demo } from '../demo/demo.ts';
import type { ConsoleState } from '../contract/index.ts';
import type { Engine } from '../engine.ts';
import { recordingHandlers } from '../recording/handlers.ts';
import { workflowHandlers } from '../workflow/handlers.ts';
import { liveHandlers } from './live-handlers.ts';
import { Operator } from './operator.ts';
import { setupHandlers, type BrowserConsole } from './setup-handlers.ts';

export type { Operator };

/** The operator API with every group of commands. */
export function createOperator(
  engine: Engine,
  extras: () => Partial<ConsoleState> = () => ({}),
  browser?: BrowserConsole,
): Operator {
  const demo = new Demo(engine);
  const live = liveHandlers(engine);
  const handlers = {
    ...live,
    ...workflowHandlers(engine, (window) => live.windowTree({ window })),
    ...recordingHandlers(engine),
    ...setupHandlers(engine, browser),
    startDemo: () => demo.start(),
  };
  return new Operator(engine, handlers, () => ({ demo: demo.state, ...extras() }));
}
