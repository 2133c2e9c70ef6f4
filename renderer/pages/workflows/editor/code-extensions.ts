import {
  autocompletion,
  snippet,
  type CompletionContext,
  type CompletionResult,
} from '@codemirror/autocomplete';
import { linter, lintGutter, type Diagnostic } from '@codemirror/lint';
import type { Extension, Text } from '@codemirror/state';
import { Decoration, type EditorView, MatchDecorator, ViewPlugin, type ViewUpdate } from '@codemirror/view';
import type { Finding, Outline } from '../../../../host/contract/index.ts';
import { suggestionsAt, tokensOf, type Schema } from './suggestions.ts';

const CHECK_AFTER_MS = 300;

/** What a finding marks, if its line is still as the checker saw it. */
export function rangeOf(doc: Text, { line, col, end_col: end, source }: Finding) {
  const { from, to, text } = doc.line(Math.min(line, doc.lines));
  return {
    from: Math.min(from + col - 1, to),
    to: Math.min(from + end - 1, to),
    isAsSeen: text.startsWith(source),
  };
}

export function findings(check: (text: string) => Promise<Finding[]>): Extension {
  const diagnose = async ({ state: { doc } }: EditorView) =>
    (await check(doc.toString())).map((finding): Diagnostic => {
      const { severity, message, suggestion, fix: insert } = finding;
      const { from, to } = rangeOf(doc, finding);
      const apply = (view: EditorView, start: number, end: number) =>
        view.dispatch({ changes: { from: start, to: end, insert } });
      const actions = insert ? [{ name: 'Fix it', apply }] : [];
      return { from, to, severity, actions, message: [message, suggestion].filter(Boolean).join(' ') };
    });
  return [linter(diagnose, { delay: CHECK_AFTER_MS }), lintGutter()];
}

export function completion(known: () => { schema?: Schema; outline?: Outline }): Extension {
  const complete = (context: CompletionContext): CompletionResult | null => {
    const { state, pos, explicit } = context;
    const { schema, outline } = known();
    const line = state.doc.lineAt(pos);
    const [before, after] = [line.text.slice(0, pos - line.from), line.text.slice(pos - line.from)];
    const isInText = before.replace(/\\./g, '').split('"').length % 2 === 0;
    const token = isInText && context.matchBefore(/\{[\p{L}\p{N}_.]*/u);
    if (token) {
      const options = tokensOf(outline).map(({ label, about }) => ({
        label,
        info: about,
        apply: after.startsWith('}') ? label : `${label}}`,
      }));
      return { from: token.from + 1, options };
    }
    const from = context.matchBefore(/[\p{L}\p{N}_]*/u)?.from ?? pos;
    if (!schema || isInText || /(^|\s)#/.test(before) || (!explicit && from === pos && !/: $/.test(before)))
      return null;
    const options = suggestionsAt(state.sliceDoc(0, from), after, schema, outline).map(
      ({ label, kind, about, template, isRequired }) => ({
        label,
        type: kind,
        info: about,
        apply: template && !/^\w*:/.test(after) ? snippet(template) : undefined,
        boost: isRequired ? 1 : 0,
      }),
    );
    return { from, options, validFor: /^[\p{L}\p{N}_]*$/u };
  };
  return autocompletion({
    override: [complete],
    icons: false,
    activateOnCompletion: ({ type }) => type === 'key',
  });
}

const indents = new MatchDecorator({
  regexp: /^ *\S/g,
  decorate: (add, from, to) =>
    add(from, from, Decoration.line({ attributes: { style: `--hang: ${Math.min(to - from + 3, 24)}ch` } })),
});

/** Tells the theme how far each line is indented. */
export const hangingIndent = ViewPlugin.define(
  (view) => ({
    lines: indents.createDeco(view),
    update(update: ViewUpdate) {
      if (update.docChanged || update.viewportChanged) this.lines = indents.createDeco(update.view);
    },
  }),
  { decorations: ({ lines }) => lines },
);
