import type { Control } from '../port/index.ts';

const SEARCH_NAME = /^(search|find)\b/i;
/** The classes and ids of GTK's search entry, the browsers' address bars, and Explorer's two boxes. */
const SEARCH_WIDGET = /SearchEntry|Omnibox|^urlbar-input$|^SearchEditBox$|^41477$/;

/** The trait of a search box or an address bar. */
export function searchTrait(control: Control): Pick<Control, 'dropsTextWhenLeft'> {
  const { role, name, multiline, className = '', automationId = '' } = control;
  if ((role !== 'edit' && role !== 'combo box') || multiline) return {};
  const isSearch =
    SEARCH_NAME.test(name) || SEARCH_WIDGET.test(className) || SEARCH_WIDGET.test(automationId);
  return isSearch ? { dropsTextWhenLeft: true } : {};
}
