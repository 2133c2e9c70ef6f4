import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { quote } from '../../base/text.ts';
import { certainPhases, certainSteps, workflowParts, type Part } from '../format/walk.ts';
import { mistake } from '../language/mistake.ts';
import { fill, tokensIn } from '../language/template.ts';
import { flowsIn, type Flow } from '../format/load.ts';
import { bindParams, staticLookup } from '../language/variables.ts';
import type { Item } from './rows.ts';

/** The same for every spelling of one file's path, whether or not the file is there yet. */
export function fileIdentity(file: string): string {
  const real = (place: string): string =>
    existsSync(place) || path.dirname(place) === place
      ? realpathSync.native(place)
      : path.join(real(path.dirname(place)), path.basename(place));
  return process.platform === 'win32' ? real(file).toLowerCase() : real(file);
}

export function sameFileTwice(file: string, first: string, second: string) {
  return mistake(
    `The rows ${quote(first, 40)} and ${quote(second, 40)} would both write ${quote(file, 400)}, so one would replace the other.`,
    'Put the key in the path that is written, as in "out-{param.id}.csv", with a param named after the key column.',
  );
}

const writesFile = (node: Part['node']) => node.type === 'WriteOutput' || node.type === 'WriteTable';

function certainWrites(flow: Flow, given: Record<string, string>, env: NodeJS.ProcessEnv): string[] {
  const lookup = staticLookup(flow, bindParams(flow, given, env), env);
  const isKnown = (text: string) => tokensIn(text).every((token) => lookup(token) !== undefined);
  return certainPhases(flow.workflow).flatMap((phase) => {
    const subflow = flow.subflows.get(phase.name);
    const passed = Object.entries(phase.params ?? {});
    if (subflow && passed.every(([, text]) => isKnown(text)))
      return certainWrites(
        subflow,
        Object.fromEntries(passed.map(([name, text]) => [name, fill(text, lookup)])),
        env,
      );
    return certainSteps(phase).flatMap(({ action }) =>
      writesFile(action) && isKnown(action.path) ? fill(action.path, lookup) : [],
    );
  });
}

/** Refuses a batch in which two rows are sure to write one file. What only a run can tell is refused at its step. */
export async function requireOwnFiles(
  flow: Flow,
  items: readonly Item[],
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const parts = flowsIn(flow).flatMap(({ workflow }) => workflowParts(workflow));
  if (!parts.some(({ node }) => writesFile(node))) return;
  const writers = new Map<string, string>();
  for (const { key, params } of items) {
    for (const file of certainWrites(flow, params, env).map((written) => path.resolve(cwd, written))) {
      const identity = fileIdentity(file);
      const first = writers.get(identity) ?? key;
      if (first !== key) throw sameFileTwice(file, first, key);
      writers.set(identity, key);
    }
    await nextTurn();
  }
}
