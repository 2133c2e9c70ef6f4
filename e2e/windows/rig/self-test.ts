import { cli } from '../../rig/agent.ts';
import type { Wine } from './wine.ts';

export async function selfTestOn(wine: Wine, flags: string[], variables?: Record<string, string>) {
  const { code, stdout, stderr } = await wine.runNode(
    cli,
    ['doctor', '--self-test', '--json', ...flags],
    variables,
  );
  if (!stdout) throw new Error(`The self-test ended with ${code}. ${stderr}`);
  return { code, checks: JSON.parse(stdout).checks };
}

export const namesWith = (checks, wanted) =>
  checks.filter(({ status }) => status === wanted).map(({ name }) => name);
