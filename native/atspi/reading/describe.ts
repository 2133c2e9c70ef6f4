import { faithfulTrait } from '../../faithful/table.ts';
import {
  intersection,
  sameRect,
  VALUE_PREVIEW_LENGTH,
  type Control,
  type Rect,
  type Role,
} from '../../port/index.ts';
import { ifUnanswered, type Accessible } from '../objects/accessible.ts';
import type { StableFacts } from '../objects/application.ts';
import { choiceWithin, labelWithin, mayHideText, namingInGtk4 } from '../objects/gtk4.ts';
import { cellText, gridSize } from './grid.ts';
import { asDropDown } from './made-up-drop-downs.ts';
import { capabilities, editingTraits, isCheckable, isItem, keepsItemsBack, takesText } from './meanings.ts';
import { isBrowser, refineInBrowser } from './pages.ts';
import { toScreen, type Projection } from '../objects/projection.ts';
import { readSelection } from './selection.ts';
import { asShown } from './spin-box.ts';
import { projectionFor } from './popup-places.ts';
import { lengthOf, preview } from './text.ts';
import { roleOf, type NativeRole, type States } from '../objects/vocabulary.ts';

/** What an object's ancestors mean for it. */
export interface Surroundings {
  projection: Projection;
  /** The part of the screen in which it can show; `null` if an ancestor is out of sight. */
  clip?: Rect | null;
  parent?: NativeRole;
}

export interface Description {
  control: Control;
  stableFacts: StableFacts;
  /** Its own, and that of what is below it. */
  projection: Projection;
  /** In the toolkit's units. */
  extents?: Rect;
  /** Where the toolkit tells it at no cost. */
  childCount?: number;
}

interface Basics {
  Name: string;
  Description?: string;
  AccessibleId?: string;
  ChildCount?: number;
}

// prettier-ignore
const labelled = new Set<Role>([
  'edit', 'combo box', 'spinner', 'slider', 'progress bar', 'table', 'tree', 'list', 'check box', 'button',
]);
const QT_BAR_WIDTH = 16;
const ranged = new Set<Role>(['slider', 'spinner', 'progress bar', 'scroll bar']);
const viewports = new Set<NativeRole>(['scroll pane', 'viewport', 'table', 'tree', 'tree table']);
const opensPopup = new Set<NativeRole>(['menu', 'popup menu', 'menu item', 'combo box']);

export function clipsChildren(node: Accessible, role: NativeRole): boolean {
  return viewports.has(role) || (node.app.toolkit === 'qt' && (role === 'filler' || role === 'list'));
}

export function surroundingsBelow(
  surroundings: Surroundings,
  node: Accessible,
  role: NativeRole,
  bounds?: Rect,
): Surroundings {
  let { clip } = surroundings;
  if (opensPopup.has(role)) clip = undefined;
  else if (bounds && clip !== null && clipsChildren(node, role))
    clip = intersection(bounds, clip ?? bounds) ?? null;
  return { projection: surroundings.projection, clip, parent: role };
}

/** Its rows are reached by index, since to list its children would make every one of them. */
export function isGrid(node: Accessible, { interfaces }: StableFacts): boolean {
  return interfaces.includes('Table') && !isBrowser(node);
}

/** All that can be asked of an object at once, before anything else is known of it. */
export async function readFacts(node: Accessible, states: States | Promise<States>, fresh = false) {
  const known = node.app.stableFacts.get(node.path);
  const hadText = known?.interfaces.includes('Text') && isField(known) && known.role !== 'password text';
  const readStableFacts = async () => {
    // A field can turn into a password field at any time.
    const turned = known && isField(known) && (await node.role()) !== known.role;
    return turned ? node.rereadStableFacts(states) : node.stableFacts(await states);
  };
  const [stableFacts, basics, extents, length] = await Promise.all([
    fresh ? node.rereadStableFacts(states) : readStableFacts(),
    readBasics(node),
    node.extents(),
    hadText ? lengthOf(node).catch(ifUnanswered) : undefined,
  ]);
  return { stableFacts, basics, extents, length };
}

function isField({ role, interfaces }: StableFacts): boolean {
  return roleOf(role) === 'edit' || interfaces.includes('EditableText');
}

export async function describe(
  node: Accessible,
  states: States,
  surroundings: Surroundings,
  facts?: Awaited<ReturnType<typeof readFacts>>,
): Promise<Description> {
  const { stableFacts, basics, extents, length } = facts ?? (await readFacts(node, states));
  const role = roleIn(node, stableFacts, states, surroundings.parent);
  const placed = await projectionFor(node, stableFacts.role, extents, surroundings);
  const projection = placed ?? surroundings.projection;
  const bounds = extents && placed && toScreen(placed, extents);
  const { clip = bounds } = surroundings;
  // Qt 5 calls an editor's viewport focused along with it, and the current tab focused in place of selected.
  const isQt = node.app.toolkit === 'qt';

  const control: Control = {
    id: node.id,
    role,
    nativeRole: stableFacts.role,
    name: basics.Name,
    enabled: states.usable,
    focused: states.has('focused') && !(isQt && (role === 'pane' || role === 'tab item')),
    offscreen: !states.has('showing') || !bounds || !clip || !intersection(bounds, clip),
    can: capabilities(role, stableFacts, states),
  };
  if (bounds) control.bounds = bounds;
  // Java says of every label that it takes the focus.
  if (node.app.toolkit === 'java' && role === 'text') control.can = [];
  const shown =
    bounds && clip && shownPart(bounds, clip, isQt && stableFacts.role !== 'page tab' && isItem(role));
  if (shown && !sameRect(shown, bounds)) control.shown = shown;
  if (node.app.toolkit === 'gtk4') Object.assign(control, namingInGtk4(control.name, role));
  if (basics.Description && !/^Gtk\w+$/.test(basics.Description)) control.help = basics.Description;
  stableFacts.automationId = basics.AccessibleId ?? '';
  if (basics.AccessibleId) control.automationId = basics.AccessibleId;
  if (role === 'menu item') control.name = control.name.trim();
  if (stableFacts.role === 'password text') control.password = true;
  if ((role === 'edit' || states.has('editable')) && states.has('multiline')) control.multiline = true;
  if (role === 'edit' && (!states.has('editable') || states.has('readOnly'))) control.readOnly = true;
  // GTK 4.8 tells of a toggle button only while it is down.
  const staysDown = node.app.toolkit === 'gtk4' && role === 'button' && states.has('pressed');
  if (isCheckable(stableFacts, states) || staysDown) {
    const pressed = role === 'button' && states.has('pressed');
    control.checked = states.has('indeterminate') ? 'mixed' : states.has('checked') || pressed;
    // galculator, for one, makes each of its keys from a toggle button.
    if (role === 'button') control.releasesItself = true;
  }
  if (stableFacts.role === 'paragraph' && !isBrowser(node)) control.paragraph = true;
  if (stableFacts.role === 'document text') control.holdsParagraphs = true;
  if (isItem(role) && control.can.includes('select')) {
    control.selected = states.has('selected') || (role === 'tab item' && isQt && states.has('focused'));
  }
  // The item that Enter would choose.
  if (role === 'menu item' && states.has('selected') && !control.offscreen) control.selected = true;
  // Each of Java's tabs has the focus of their bar.
  if (node.app.toolkit === 'java' && role === 'tab item') control.focused = false;
  // Java's menus stay selected once they have closed.
  if (node.app.toolkit === 'java' && stableFacts.role === 'menu') delete control.selected;
  if (states.has('expandable')) control.expanded = states.has('expanded');

  const [selection, value, naming] = await Promise.all([
    readSelection(node, stableFacts, states).catch(ifUnanswered),
    readValue(node, control, stableFacts, states, length).catch(ifUnanswered),
    readNaming(node, control, stableFacts, basics).catch(ifUnanswered),
  ]);
  Object.assign(control, selection, value, naming);
  if (isBrowser(node))
    Object.assign(control, await refineInBrowser(node, control, stableFacts, states).catch(ifUnanswered));
  if (node.app.toolkit === 'chromium' && (!control.focused || role === 'slider')) control.toldLate = true;
  if (node.app.toolkit === 'gtk4' && mayHideText(control)) control.maybePassword = true;
  if (stableFacts.role === 'file chooser' || control.className === 'GtkFileChooserWidget')
    control.choosesFile = true;
  if (keepsItemsBack(control, surroundings.parent, basics.ChildCount)) control.unlisted = true;
  Object.assign(control, editingTraits(node.app.toolkit, control));
  if (node.app.toolkit !== 'other' && node.app.toolkit !== 'java')
    Object.assign(control, faithfulTrait(node.app.toolkit, control));
  // Wayland gives a menu the keyboard only in answer to real input. Without that, Qt opens it as a window.
  if (projection.popups && role === 'menu item' && (stableFacts.role === 'menu' || basics.ChildCount))
    control.can = [];
  // Only posted keys choose in a Qt drop-down.
  if (node.app.toolkit === 'qt' && node.app.dropsPosts && role === 'combo box') control.faithful = [];
  if (node.app.toolkit === 'gtk3' && stableFacts.role === 'toggle button' && !basics.Name)
    Object.assign(control, await asDropDown(node, states).catch(ifUnanswered));
  return { control, stableFacts, projection, extents, childCount: basics.ChildCount };
}

/** A Qt view's place includes its scroll bars, of which it tells nothing. A row may lie wholly under one. */
function shownPart(bounds: Rect, clip: Rect, hasUntoldBars: boolean): Rect | undefined {
  const visible = intersection(bounds, clip);
  if (!visible || !hasUntoldBars) return visible;
  const inner = { ...clip, width: clip.width - QT_BAR_WIDTH, height: clip.height - QT_BAR_WIDTH };
  return intersection(bounds, inner) ?? { ...visible, height: Math.min(visible.height, bounds.height - 1) };
}

async function readBasics(node: Accessible): Promise<Basics> {
  if (node.app.toolkit !== 'qt') return node.getAll('Accessible');
  const [Name, Description] = await Promise.all([node.name(), node.get<string>('Accessible', 'Description')]);
  return { Name, Description: withoutMarkup(Description) };
}

/** A Qt tool tip may be rich text, of which a person sees the words. */
function withoutMarkup(tip: string): string {
  if (!/^\s*<(html|qt|p|b|!doctype)\b/i.test(tip)) return tip;
  return tip
    .replace(/<[^<>]*>/g, ' ')
    .replace(/\s+/g, ' ')
    .trim();
}

function roleIn(node: Accessible, stableFacts: StableFacts, states: States, parent?: NativeRole): Role {
  // Java's rows and cells have the role of the label that draws them.
  const isDrawn =
    node.app.toolkit === 'java' && stableFacts.role === 'label' && /^(list|table|tree)$/.test(parent ?? '');
  if (node.app.toolkit === 'java' && stableFacts.role === 'label' && parent === 'label') return 'tree item';
  const role = isDrawn ? 'table cell' : stableFacts.role;
  if (role === 'menu' && node.app.itemsAreMenus && (parent === 'menu bar' || parent === 'menu'))
    return 'menu item';
  if (role === 'table cell' && (parent === 'tree' || parent === 'tree table')) return 'tree item';
  if (role === 'table cell' && parent === 'list') return 'list item';
  // GTK 4's menu button is a holder of the button that takes the click.
  if (
    role === 'push button' &&
    node.app.toolkit === 'gtk4' &&
    !stableFacts.actions.length &&
    !states.has('focusable')
  )
    return 'pane';
  if (role === 'paragraph' && takesText(stableFacts, states)) return 'edit';
  // Qt's splitters and embedded dialogs, and GTK's file chooser inside its dialog. A page's dialogs are real ones.
  const isEmbedded = role === 'dialog' && node.app.toolkit === 'qt';
  const isWindow =
    roleOf(role) === 'window' || isEmbedded || (role === 'file chooser' && node.app.toolkit !== 'chromium');
  return isWindow && parent ? 'pane' : roleOf(role);
}

async function readValue(
  node: Accessible,
  control: Control,
  stableFacts: StableFacts,
  states: States,
  length?: number,
): Promise<Partial<Control>> {
  const has = (face: string) => stableFacts.interfaces.includes(face);
  if (control.password) return {};
  if (stableFacts.role === 'document web' && has('Document')) return { value: await addressOf(node) };
  if (isGrid(node, stableFacts)) return { grid: await gridSize(node) };
  // A page's number box is text that is typed. It need have no limits, and Firefox then tells no value.
  const isTyped = isBrowser(node) && states.has('editable');
  if (ranged.has(control.role) && has('Value') && !isTyped) {
    const { value, min, max } = await readRange(node);
    // Qt's boxes for a date or a time have no number.
    if (control.role === 'spinner' && min === max && has('Text'))
      return {
        ...(await preview(node, await lengthOf(node))),
        can: control.can.filter((can) => can !== 'range'),
      };
    const kept = { value: asWritten(value, node.app.toolkit === 'chromium'), range: { min, max } };
    return control.role === 'spinner' && has('Text') && !isBrowser(node)
      ? asShown(node, control, kept)
      : kept;
  }
  if (has('Text') && (control.role === 'edit' || states.has('editable')))
    return preview(node, length ?? (await lengthOf(node)));
  if (control.role !== 'combo box') return {};
  if (node.app.toolkit === 'qt') return { value: control.name };
  if (node.app.toolkit === 'gtk4') return { value: await choiceWithin(node) };
  const holder = isBrowser(node) ? (await node.children())[0] : node;
  const chosen = await holder?.find('Selection', 'GetSelectedChild', 'i', 0);
  return chosen ? { value: await chosen.name() } : {};
}

/** Browsers differ in what they call it. */
async function addressOf(page: Accessible): Promise<string> {
  const { URI, DocURL } = await page.ask<Record<string, string>>('Document', 'GetAttributes');
  return (URI ?? DocURL ?? '').slice(0, VALUE_PREVIEW_LENGTH);
}

/** Without the noise of binary fractions. Chromium keeps its numbers in 32 bits. */
function asWritten(value: number, isSingle: boolean): string {
  if (Number.isInteger(value)) return String(value);
  const shorter = Array.from({ length: isSingle ? 9 : 0 }, (_, digits) =>
    Number(value.toPrecision(digits + 1)),
  );
  return String(shorter.find((one) => Math.fround(one) === value) ?? Number(value.toPrecision(15)));
}

export async function readRange(node: Accessible): Promise<{ value: number; min: number; max: number }> {
  // Not by GetAll, which for a value crashes Chromium.
  const get = (name: string) => node.get<number>('Value', name);
  const [value, min, max] = await Promise.all([
    get('CurrentValue'),
    get('MinimumValue'),
    get('MaximumValue'),
  ]);
  return { value, min, max };
}

async function readNaming(
  node: Accessible,
  control: Control,
  stableFacts: StableFacts,
  basics: Basics,
): Promise<Partial<Control>> {
  const { toolkit } = node.app;
  const { role, name } = control;
  const naming: Partial<Control> = {};
  if (stableFacts.role === 'table cell' && !name && basics.ChildCount && toolkit !== 'gtk4')
    return { name: await cellText(node) };
  // A combo box gives its chosen option as its name.
  const mayBeLabelled = labelled.has(role) || (role === 'menu item' && toolkit === 'gtk4');
  if (mayBeLabelled && (!name || (role === 'combo box' && !isBrowser(node)))) {
    stableFacts.labelPaths ??= await node.related('labelledBy');
    const labels = await Promise.all(stableFacts.labelPaths.map((path) => labelOf(node.at(path))));
    if (labels.some(Boolean)) naming.name = labels.join(' ').trim();
  }
  if (toolkit === 'gtk4') {
    if (naming.name) naming.name = namingInGtk4(naming.name, role).name;
    if (!name && !naming.name && (role === 'button' || isItem(role))) naming.name = await labelWithin(node);
  }
  const nameless = !name && !naming.name;
  if (isBrowser(node) || (role === 'edit' && nameless)) {
    stableFacts.attributes ??= await node.ask<Record<string, string>>('Accessible', 'GetAttributes');
    const {
      id,
      class: className,
      placeholder,
      'placeholder-text': hint = placeholder,
    } = stableFacts.attributes;
    if (id) naming.automationId = id;
    if (className) naming.className = className;
    if (hint && nameless) naming.name = hint;
  }
  // A button with only an icon has its tool tip to go by.
  if (nameless && role === 'button' && control.help) naming.name = control.help;
  return naming;
}

/** Since GTK 4.14 the label of a menu's item has a text, and no name. */
async function labelOf(label: Accessible): Promise<string> {
  const name = await label.name();
  if (name || label.app.toolkit !== 'gtk4') return name;
  const { interfaces } = await label.stableFacts();
  const isLabel = interfaces.includes('Text') && !interfaces.includes('EditableText');
  return isLabel ? label.ask('Text', 'GetText', 'ii', 0, await lengthOf(label)) : '';
}
