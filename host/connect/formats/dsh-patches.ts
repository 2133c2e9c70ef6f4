import { isMap, isNode, isSeq, parseDocument, stringify, type Document, type Node, type YAMLMap } from 'yaml';
import { lineEndOf, NAME, spliced, type Entry, type Format } from './format.ts';

const PLUGIN = '@deepseek-ai/dsh-mcp-client';

function readPatches(text: string): { document: Document; config?: YAMLMap } {
  const document: Document = parseDocument(text);
  const { contents, errors } = document;
  if (errors[0]) throw errors[0];
  if (contents && !isSeq(contents)) throw new Error('Its top level is not a list.');
  const config = (contents?.items ?? [])
    .map((patch) => isMap(patch) && patch.get('insert'))
    .flatMap((rows) => (isSeq(rows) ? rows.items : []))
    .map((row) => isMap(row) && row.get('name') === PLUGIN && row.get('config'))
    .filter((found) => isMap(found))
    .find((found) => found.get('serverName') === NAME);
  return { document, config };
}

const startOf = (node: Node) => node.range?.[0] ?? 0;
const marginAt = (text: string, at: number) => ' '.repeat(at - text.lastIndexOf('\n', at - 1) - 1);

/**
 * DeepSeek Harness: a list of patches, of which one inserts a plugin for each server. The text is edited at the
 * places that the parser gives, since writing the document out would spell its numbers and folds anew.
 */
export const dshPatches: Format = {
  read(text) {
    const { document, config } = readPatches(text);
    return config?.toJS(document) as Entry | undefined;
  },
  add(text, entry) {
    const { contents } = readPatches(text).document;
    const patch = { insert: [{ id: `mcp-${NAME}`, name: PLUGIN, config: { serverName: NAME, ...entry } }] };
    const end = lineEndOf(text);
    const margin = contents ? marginAt(text, startOf(contents)) : '';
    const block = stringify([patch], { lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true })
      .replace(/^(?=.)/gm, margin)
      .replaceAll('\n', end);
    if (!isSeq(contents) || !contents.flow) return text + (/[^\n]$/.test(text) ? end : '') + block;
    const start = startOf(contents);
    if (contents.items.length) return spliced(text, start + 1, start + 1, `${JSON.stringify(patch)}, `);
    return spliced(text, start, contents.range?.[1] ?? start, block.trim());
  },
  set(text, path, value) {
    const { config } = readPatches(text);
    const node = config?.getIn(path, true);
    if (isNode(node)) {
      const written = text.slice(startOf(node), node.range?.[1]).trimEnd();
      // A block list may stand level with its key, where a value on one line may not.
      const indent = isSeq(node) && !node.flow ? '  ' : '';
      const tag = /!\S+\s+$/.exec(node.tag ? text.slice(0, startOf(node)) : '')?.[0] ?? '';
      return spliced(
        text,
        startOf(node) - tag.length,
        startOf(node) + written.length,
        indent + JSON.stringify(value),
      );
    }
    const map = path.length > 1 ? config?.getIn(path.slice(0, -1), true) : config;
    if (!isMap(map)) return text;
    const pair = `${String(path.at(-1))}: ${JSON.stringify(value)}`;
    const at = startOf(map);
    if (map.flow) return spliced(text, at + 1, at + 1, `${pair}${map.items.length ? ', ' : ''}`);
    return spliced(text, at, at, pair + lineEndOf(text) + marginAt(text, at));
  },
};
