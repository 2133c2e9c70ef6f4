import { quote } from '../../base/text.ts';
import type { Flow } from './load.ts';
import type { Written } from './lint-names.ts';
import { isLastingAnchor } from '../language/declarations.ts';

/**
 * A subflow's `launch` is not run. One that is written for a new window would work the person's instead, unless its
 * caller starts the application or hands it a window.
 */
export function checkSubflowLaunches(root: Flow, files: ReadonlyMap<Flow, Written[]>): void {
  const windowsOf = ({ workflow }: Flow) =>
    Object.keys(workflow.anchors).filter((name) => isLastingAnchor(workflow.anchors[name]));

  function check(flow: Flow): void {
    const shared = new Set(windowsOf(flow));
    flow.workflow.phases.forEach(({ name }, index) => {
      const subflow = flow.subflows.get(name);
      if (!subflow) return;
      check(subflow);
      const { launch } = subflow.workflow;
      const wantsNew = launch && (launch.wait !== 'match_any' || launch.wait_for);
      if (!wantsNew || windowsOf(subflow).some((anchor) => shared.has(anchor))) return;
      files.get(flow)?.[0]?.source.report(['phases', index, 'subflow'], {
        message: `The subflow works a new window of ${quote(launch.app ?? launch.exe ?? '')}, but a subflow's "launch" is not run.`,
        suggestion:
          'Put that "launch" in the workflow that you run, or mount the window here under the same name.',
      });
    });
  }
  if (!root.workflow.launch) check(root);
}
