import path from 'node:path';
import { openDesktop } from '../../../native/index.ts';
import { DeskhandError, type Finding } from '../../contract/index.ts';
import { resolveHome } from '../../base/home.ts';
import { defaultBrowser } from '../../workflow/targets/browser.ts';
import { formatFinding } from '../../workflow/format/findings.ts';
import { workflowJsonSchema } from '../../workflow/format/schema.ts';
import { mistake } from '../../workflow/language/mistake.ts';
import { Library } from '../../workflow/library.ts';
import { checkWorkflow, type Loaded } from '../../workflow/format/load.ts';
import { formatRules, rulesFor } from '../../workflow/runs/permission.ts';
import { Plan } from '../../workflow/runs/plan.ts';
import { printableJson } from '../../base/text.ts';

interface CheckOptions {
  json?: boolean;
  rule?: boolean;
  schema?: boolean;
}

async function ruleOf(loaded: Loaded): Promise<string> {
  const desktop =
    loaded.flow.workflow.launch &&
    (await openDesktop({ driver: (await import('../../host.ts')).driverFrom(process.env) }));
  const installed = (await desktop?.processes.installed(AbortSignal.timeout(10_000)).catch(() => [])) ?? [];
  await desktop?.close();
  const plan = new Plan({
    windows: [],
    installed,
    cwd: process.cwd(),
    home: resolveHome(),
    browserApp: defaultBrowser(),
  });
  plan.include(loaded.flow, {});
  return formatRules(rulesFor(loaded, plan));
}

export async function check(names: string[], { json, rule, schema }: CheckOptions): Promise<void> {
  if (schema) return console.log(printableJson(workflowJsonSchema(), 2));
  if (!names.length) throw mistake('Name at least one workflow file.');
  const library = new Library(resolveHome());
  const results: { file: string; ok: boolean; hash?: string; findings: Finding[]; error?: string }[] = [];
  for (const name of names) {
    try {
      const found = library.resolve(name, process.cwd());
      const file = found === path.resolve(name) ? name : found;
      const { flow, findings, hash } = checkWorkflow(
        { file },
        { libraries: library.folders, env: process.env },
      );
      results.push({ file, ok: !!flow, hash, findings });
      if (json) continue;
      for (const finding of findings) console.error(`${formatFinding(finding)}\n`);
      if (flow) console.log(rule ? await ruleOf({ flow, findings, hash }) : `${name}: ok`);
    } catch (thrown) {
      const { message, hint } = DeskhandError.from(thrown);
      results.push({ file: name, ok: false, findings: [], error: message });
      if (!json) console.error(`error: ${message}\n${hint ? `${hint}\n` : ''}`);
    }
  }
  if (json) console.log(printableJson(results, 2));
  process.exitCode = results.every(({ ok }) => ok) ? 0 : 1;
}
