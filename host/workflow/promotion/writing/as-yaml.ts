import { Document, isMap, isScalar, isSeq, Scalar, visit } from 'yaml';

const inlineKeys = ['action', 'expect', 'precondition', 'launch', 'mount'];
/** YAML does not take these as they are, or an editor would not show them. */
const UNPRINTABLE = /[\p{Cs}\u007f-\u009f\u2028\u2029\ufeff\ufffd-\uffff]/gu;

/** A workflow as a person would write it, with `remarks` as comments at its top. */
export function asYaml(workflow: object, remarks: string[]): string {
  const document = new Document(workflow, { aliasDuplicateObjects: false });
  visit(document, {
    Pair(_, { key, value }) {
      const parts = isMap(value) ? value.get('conditions') : undefined;
      const inline = isSeq(parts)
        ? parts.items
        : isScalar(key) && inlineKeys.includes(String(key.value))
          ? [value]
          : [];
      for (const node of inline) Object.assign(node ?? {}, { flow: true });
    },
    Seq: (_, list) =>
      list.items.slice(1).forEach((item) => isMap(item) && item.has('intent') && (item.spaceBefore = true)),
    Scalar(_, scalar) {
      const isOdd =
        typeof scalar.value === 'string' &&
        (scalar.value.search(UNPRINTABLE) >= 0 || /\p{Cc}/u.test(scalar.value));
      if (isOdd) scalar.type = Scalar.QUOTE_DOUBLE;
    },
  });
  document.commentBefore = remarks
    .map((line) => ` ${line.replace(/\p{Cc}/gu, ' ').replace(UNPRINTABLE, ' ')}`)
    .join('\n');
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true })
    .replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
