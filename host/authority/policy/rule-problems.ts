import { quote } from '../../base/text.ts';
import {
  ClientName,
  messageOf,
  type InstalledApp,
  type RuleProblem,
  type StandingRule,
} from '../../contract/index.ts';
import { appKey } from './rules.ts';

/** What a rule's names are judged by. */
export interface KnownNames {
  /** The clients that have been set up, or have connected. */
  clients: readonly string[];
  /** The applications that have a window now. */
  running: readonly string[];
  installed: readonly InstalledApp[];
  /** Throws for an application that no grant can cover. */
  requireUnprotected(app: string): void;
}

const loosely = (name: string) => name.toLowerCase().replace(/[\s._-]+/g, '');

/** A name that is merely unknown is no problem: its application or client may come later. */
export function problemsOfRule({ app, client = '*' }: StandingRule, known: KnownNames): RuleProblem[] {
  const found = { app: problemOfApp(appKey(app), known), client: problemOfClient(client, known) };
  return (['app', 'client'] as const).flatMap((field) =>
    found[field] ? { field, message: found[field] } : [],
  );
}

function problemOfApp(
  app: string,
  { running, installed, requireUnprotected }: KnownNames,
): string | undefined {
  if (app === '*') return undefined;
  if (/[/\\]/.test(app)) {
    const name = app.split(/[/\\]/).findLast(Boolean) ?? '';
    return `A rule names a program without its folder${name && `: write ${quote(name)}`}.`;
  }
  try {
    requireUnprotected(app);
  } catch (error) {
    return `${messageOf(error)} No rule can cover it.`;
  }
  if (running.includes(app) || installed.some((one) => one.app === app)) return undefined;
  if (/[*?]/.test(app)) return 'A name cannot be a pattern. Write one program’s name, or * alone for any.';
  if (/[,;]/.test(app)) return 'A rule is for one application. Add a rule for each.';
  if (/^["'].*["']$/.test(app)) return 'Write the name without quotation marks.';
  const meant = installed.find(({ app: name, label, id, otherNames = [] }) =>
    [name, `${name}.desktop`, label, id, ...otherNames].some((other) => other.toLowerCase() === app),
  );
  return meant && `Rules know that application by its program’s name: write ${quote(meant.app)}.`;
}

function problemOfClient(client: string, { clients }: KnownNames): string | undefined {
  if (client === '*' || clients.includes(client)) return undefined;
  const [issue] = ClientName.safeParse(client).error?.issues ?? [];
  if (issue) return `No client can have that name. ${issue.message}`;
  const meant = clients.find((other) => loosely(other) === loosely(client));
  return meant && `No client is called ${quote(client)}. Names must fit exactly: write ${quote(meant)}.`;
}
