import {
  defaultKeymap,
  history,
  historyKeymap,
  indentWithTab,
  isolateHistory,
  redo,
  undo,
} from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { indentUnit } from '@codemirror/language';
import { search, searchKeymap } from '@codemirror/search';
import { EditorState } from '@codemirror/state';
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from '@codemirror/view';
import type { Finding, Outline } from '../../../../host/contract/index.ts';
import { completion, findings, hangingIndent, rangeOf } from './code-extensions.ts';
import { codeTheme } from './code-theme.ts';
import type { Schema } from './suggestions.ts';

interface Setup {
  text: string;
  readOnly: boolean;
  known(): { schema?: Schema; outline?: Outline };
  check(text: string): Promise<Finding[]>;
  onChange(now: { text: string; line: number }): void;
}

/** A workflow's text in CodeMirror. */
export class Code {
  readonly #view: EditorView;
  /** The findings below take their room while someone types, perhaps on the last line that shows. */
  readonly #resizing = new ResizeObserver(
    () => this.#view.hasFocus && this.#view.dispatch({ scrollIntoView: true }),
  );

  constructor(holder: HTMLElement, { text, readOnly, known, check, onChange }: Setup) {
    // In a document CodeMirror adds a style element, which the content security policy forbids. In a shadow root it
    // builds a style sheet instead.
    const root = holder.shadowRoot ?? holder.attachShadow({ mode: 'open' });
    this.#view = new EditorView({
      doc: text,
      parent: root,
      extensions: [
        lineNumbers(),
        findings(check),
        completion(known),
        history(),
        search({ top: true }),
        highlightActiveLine(),
        highlightSpecialChars({ addSpecialChars: /\u00a0/ }),
        yaml(),
        indentUnit.of('  '),
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab]),
        hangingIndent,
        codeTheme,
        EditorView.lineWrapping,
        EditorView.scrollMargins.of(() => ({ bottom: 40 })),
        EditorState.readOnly.of(readOnly),
        EditorView.contentAttributes.of({ 'aria-label': 'The workflow’s text', tabindex: '0' }),
        EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
          if (docChanged || selectionSet)
            onChange({ text: this.text, line: state.doc.lineAt(this.cursor).number });
        }),
      ],
    });
    this.#resizing.observe(holder);
  }

  get text(): string {
    return this.#view.state.doc.toString();
  }

  get cursor(): number {
    return this.#view.state.selection.main.head;
  }

  /** Changes only what differs, so that the cursor stays, as one step that can be undone. */
  replace(text: string): void {
    const old = this.text;
    const most = Math.min(old.length, text.length);
    let [from, tail] = [0, 0];
    while (from < most && old[from] === text[from]) from++;
    while (tail < most - from && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
    const changes = { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
    if (text !== old) this.#view.dispatch({ changes, annotations: isolateHistory.of('full') });
  }

  /** Without `column`, to where the line's text begins. */
  goTo(line: number, column?: number): void {
    const { doc } = this.#view.state;
    const { from, to, text } = doc.line(Math.max(1, Math.min(line, doc.lines)));
    const anchor = Math.min(to, from + (column ? column - 1 : text.search(/[^ -]|$/)));
    this.#view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: 'nearest', yMargin: 120 }),
    });
  }

  fix(finding: Finding): void {
    const { isAsSeen, ...range } = rangeOf(this.#view.state.doc, finding);
    if (isAsSeen) this.#view.dispatch({ changes: { ...range, insert: finding.fix }, scrollIntoView: true });
  }

  undo(): void {
    undo(this.#view);
  }

  redo(): void {
    redo(this.#view);
  }

  focus(): void {
    this.#view.focus();
  }

  destroy(): void {
    this.#resizing.disconnect();
    this.#view.destroy();
  }
}
