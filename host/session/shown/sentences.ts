import type { ControlNode } from '../../../native/port/index.ts';

/** No line shows more of a name, so a longer sentence goes on in the next. */
const MAX_SENTENCE = 200;

/**
 * Marks the texts in a control that a page shows as one sentence. The pieces stay in the tree, since selectors
 * count them.
 */
export function markSentences({ name, children: siblings }: ControlNode): void {
  if (siblings.length < 2) return;
  let first: ControlNode | undefined;
  siblings.forEach((node, index) => {
    const { continues } = node;
    const goesOn = first && continues && continues.id === siblings[index - 1]?.id;
    const sentence = goesOn ? `${first?.sentence ?? first?.name}${continues.gap}${node.name}` : '';
    if (!first || !goesOn || sentence.length > MAX_SENTENCE) return void (first = node);
    first.sentence = sentence;
    node.inSentence = true;
  });
  // A heading or a button is named by its sentence already.
  const repeat = siblings.find(({ sentence }) => sentence === name);
  if (repeat) Object.assign(repeat, { sentence: undefined, inSentence: true });
}

/** The tree as a person reads it, with each sentence as one text. */
export function withWholeSentences(node: ControlNode): ControlNode {
  if (!node.children.length && node.sentence === undefined) return node;
  const children = node.children.filter((child) => !child.inSentence).map(withWholeSentences);
  return { ...node, name: node.sentence ?? node.name, children };
}
