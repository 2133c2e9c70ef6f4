import { DeskhandError, type Point, type Rect } from '../../port/index.ts';
import { PROPERTIES, ROOT_PATH, type Application, type StableFacts } from './application.ts';
import { BulkRead } from './bulk-read.ts';
import { BusError, type Call } from './bus.ts';
import { hidesText, isBackPage } from './gtk4.ts';
import { truePlaceInJava } from './java-places.ts';
import { nativeRoleOf, States, type NativeRole } from './vocabulary.ts';

type Interface =
  | 'Accessible'
  | 'Action'
  | 'Component'
  | 'Document'
  | 'EditableText'
  | 'Selection'
  | 'Table'
  | 'Text'
  | 'Value';
export type Reference = [busName: string, path: string];

/** Of AtspiRelationType. */
const relations = { labelledBy: 2, controllerFor: 3, popupFor: 15 };
const NULL_PATH = '/org/a11y/atspi/null';
/** GTK puts what has no place on the screen at the smallest integer. */
const NOWHERE = -(2 ** 30);

/** For `.catch`: what an object cannot answer becomes `undefined`, while an abort stays an error. */
export function ifUnanswered(error: unknown): undefined {
  if (error instanceof BusError) return undefined;
  throw error;
}

export function controlGone(): DeskhandError {
  return new DeskhandError('stale_observation', 'The control is gone.', {
    hint: 'Look at the window again.',
  });
}

/** One object of an application, for the length of one call: once `signal` aborts, it sends nothing more. */
export class Accessible {
  constructor(
    readonly app: Application,
    readonly path: string,
    readonly signal: AbortSignal,
    private readonly bulk?: BulkRead,
    readonly id = app.name + path,
  ) {}

  /** For an object whose path does not last. */
  knownAs(id: string): Accessible {
    return new Accessible(this.app, this.path, this.signal, undefined, id);
  }

  at(path: string): Accessible {
    return new Accessible(this.app, path, this.signal, this.bulk);
  }

  /** For reading the whole tree below it, with nothing changed meanwhile. */
  inBulk(until?: AbortSignal): Accessible {
    const signal = AbortSignal.any([this.signal, until ?? this.signal]);
    return new Accessible(this.app, this.path, signal, new BulkRead(this.app, signal), this.id);
  }

  /** All the values of the reply. */
  call<Reply extends unknown[]>(
    face: Interface,
    member: string,
    signature?: string,
    ...body: unknown[]
  ): Promise<Reply> {
    return this.#read(this.#message(`org.a11y.atspi.${face}`, member, signature, body));
  }

  async ask<Reply>(face: Interface, member: string, signature?: string, ...body: unknown[]): Promise<Reply> {
    return (await this.call<[Reply]>(face, member, signature, ...body))[0];
  }

  async get<Value>(face: Interface, name: string): Promise<Value> {
    const message = this.#message(PROPERTIES, 'Get', 'ss', [`org.a11y.atspi.${face}`, name]);
    return (await this.#read<[Value]>(message))[0];
  }

  /** Never for Qt 5, which it crashes. */
  async getAll<Values>(face: Interface): Promise<Values> {
    const message = this.#message(PROPERTIES, 'GetAll', 's', [`org.a11y.atspi.${face}`]);
    return (await this.#read<[Values]>(message))[0];
  }

  /** A call that changes something; false if the application refused. */
  act(face: Interface, member: string, signature?: string, ...body: unknown[]): Promise<boolean> {
    return this.app.act(this.#message(`org.a11y.atspi.${face}`, member, signature, body), this.signal);
  }

  setValue(value: number): Promise<boolean> {
    const body = ['org.a11y.atspi.Value', 'CurrentValue', ['d', value]];
    return this.app.act(this.#message(PROPERTIES, 'Set', 'ssv', body), this.signal);
  }

  /** A call that answers with one of this object's descendants. */
  async find(
    face: Interface,
    member: string,
    signature: string,
    ...body: unknown[]
  ): Promise<Accessible | undefined> {
    const found = this.#follow(
      await this.ask<Reference>(face, member, signature, ...body).catch(ifUnanswered),
    );
    return found?.path === this.path ? undefined : found;
  }

  async states(): Promise<States> {
    const states = new States(await this.ask<number[]>('Accessible', 'GetState'));
    if (this.path === this.app.silentFocus) return states.with('focused');
    if (this.app.toolkit !== 'gtk4' || states.has('showing') || !states.has('visible')) return states;
    // GTK 4.8 says of windows alone that they show. The rest do if they have a size, or are a stack's page.
    const box = await this.ask<number[]>('Component', 'GetExtents', 'u', this.#coordinates).catch(
      ifUnanswered,
    );
    return !box || (box[2] && box[3] && !(await isBackPage(this).catch(ifUnanswered)))
      ? states.with('showing')
      : states;
  }

  async role(): Promise<NativeRole> {
    const role = nativeRoleOf(await this.ask<number>('Accessible', 'GetRole'));
    return role === 'text' && this.app.toolkit === 'gtk4' && (await hidesText(this)) ? 'password text' : role;
  }

  name(): Promise<string> {
    return this.get('Accessible', 'Name');
  }

  /** The paths of the objects that it stands in this relation to. */
  async related(relation: keyof typeof relations): Promise<string[]> {
    const all = await this.ask<[number, Reference[]][]>('Accessible', 'GetRelationSet');
    return all.flatMap(([kind, targets]) =>
      kind === relations[relation] ? targets.map(([, path]) => path) : [],
    );
  }

  async children(): Promise<Accessible[]> {
    const references = await this.ask<Reference[]>('Accessible', 'GetChildren');
    return references.flatMap((reference) => this.adopt(this.#follow(reference)) ?? []);
  }

  adopt(child: Accessible | undefined): Accessible | undefined {
    if (child) this.app.parents.set(child.path, this.path);
    return child;
  }

  async parent(): Promise<Accessible | undefined> {
    const path =
      this.app.parents.get(this.path) ?? this.#follow(await this.get('Accessible', 'Parent'))?.path;
    if (!path) return undefined;
    this.app.parents.set(this.path, path);
    return path === ROOT_PATH ? undefined : this.at(path);
  }

  /** In the toolkit's own units; a `Projection` turns them into screen pixels. */
  async extents(coordinates = this.#coordinates): Promise<Rect | undefined> {
    const box = await this.ask<number[]>('Component', 'GetExtents', 'u', coordinates).catch(ifUnanswered);
    const [x = 0, y = 0, width = 0, height = 0] = box ?? [];
    const told = width > 0 && height > 0 && x > NOWHERE && y > NOWHERE ? { x, y, width, height } : undefined;
    return told && this.app.toolkit === 'java' ? truePlaceInJava(this, told).catch(ifUnanswered) : told;
  }

  /** From the corner of the surface that it is drawn on. */
  extentsInWindow(): Promise<Rect | undefined> {
    const IN_WINDOW = 1;
    return this.extents(IN_WINDOW);
  }

  /** As LibreOffice's second menu bar, which says that it shows and is never on the screen. */
  async isUnplaced(states: States): Promise<boolean> {
    return this.app.toolkit === 'gtk3' && states.has('showing') && !(await this.extents());
  }

  childAt({ x, y }: Point): Promise<Accessible | undefined> {
    return this.find(
      'Component',
      'GetAccessibleAtPoint',
      'iiu',
      Math.round(x),
      Math.round(y),
      this.#coordinates,
    );
  }

  /** Remembered. Given the states, it notices that Qt lists no actions while a control is disabled. */
  async stableFacts(states?: States): Promise<StableFacts> {
    const known = this.app.stableFacts.get(this.path);
    if (known && known.usable === (states?.usable ?? known.usable)) return known;
    return this.rereadStableFacts(states);
  }

  async rereadStableFacts(states: States | Promise<States> = this.states()): Promise<StableFacts> {
    const known = this.app.stableFacts.get(this.path);
    const readActions = () => this.#actions().catch(ifUnanswered);
    const [role, qualified, { usable }, expected] = await Promise.all([
      this.role(),
      this.ask<string[]>('Accessible', 'GetInterfaces'),
      states,
      known?.interfaces.includes('Action') ? readActions() : undefined,
    ]);
    // Firefox offers to edit the text of everything, and then edits none.
    const interfaces = qualified
      .map((name) => name.slice('org.a11y.atspi.'.length))
      .filter((name) => name !== 'EditableText' || this.app.toolkit !== 'firefox');
    const actions = (interfaces.includes('Action') && (expected ?? (await readActions()))) || [];
    const stableFacts = { role, usable, interfaces, actions };
    this.app.stableFacts.set(this.path, stableFacts);
    return stableFacts;
  }

  async #actions(): Promise<string[]> {
    const listed = await this.ask<[string][]>('Action', 'GetActions');
    // GTK 4 lists all the commands that a window or a label knows, and fails on those that are off.
    if (this.app.toolkit === 'gtk4' && listed.length > 2) return [];
    // Other toolkits list the names in the person's language.
    const names = listed.map(([name], index) =>
      this.app.toolkit === 'qt' ? Promise.resolve(name) : this.ask<string>('Action', 'GetName', 'i', index),
    );
    return (await Promise.all(names)).map((name) => name.toLowerCase());
  }

  /** GTK 4 knows only places within a window. */
  get #coordinates(): number {
    return this.app.toolkit === 'gtk4' ? 1 : 0;
  }

  /** An object of another application is not followed: a grant covers one process. */
  #follow(reference: Reference | undefined): Accessible | undefined {
    return reference?.[0] === this.app.name && reference[1] !== NULL_PATH ? this.at(reference[1]) : undefined;
  }

  #read<Reply extends unknown[]>(call: Call): Promise<Reply> {
    return (this.bulk?.read(call) ?? this.app.read(call, this.signal)) as Promise<Reply>;
  }

  #message(face: string, member: string, signature: string | undefined, body: unknown[]): Call {
    return { destination: this.app.name, path: this.path, interface: face, member, signature, body };
  }
}
