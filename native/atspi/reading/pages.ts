// What Chromium and Firefox tell of a page in ways of their own.
import { VALUE_PREVIEW_LENGTH, type Control, type DatePart } from '../../port/index.ts';
import { ifUnanswered, type Accessible } from '../objects/accessible.ts';
import type { StableFacts } from '../objects/application.ts';
import type { States } from '../objects/vocabulary.ts';

/** Stands for a child in its parent's text. */
export const EMBEDDED = '\uFFFC';
const MAX_DEPTH = 12;
const MAX_LABEL = 2000;

type Attributes = Record<string, string>;

export function isBrowser({ app }: Accessible): boolean {
  return app.toolkit === 'chromium' || app.toolkit === 'firefox';
}

const ownText = (node: Accessible) => node.ask<string>('Text', 'GetText', 'ii', 0, -1);
const attributesOf = (node: Accessible) => node.ask<Attributes>('Accessible', 'GetAttributes');

/** An editor's text, with that of its paragraphs in their places, one line each. */
export async function editorText(node: Accessible, depth = 0): Promise<string> {
  const own = await ownText(node);
  if (!own.includes(EMBEDDED) || depth === MAX_DEPTH) return depth ? own.replace(/\n$/, '') : own;
  const children = await node.children();
  const roles = await Promise.all(children.map((child) => child.role()));
  // Chromium lists the runs of text too, which are in the parent's text already.
  const embedded = children.filter(
    (_, index) => node.app.toolkit !== 'chromium' || roles[index] !== 'static',
  );
  const parts = await Promise.all(
    embedded.map(async (child) => ({
      text: (await editorText(child, depth + 1).catch(ifUnanswered)) ?? '',
      isBlock: /^(paragraph|section|heading|list|list item|block quote)$/.test(await child.role()),
    })),
  );
  const lines = [''];
  const endLine = () => lines.at(-1) && lines.push('');
  own.split(EMBEDDED).forEach((between, index) => {
    lines.push(`${lines.pop()}${between}`);
    const part = parts[index];
    if (part?.isBlock) {
      endLine();
      lines.splice(-1, 0, part.text);
    } else lines.push(`${lines.pop()}${part?.text ?? ''}`);
  });
  return (lines.at(-1) ? lines : lines.slice(0, -1)).join('\n');
}

/** Firefox has no objects for runs of text, so a block that has words of its own is a text. */
async function asLabel(node: Accessible, { role, name }: Control): Promise<Partial<Control>> {
  if (name || (role !== 'group' && role !== 'text' && role !== 'list item')) return {};
  const words = (await ownText(node)).replaceAll(EMBEDDED, ' ').replace(/\s+/g, ' ').trim();
  return words ? { name: words.slice(0, MAX_LABEL), role: role === 'group' ? 'text' : role } : {};
}

async function partsOf(node: Accessible): Promise<Accessible[]> {
  const below = (await node.children()).map(async (child) => {
    const role = await child.role();
    return role === 'section' ? partsOf(child) : role === 'spin button' || role === 'entry' ? [child] : [];
  });
  return (await Promise.all(below)).flat();
}

/** A part is known by its range and its place, since its name is in the person's language. */
async function readDateBox(node: Accessible, inputType: string): Promise<Partial<Control>> {
  const read = async (part: Accessible) => ({
    id: part.id,
    text: node.app.toolkit === 'firefox' ? await ownText(part) : ((await attributesOf(part)).valuetext ?? ''),
    max: (await part.get<number>('Value', 'MaximumValue').catch(ifUnanswered)) ?? 0,
  });
  const found = await Promise.all((await partsOf(node)).map(read));
  const ofDate = { time: 0, month: 2, week: 2 }[inputType] ?? 3;
  const clock: DatePart['unit'][] = ['hour', 'minute', 'second'];
  const parts = found.map(({ id, max }, index): DatePart => {
    if (index >= ofDate) return { id, unit: max <= 2 ? 'period' : (clock.shift() ?? 'second') };
    return { id, unit: max <= 12 ? 'month' : max <= 31 ? 'day' : max <= 53 ? 'week' : 'year' };
  });
  const textOf = (unit: DatePart['unit']) => found[parts.findIndex((part) => part.unit === unit)]?.text;
  const period = textOf('period');
  const hour = period
    ? (Number(textOf('hour')) % 12) + (/^p/i.test(period) ? 12 : 0)
    : Number(textOf('hour'));
  const date = [textOf('year'), textOf('month'), textOf('day'), textOf('week')?.replace(/^/, 'W')];
  const time = textOf('hour') ? [String(hour).padStart(2, '0'), textOf('minute'), textOf('second')] : [];
  const written = [date.filter(Boolean).join('-'), time.filter(Boolean).join(':')].filter(Boolean).join('T');
  const isWhole = parts.every(({ unit }, index) =>
    (unit === 'period' ? /\p{L}/u : /^\d+$/).test(found[index]?.text ?? ''),
  );
  return {
    role: 'edit',
    inputType,
    parts,
    value: isWhole ? written : '',
    multiline: undefined,
    readOnly: undefined,
  };
}

/** What is to be said otherwise of a browser's control, once all else is known of it. */
export async function refineInBrowser(
  node: Accessible,
  control: Control,
  { attributes = {}, interfaces }: StableFacts,
  states: States,
): Promise<Partial<Control>> {
  const { 'text-input-type': inputType = '', 'xml-roles': ariaRole } = attributes;
  if (/^(date|time|datetime-local|month|week)$/.test(inputType) && control.nativeRole !== 'entry')
    return readDateBox(node, inputType);
  if (ariaRole === 'combobox' && attributes.tag !== 'select') {
    const value = interfaces.includes('Text') ? (await editorText(node)).replace(/\u200b/g, '') : '';
    return { drawsOwnList: true, takesSearch: states.has('editable') && !states.has('readOnly'), value };
  }
  if (inputType === 'search') return { inputType, dropsTextWhenLeft: true };
  if (ariaRole === 'switch') return { role: 'check box', releasesItself: undefined };
  if (!interfaces.includes('Text') || control.password) return {};
  if (control.multiline && control.value?.includes(EMBEDDED)) {
    const points = [...(await editorText(node))];
    const valueCut = points.length > VALUE_PREVIEW_LENGTH || undefined;
    return { value: points.slice(0, VALUE_PREVIEW_LENGTH).join(''), valueCut };
  }
  return node.app.toolkit === 'firefox' ? asLabel(node, control) : {};
}
