// Answers what Windows knows by itself of windows and processes.
import { serveHelper } from '../helper/serve-helper.ts';
import type { Point, WindowOperation } from '../port/index.ts';
import { runsElevated } from './system/access.ts';
import { ancestorsOf, connectedFrom, listening } from './system/processes.ts';
import { desktopObstacle, hasPhysicalPixels, requireDesktop, usePhysicalPixels } from './system/session.ts';
import { listMonitors, windowAt } from './system/window-facts.ts';
import { listWindows } from './system/window-list.ts';
import { operate, restack } from './system/window-operations.ts';

function onDesktop<Argument, Result>(method: (argument: Argument) => Result) {
  return (argument: Argument) => {
    requireDesktop();
    return method(argument);
  };
}

const api = {
  list: onDesktop(listWindows),
  at: onDesktop((point: Point) => windowAt(point)),
  monitors: onDesktop(listMonitors),
  operate: ({ window, operation }: { window: number; operation: WindowOperation }, signal: AbortSignal) =>
    operate(window, operation, signal),
  restack: ({ window, below }: { window: number; below?: number }) => restack(window, below),
  ancestors: ancestorsOf,
  connectedFrom: (ports: [client: number, server: number]) => connectedFrom(...ports),
  listening,
  facts: () => ({
    obstacle: desktopObstacle(),
    physicalPixels: hasPhysicalPixels(),
    elevated: runsElevated(),
    monitors: listMonitors(),
  }),
};

export type DesktopApi = typeof api;

usePhysicalPixels();
serveHelper(api);
