import {
  abilities,
  DEFAULT_ACTIONS_PER_MINUTE,
  joinedOrigins,
  originsWithin,
  sharedOrigins,
  type Ability,
  type Folders,
  type Origins,
  type PixelsOnly,
  type StandingRule,
} from '../../contract/index.ts';
import { joinedFolders, namesOtherFolders, realFolders, sharedFolders } from '../folders.ts';
import { lowerCeiling, raisesCeiling } from './pixel-ceilings.ts';

/** What the standing rules give one client in one application. */
export interface Allowance {
  can: Ability[];
  actionsPerMinute: number;
  record: boolean;
  pixels: PixelsOnly | undefined;
  /** Each rule's origins limit only its own abilities. */
  ruleOrigins: OriginsByAbility;
  /** As the rules spell them. */
  ruleFolders: Folders | undefined;
}

export type OriginsByAbility = Partial<Record<Ability, Origins>>;

function byAbility(can: readonly Ability[], originsOf: (ability: Ability) => Origins): OriginsByAbility {
  return Object.fromEntries(
    can.map((ability) => [ability, originsOf(ability)]).filter(([, origins]) => origins),
  );
}

export function appKey(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(/\.exe$/, '');
}

function allowanceOf(rule: StandingRule): Allowance {
  return {
    can: abilities.filter((ability) => rule.can.includes(ability)),
    actionsPerMinute: rule.actions_per_minute ?? DEFAULT_ACTIONS_PER_MINUTE,
    record: !!rule.record,
    pixels: rule.pixels_only,
    ruleOrigins: byAbility(rule.can, () => rule.origins),
    ruleFolders: rule.folders,
  };
}

/** Rules add up: every one that fits contributes its abilities, and the highest rate holds. */
function sumOf(parts: readonly Allowance[]): Allowance | undefined {
  if (!parts.length) return undefined;
  // A ceiling is a limit, so it holds against the other rules.
  const [first, ...more] = parts.flatMap(({ pixels }) => pixels ?? []);
  const giving = (ability: Ability) => parts.filter(({ can }) => can.includes(ability));
  const can = abilities.filter((ability) => giving(ability).length);
  return {
    can,
    ruleOrigins: byAbility(can, (ability) =>
      joinedOrigins(giving(ability).map((part) => part.ruleOrigins[ability])),
    ),
    ruleFolders: joinedFolders(parts.map(({ ruleFolders }) => ruleFolders)),
    actionsPerMinute: parts.reduce((most, part) => Math.max(most, part.actionsPerMinute), 0),
    record: parts.some(({ record }) => record),
    pixels: more.reduce(lowerCeiling, first),
  };
}

/** Whom and what a rule is for. `*` is any. */
type Reach = [client: string, app: string, workflow: string];

const reachOf = (rule: StandingRule): Reach => [rule.client ?? '*', appKey(rule.app), rule.workflow ?? '*'];

/** A key for each way of choosing one name from each list. */
function keysOf(choices: readonly (readonly (string | null)[])[]): string[] {
  const join = (keys: string[], names: (typeof choices)[number]) =>
    keys.flatMap((key) => [...new Set(names)].map((name) => key + JSON.stringify(name)));
  return choices.reduce(join, ['']);
}

/** Standing rules, arranged so that asking costs the same however many there are. */
export class RuleSet {
  readonly rules: readonly StandingRule[];
  readonly #byReach = new Map<string, Allowance | undefined>();
  readonly #workflows = new Set<string>();

  constructor(rules: readonly StandingRule[]) {
    this.rules = rules;
    const groups = new Map<string, Allowance[]>();
    for (const rule of rules) {
      const [client, app, workflow] = reachOf(rule);
      const [key = ''] = keysOf([[client], [app], [workflow]]);
      if (!groups.get(key)?.push(allowanceOf(rule))) groups.set(key, [allowanceOf(rule)]);
      if (rule.workflow) this.#workflows.add(`${workflow} ${client}`);
    }
    for (const [key, parts] of groups) this.#byReach.set(key, sumOf(parts));
  }

  allowance(client: string, app: string, workflow = '*'): Allowance | undefined {
    return sumOf(this.#partsAt([client, app, workflow]));
  }

  /** Whether a rule names this exact workflow. */
  allowsWorkflow(client: string, workflow: string): boolean {
    return [client, '*'].some((name) => this.#workflows.has(`${workflow} ${name}`));
  }

  /** Whether these rules let anyone do anything that `current` does not, or do it faster or unrecorded. */
  allowsMoreThan(current: RuleSet): boolean {
    // What a rule adds shows at its own reach, where `*` stands for the names that no other rule has.
    const adds = (rule: StandingRule) => {
      const reach = reachOf(rule);
      if (rule.workflow && !current.allowsWorkflow(reach[0], rule.workflow)) return true;
      const had = current.#partsAt(reach);
      const wanted = allowanceOf(rule);
      const given = (ability: Ability) => {
        const limits = had
          .filter(({ can }) => can.includes(ability))
          .map((part) => part.ruleOrigins[ability]);
        const within = (origins: Origins) => limits.some((limit) => originsWithin(origins, limit));
        return rule.origins ? rule.origins.every((origin) => within([origin])) : within(undefined);
      };
      return (
        !wanted.can.every(given) ||
        namesOtherFolders(rule.folders, joinedFolders(had.map(({ ruleFolders }) => ruleFolders))) ||
        had.every((part) => part.actionsPerMinute < wanted.actionsPerMinute) ||
        (!!rule.pixels_only && raisesCeiling(this.#ceilingAt(reach), current.#ceilingAt(reach)))
      );
    };
    // A limit that has gone frees whatever other rule shares some of its reach.
    const sharedWithUnrecorded = sharing(this.rules.filter(({ record }) => !record));
    const sharedWithAny = sharing(this.rules);
    const frees = (rule: StandingRule) => {
      const reach = reachOf(rule);
      return (
        (rule.record && !this.#partsAt(reach).some(({ record }) => record) && sharedWithUnrecorded(reach)) ||
        (rule.pixels_only &&
          raisesCeiling(this.#ceilingAt(reach), current.#ceilingAt(reach)) &&
          sharedWithAny(reach))
      );
    };
    return this.rules.some(adds) || current.rules.some(frees);
  }

  #partsAt(reach: Reach): Allowance[] {
    return keysOf(reach.map((name) => [name, '*'])).flatMap((key) => this.#byReach.get(key) ?? []);
  }

  #ceilingAt(reach: Reach): PixelsOnly | undefined {
    const [first, ...more] = this.#partsAt(reach).flatMap(({ pixels }) => pixels ?? []);
    return more.reduce(lowerCeiling, first);
  }
}

export function widens(current: readonly StandingRule[], next: readonly StandingRule[]): boolean {
  return new RuleSet(next).allowsMoreThan(new RuleSet(current));
}

/** Tells whether some client, application and workflow fit both a reach and one of `rules`. */
function sharing(rules: readonly StandingRule[]): (reach: Reach) => boolean {
  // `null` stands for whatever a rule has in that place.
  const known = new Set(rules.flatMap((rule) => keysOf(reachOf(rule).map((name) => [name, null]))));
  return (reach) =>
    keysOf(reach.map((name) => (name === '*' ? [null] : [name, '*']))).some((key) => known.has(key));
}

/** What both allow. It holds while an edit that also widens waits for the operator. */
export function narrowerOf(a: Allowance | undefined, b: Allowance | undefined): Allowance | undefined {
  if (!a || !b) return undefined;
  const can = a.can.filter((ability) => b.can.includes(ability));
  if (!can.length) return undefined;
  return {
    can,
    actionsPerMinute: Math.min(a.actionsPerMinute, b.actionsPerMinute),
    record: a.record || b.record,
    pixels: lowerCeiling(a.pixels, b.pixels),
    ruleOrigins: byAbility(can, (ability) => sharedOrigins(a.ruleOrigins[ability], b.ruleOrigins[ability])),
    ruleFolders: sharedFolders(realFolders(a.ruleFolders), realFolders(b.ruleFolders)),
  };
}
