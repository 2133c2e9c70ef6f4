import { quote } from '../../base/text.ts';
import {
  ClientName,
  fileUses,
  messageOf,
  type InstalledApp,
  type RuleProblem,
  type StandingRule,
} from '../../contract/index.ts';
import { folderProblem } from '../folders.ts';
import { appKey } from './rules.ts';

/** What a rule's names are judged by. */
export interface KnownNames {
  /** The clients that have been set up, or have connected. */
  clients: readonly string[];
  /** The applications that have a window now. */
  running: readonly string[];
  installed: readonly InstalledApp[];
  home: string;
  /** Throws for an application that no grant can cover. */
  requireUnprotected(app: string): void;
}

const loosely = (name: string) => name.toLowerCase().replace(/[\s._-]+/g, '');

/** Gives the problems of a rule. A name that is merely unknown is none: its application or client may come later. */
export function ruleJudge({ clients, running, installed, home, requireUnprotected }: KnownNames) {
  const apps = new Set([...running, ...installed.map(({ app }) => app)]);
  const appsByOtherName = new Map(
    installed.flatMap(({ app, label, id, otherNames = [] }) =>
      [`${app}.desktop`, label, id, ...otherNames].map((name) => [name.toLowerCase(), app]),
    ),
  );
  const exactClients = new Set(clients);
  const clientsLoosely = new Map(clients.toReversed().map((client) => [loosely(client), client]));

  function problemOfApp(app: string): string | undefined {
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
    if (apps.has(app)) return undefined;
    if (/[*?]/.test(app)) return 'A name cannot be a pattern. Write one program’s name, or * alone for any.';
    if (/[,;]/.test(app)) return 'A rule is for one application. Add a rule for each.';
    if (/^["'].*["']$/.test(app)) return 'Write the name without quotation marks.';
    const meant = appsByOtherName.get(app);
    return meant && `Rules know that application by its program’s name: write ${quote(meant)}.`;
  }

  function problemOfClient(client: string): string | undefined {
    if (client === '*' || exactClients.has(client)) return undefined;
    const [issue] = ClientName.safeParse(client).error?.issues ?? [];
    if (issue) return `No client can have that name. ${issue.message}`;
    const meant = clientsLoosely.get(loosely(client));
    return meant && `No client is called ${quote(client)}. Names must fit exactly: write ${quote(meant)}.`;
  }

  return ({ app, client = '*', folders }: StandingRule): RuleProblem[] => {
    const found = {
      app: problemOfApp(appKey(app)),
      client: problemOfClient(client),
      folders: fileUses
        .flatMap((use) => folders?.[use] ?? [])
        .map((folder) => folderProblem(folder, home))
        .find(Boolean),
    };
    return (['app', 'client', 'folders'] as const).flatMap((field) =>
      found[field] ? { field, message: found[field] } : [],
    );
  };
}
