import { flatten, isBrowser, type Control } from '../../contract/index.ts';
import { WindowReader } from '../reading/window-reader.ts';
import type { Step } from '../pipeline/step.ts';
import { reachOf } from '../reading/reach.ts';
import type { Plan } from '../targets/plan.ts';

const SCHEME =
  /^\s*(file|chrome|chrome-\w+|edge|brave|vivaldi|about|view-source|data|javascript|devtools|filesystem):/i;
const LOCAL_PATH = /^\s*(~?\/|[a-z]:[\\/]|\\\\)/i;

/** The address that a browser would make of this text, unless that is a web address or a search. */
function specialAddress(text: string): string | undefined {
  if (SCHEME.test(text)) return text.trim().replace(/^[^:]+/, (scheme) => scheme.toLowerCase());
  return LOCAL_PATH.test(text) ? 'file:///' : undefined;
}

/** Keeps an address that needs `exec` out of a browser's own fields, whether it comes whole or in pieces. */
export async function requireOrdinaryAddress(step: Step, { text = '', keys, located }: Plan): Promise<void> {
  if (step.spec.window === undefined || !located) return;
  const { holder } = located;
  if (!isBrowser(holder.process.app) || holder.kind !== 'normal') return;
  const reach = reachOf(step.session, { window: holder, all: step.all }, step.reliedOn);
  if (!reach.refusal('file:///') || reach.pageOnly) return;
  const reader = new WindowReader(step);
  if (!text && !keys && (await reader.route(holder)) === 'browser') return;
  // Raw input asks the driver nothing, and this fails while the page is out of reach.
  const focused = await reader.focused(holder);
  const field = located.control ?? focused;
  const [first = '', ...later] = text.split(/[\t\n]/);
  const submits = later.length > 0 || keys?.some((key) => key.endsWith('enter'));
  const held = field?.role === 'edit' && submits ? (field.value ?? '') : '';
  const refusalOf = (typed: string) => {
    const address = specialAddress(typed);
    return address ? reach.refusal(address) : undefined;
  };
  // After a Tab the focus could be anywhere. A script is the one address that does harm unseen.
  const script = field?.multiline ? undefined : later.find((part) => /^\s*javascript:/i.test(part));
  const inField = refusalOf(first) ?? refusalOf(held + first);
  const refusal = (script && refusalOf(script)) || (inField && !(await isInPage(reader, field)) && inField);
  if (refusal) throw refusal;
}

async function isInPage(reader: WindowReader, control: Control | undefined): Promise<boolean> {
  const pages = (await reader.treeBeforeActing()).nodes().filter(({ role }) => role === 'document');
  return pages.some((page) => flatten(page).some(({ id }) => id === control?.id));
}
