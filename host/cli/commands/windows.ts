import { appKey } from '../../authority/policy/rules.ts';
import { DeskhandError, type ControlNode, type OperatorApi, type View } from '../../contract/index.ts';
import { stateText } from '../../session/shown/outline.ts';
import { printableJson, quote, word } from '../../base/text.ts';
import { withOperator } from '../with-operator.ts';

export async function windows({ json }: { json?: boolean }): Promise<void> {
  const listed = await withOperator((operator) => operator.call('listWindows', {}));
  if (json) return console.log(printableJson(listed, 2));
  const rows = listed.map(({ handle, process, bounds, title, protection }) => [
    String(handle),
    word(process.app),
    String(process.pid),
    `${bounds.width}x${bounds.height} at ${bounds.x},${bounds.y}`,
    `${quote(title)}${protection ? ' (protected)' : ''}`,
  ]);
  const table = [['WINDOW', 'APP', 'PID', 'BOUNDS', 'TITLE'], ...rows];
  const pad = (cell: string, column: number) =>
    cell.padEnd(Math.max(...table.map((row) => row[column]?.length ?? 0)));
  console.log(table.map((row) => row.map(pad).join('  ').trimEnd()).join('\n'));
}

export async function tree(
  name: string,
  options: { view: View; hidden?: boolean; json?: boolean },
): Promise<void> {
  const { view, hidden, json } = options;
  const read = await withOperator(async (operator) =>
    operator.call('windowTree', { window: await windowNamed(operator, name), view, hidden }),
  );
  console.log(json ? printableJson(read, 2) : linesOf(read.root, '').join('\n'));
  if (read.unavailable) console.error(read.unavailable);
}

/** A handle, or the topmost window of an application. */
export async function windowNamed(operator: OperatorApi, name: string): Promise<number> {
  if (/^(\d+|0x[\da-f]+)$/i.test(name)) return Number(name);
  const listed = await operator.call('listWindows', {});
  const found = listed.find(({ process, owner }) => process.app === appKey(name) && !owner);
  if (found) return found.handle;
  throw new DeskhandError('missing_window', `${word(name)} has no open window.`, {
    hint: 'Run "deskhand windows".',
  });
}

function linesOf(node: ControlNode, indent: string): string[] {
  const { role, name, automationId, omitted } = node;
  return [
    `${indent}- ${role}${name && ` ${quote(name)}`}${automationId ? ` [id=${quote(automationId)}]` : ''}${stateText(node)}`,
    ...node.children.flatMap((child) => linesOf(child, `${indent}  `)),
    ...(omitted ? [`${indent}  - (${omitted} more not shown)`] : []),
  ];
}
