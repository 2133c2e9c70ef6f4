// A page is large because it repeats itself. The browser says the same of nodes that are built alike, but for their words.
import type { DomNode } from './dom-snapshot.ts';

/** What these are to accessibility follows from their markup, their styles and their ancestors. */
const PLAIN_TAGS = new Set(
  `#text #comment ::marker ::before ::after A ABBR ARTICLE B BDI BLOCKQUOTE BR BUTTON CITE CODE DD DIV DL DT EM H1 H2 H3
  H4 H5 H6 HR I IMG KBD LI MARK OL P PRE S SCRIPT SMALL SPAN STRONG SUB SUP TBODY TD TIME TR U UL WBR circle g line path
  polygon polyline rect svg use`.split(/\s+/),
);

/** These tie a node to another, wherever that is. */
const REFERENCES =
  /^(aria-(labell?edby|describedby|owns|controls|details|errormessage|activedescendant|actions)|for|form|usemap|popovertarget|commandfor|interestfor)$/;
/** Of these, it counts only how they are spaced. */
const WORDS =
  /^(id|href|src|srcset|alt|title|datetime|d|value|aria-(label|rowindex|colindex|posinset)|data-.*|on.*)$/;

/** Groups the nodes of a document. One that has anything of its own, such as a field's state, is alone in its group. */
export function groupsAlike(nodes: readonly DomNode[], focused: DomNode | undefined): DomNode[][] {
  const apart = nodesApart(nodes, focused);
  const numbers = new Map<string | number, number>();
  const numberOf = (key: string | number) =>
    numbers.get(key) ?? (numbers.set(key, numbers.size), numbers.size - 1);
  const own = nodes.map((node) => numberOf(apart.has(node) ? `=${node.index}` : traitsOf(node)));
  const above: number[] = [];
  const pair = (one = 0, other = 0) => one * 3 * nodes.length + other;
  for (const { index, parent } of nodes)
    above.push(parent ? numberOf(pair(above[parent.index], own[index])) : numberOf(-1));
  const below = own.slice();
  for (const { index, children } of nodes.toReversed())
    if (children.length)
      below[index] = numberOf(`v${own[index]} ${children.map((child) => below[child.index])}`);
  const groups = new Map<number, DomNode[]>();
  for (const node of nodes) {
    const key = pair(above[node.index], below[node.index]);
    if (!groups.get(key)?.push(node)) groups.set(key, [node]);
  }
  return [...groups.values()];
}

function nodesApart(nodes: readonly DomNode[], focused: DomNode | undefined): Set<DomNode> {
  const apart = new Set<DomNode>();
  const referred = new Set<string>();
  for (const node of nodes) {
    const { tag, attributes, styles } = node;
    // A box takes the focus if it has something to scroll.
    const scrolls = tag !== '#text' && !!styles && /auto|scroll/.test(styles.overflow);
    if (!PLAIN_TAGS.has(tag) || scrolls) apart.add(node);
    for (const name in attributes) {
      if (!REFERENCES.test(name)) continue;
      apart.add(node);
      for (const id of attributes[name]?.split(/\s+/) ?? []) referred.add(id);
    }
  }
  for (const node of nodes) if (node.attributes.id && referred.has(node.attributes.id)) apart.add(node);
  for (let node = focused; node; node = node.parent) apart.add(node);
  return apart;
}

function traitsOf({ tag, attributes, data, drawn, styles, box, clickable }: DomNode): string {
  const flags = [clickable, !box?.width, !box?.height, drawn === data].reduce(
    (bits, flag) => 2 * bits + +flag,
    0,
  );
  let traits = `${tag} ${16 * (styles?.kind ?? -1) + flags}`;
  if (data !== undefined) return `${traits} ${spacingOf(data)}`;
  if (drawn && tag !== '::marker') traits += JSON.stringify(drawn);
  for (const name in attributes) {
    const value = attributes[name] ?? '';
    traits += `\0${name}\0${WORDS.test(name) ? spacingOf(value) : value}`;
  }
  return traits;
}

/** Whether it is empty or blank, and has white space at either end, or other than single spaces within. */
const spacingOf = (text: string) =>
  /^\S+( \S+)*$/.test(text)
    ? ''
    : [/^$/, /\S/, /^\s/, /\s$/, /\S(\s\s+|[^\S ])\S/].map((one) => +one.test(text)).join('');

const collapsed = (text: string) => text.replace(/[ \t\n\r\f]+/g, ' ');

/** The ways in which a node may come by its name. */
export const namings = {
  none: () => '',
  title: ({ attributes }: DomNode) => collapsed(attributes.title ?? ''),
  words: (node: DomNode) =>
    node.data !== undefined && node.styles?.whiteSpace !== 'collapse' ? node.drawn : collapsed(wordsOf(node)),
};

function wordsOf(node: DomNode): string {
  const { tag, attributes, styles, drawn, data, children } = node;
  if (data !== undefined) return styles?.visibility === 'visible' ? drawn : '';
  if (tag === '::marker' || attributes['aria-hidden'] === 'true') return '';
  const given = attributes['aria-label']?.trim() ? attributes['aria-label'] : attributes.alt;
  if (given !== undefined) return styles ? ` ${given} ` : '';
  let words = drawn;
  for (const child of children) words += wordsOf(child);
  return styles && styles.display !== 'inline' ? ` ${words} ` : words;
}

/** A title that is not the name describes it. */
export function descriptionOf({ attributes: { title = '' } }: DomNode, name: string): string {
  return title.trim() === name.trim() ? '' : collapsed(title);
}
