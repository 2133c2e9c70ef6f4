import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

const box = {
  border: '1px solid var(--line-strong)',
  borderRadius: 'var(--radius-s)',
  backgroundColor: 'var(--surface)',
  color: 'var(--text)',
};
const underline = (colour: string) => ({
  backgroundImage: 'none',
  textDecoration: `underline wavy ${colour}`,
  textUnderlineOffset: '3px',
  textDecorationSkipInk: 'none',
});

/** In the console's own colours, each of which is a light and a dark one. */
export const codeTheme = [
  EditorView.theme({
    '&': { height: '100%', fontSize: '12.5px' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { fontFamily: 'var(--mono)', lineHeight: '1.65', scrollbarWidth: 'thin' },
    '.cm-content': { padding: '8px 0 48px', caretColor: 'var(--text)' },
    // What is left of a long line hangs under its start.
    '.cm-line': {
      padding: '0 12px 0 calc(6px + var(--hang, 0ch))',
      textIndent: 'calc(-1 * var(--hang, 0ch))',
    },
    '.cm-line *': { textIndent: '0' },
    '.cm-gutters': { border: 'none', backgroundColor: 'var(--surface)', color: 'var(--muted)' },
    '.cm-lineNumbers .cm-gutterElement': { minWidth: '34px' },
    '.cm-activeLine, .cm-activeLineGutter': { backgroundColor: 'var(--page)' },
    '.cm-specialChar': { color: 'var(--danger)' },
    '.cm-lintRange-error': underline('var(--danger)'),
    '.cm-lintRange-warning': underline('var(--warning)'),
    '.cm-tooltip': { ...box, boxShadow: 'var(--shadow)', fontFamily: 'var(--font)' },
    '.cm-tooltip-lint': { maxWidth: '440px' },
    '.cm-diagnostic': { padding: '8px 10px' },
    '.cm-tooltip.cm-tooltip-autocomplete > ul': {
      padding: '4px',
      fontFamily: 'var(--mono)',
      maxHeight: '16em',
    },
    '.cm-tooltip.cm-tooltip-autocomplete > ul > li': { padding: '3px 8px', borderRadius: '5px' },
    '.cm-tooltip-autocomplete ul li[aria-selected]': {
      background: 'var(--accent)',
      color: 'var(--on-accent)',
    },
    '.cm-tooltip.cm-completionInfo': { width: '260px', padding: '8px 10px', whiteSpace: 'normal' },
    '.cm-panels': { backgroundColor: 'var(--page)', color: 'var(--text)', fontFamily: 'var(--font)' },
    '.cm-panels-top': { borderBottom: '1px solid var(--line)' },
    '.cm-textfield, .cm-button': { ...box, backgroundImage: 'none', font: 'inherit' },
    '.cm-panel.cm-search [name=close]': { color: 'var(--text)', fontSize: '18px' },
    '.cm-searchMatch': { backgroundColor: 'var(--warning-wash)', outline: '1px solid var(--warning)' },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: 'var(--accent)' },
      { tag: tags.string, color: 'var(--warning)' },
      { tag: tags.comment, color: 'var(--muted)', fontStyle: 'italic' },
      { tag: [tags.punctuation, tags.meta], color: 'var(--muted)' },
      { tag: tags.labelName, color: 'var(--good)' },
    ]),
  ),
];
