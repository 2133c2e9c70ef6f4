// Actions and conditions, for someone who has never seen the file.
import type { Action } from '../actions/index.ts';
import { bindSelector } from '../language/bound-selector.ts';
import { isWindowAnchor } from '../language/declarations.ts';
import { inQuotes, selectorInWords } from '../language/selector-words.ts';
import { fill, type Lookup } from '../language/template.ts';
import type { Condition, TextMatch } from './conditions.ts';
import type { Workflow } from './schema.ts';

const MAX_LISTED = 6;
/** A longer expression is no help to someone who does not write them. */
const MAX_QUOTED_CODE = 40;

export class PlainWords {
  readonly #anchors: Map<string, Workflow['anchors'][string]>;
  readonly #lookup: Lookup;

  constructor({ anchors }: Workflow, lookup: Lookup) {
    this.#anchors = new Map(Object.entries(anchors));
    this.#lookup = lookup;
  }

  /** `Press the button “Save”`. Nothing for a step that only waits. */
  action(action: Action): string | undefined {
    const it = 'scope' in action ? this.control(action) : '';
    const said = (text: string) => this.#quoted(text);
    switch (action.type) {
      case 'NoOp':
        return undefined;
      case 'Invoke':
        return `Press ${it}`;
      case 'Click':
        return `Click ${it}`;
      case 'DoubleClick':
        return `Double-click ${it}`;
      case 'ClickAt':
        return `Click a place in ${it}`;
      case 'ClickText':
        return `Click the words ${said(action.text)}`;
      case 'ClickImage':
        return `Click a picture in ${it}`;
      case 'ClickForeground':
      case 'ClickForegroundButton':
        return `Click ${said(action.name)} in the window in front`;
      case 'Hover':
        return `Point at ${it}`;
      case 'Drag':
        return `Drag in ${it}`;
      case 'ScrollIntoView':
        return `Scroll to ${it}`;
      case 'Focus':
        return `Go to ${it}`;
      case 'SetValue':
        return `Set ${action.column ? `${said(action.column)} in ` : ''}${it} to ${said(action.value)}`;
      case 'SetValues':
        return `Choose ${action.values.slice(0, MAX_LISTED).map(said).join(', ')} in ${it}`;
      case 'SelectText':
        return `Select ${said(action.text)} in ${it}`;
      case 'WaitForPerson':
        return `Wait for you to fill in ${it}`;
      case 'SetToggle':
        return `${action.state ? 'Tick' : 'Untick'} ${it}`;
      case 'ExpandCollapse':
        return `${action.state === 'expand' ? 'Unfold' : 'Fold'} ${it}`;
      case 'SelectRow':
        return `Choose the row with ${said(action.value)} in ${it}`;
      case 'Menu':
        return `Choose ${said(action.path.join(' › '))} from the menu`;
      case 'TypeText':
        return `Type ${said(action.text)} into ${it}`;
      case 'PressKey':
        return `Press the keys ${said(action.key)} in ${it}`;
      case 'Extract':
      case 'ExtractTable':
        return `Read ${it} as ${said(action.key)}`;
      case 'Eval':
        return `Work out ${said(action.key)}`;
      case 'Sleep':
        return `Wait for ${fill(action.duration, this.#lookup)}`;
      case 'Exec':
        return `Run the program ${said(action.command)}`;
      case 'WriteOutput':
      case 'WriteTable':
        return `Write ${said(action.key)} to ${said(action.path)}`;
      case 'MoveFile':
        return `Move ${said(action.source)} to ${said(action.destination)}`;
      case 'Upload':
        return `Upload ${action.files.slice(0, MAX_LISTED).map(said).join(', ')}`;
      case 'Download':
        return `Download from ${it} to ${said(action.path)}`;
      case 'BrowserNavigate':
        return `Go to the address ${said(action.url)}`;
      case 'BrowserHistory':
        return action.go === 'reload' ? 'Load the page again' : `Go ${action.go} a page`;
      case 'CancelDialogs':
        return 'Cancel any dialog that is still open';
      case 'BrowserEval':
        return 'Run a script in the page';
      case 'ActivateWindow':
        return `Bring ${it} to the front`;
      case 'DismissDialog':
        return 'Close the dialog';
      default:
        // Such as Select, Scroll and CloseWindow, whose first word says it.
        return `${action.type.replace(/\B[A-Z].*/, '')} ${it}`.trim();
    }
  }

  /** `the button “Save” is enabled`. Nothing for what always holds. */
  condition(condition: Condition, holds = true): string | undefined {
    const is = (state: string, wanted = true) => `is ${holds === wanted ? '' : 'not '}${state}`;
    const it = 'scope' in condition ? this.control(condition) : '';
    switch (condition.type) {
      case 'Always':
        return undefined;
      case 'Not':
        return this.condition(condition.condition, !holds);
      case 'AllOf':
      case 'AnyOf': {
        const parts = condition.conditions.flatMap((inner) => this.condition(inner, holds) ?? []);
        const joint = (condition.type === 'AllOf') === holds ? ', and ' : ', or ';
        return [...parts.slice(0, MAX_LISTED), ...(parts[MAX_LISTED] ? ['…'] : [])].join(joint) || undefined;
      }
      case 'ElementFound':
      case 'ElementVisible':
        return `${it} ${holds ? 'is there' : 'has gone'}`;
      case 'ElementEnabled':
        return `${it} ${is('enabled')}`;
      case 'ElementHasChildren':
        return `${it} ${is('empty', false)}`;
      case 'ElementChecked':
        return `${it} ${is('ticked', condition.state !== false)}`;
      case 'ElementSelected':
        return `${it} ${is('selected', condition.state !== false)}`;
      case 'ElementHasText':
        return `${it} ${holds ? 'shows' : 'does not show'} ${this.#match(condition.pattern)}`;
      case 'TextVisible':
        return `${this.#quoted(condition.text)} ${is('on the screen')}`;
      case 'ImageVisible':
        return `a certain picture ${is('on the screen')}`;
      case 'DialogPresent':
      case 'DialogAbsent':
        return (condition.type === 'DialogPresent') === holds ? 'a dialog is open' : 'no dialog is open';
      case 'ForegroundIsDialog':
        return `a dialog${this.#titled(condition.title)} ${is('in front')}`;
      case 'WindowWithAttribute':
        return `a window${this.#titled(condition.title)} ${is('open')}`;
      case 'ProcessRunning':
        return `${this.#quoted(condition.process)} ${is('running')}`;
      case 'WindowClosed':
        return `${this.control({ scope: condition.anchor })} ${holds ? 'has closed' : 'is still open'}`;
      case 'WindowWithState':
        return `${this.control({ scope: condition.anchor })} ${is(condition.state === 'active' ? 'in front' : 'showing')}`;
      case 'FileExists':
        return `the file ${this.#quoted(condition.path)} ${is('there')}`;
      case 'ExecSucceeded':
        return `the program has ${holds ? 'succeeded' : 'failed'}`;
      case 'TabWithAttribute':
        return `the page${this.#titled(condition.title)}${condition.url ? ` at ${this.#match(condition.url)}` : ''} ${is('open')}`;
      case 'TabWithState':
      case 'EvalCondition':
        return `${condition.expr.length > MAX_QUOTED_CODE ? 'its own check' : this.#quoted(condition.expr)} ${holds ? 'holds' : 'does not hold'}`;
    }
  }

  control({ scope, selector = '*' }: { scope: string; selector?: string }): string {
    const anchor = this.#anchors.get(scope);
    if (anchor?.type === 'Tab') return this.#selector(selector, 'page');
    const isScope = selector.trim() === '*' && !isWindowAnchor(anchor);
    return this.#selector((isScope && anchor?.selector) || selector, 'window');
  }

  #selector(text: string, itself: string): string {
    try {
      return selectorInWords(bindSelector(text, this.#lookup), itself);
    } catch {
      // The checker says what is wrong with it.
      return 'a control';
    }
  }

  #quoted(text: string): string {
    return inQuotes(fill(text, this.#lookup));
  }

  #titled(title?: TextMatch): string {
    if (title?.contains) return ` with ${this.#quoted(title.contains)} in its title`;
    return title ? ` titled ${this.#match(title)}` : '';
  }

  #match({ same_value: value, exact = value, contains, starts_with: start, regex }: TextMatch): string {
    if (exact !== undefined) return exact ? this.#quoted(exact) : 'nothing';
    if (contains !== undefined) return `something with ${this.#quoted(contains)} in it`;
    if (start !== undefined) return `something that starts with ${this.#quoted(start)}`;
    return regex === undefined ? 'some text' : `something that fits ${this.#quoted(regex)}`;
  }
}
