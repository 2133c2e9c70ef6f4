import { RUN_CLIENT } from '../authority/client-tokens.ts';
import { ruleJudge, type KnownNames } from '../authority/policy/rule-problems.ts';
import { RuleSet } from '../authority/policy/rules.ts';
import {
  DeskhandError,
  knownClients,
  type ruleCommands,
  type RuleProblem,
  type StandingRule,
} from '../contract/index.ts';
import type { Handlers } from './operator.ts';
import type { OperatorServices } from './services.ts';

const OWN_CLIENTS = ['stdio', 'cli', 'console', 'demo', RUN_CLIENT];
const DESKTOP_PATIENCE_MS = 3000;

async function namesKnownTo(services: OperatorServices): Promise<KnownNames> {
  const { authority, desktops, sessions, recorder, tokens } = services;
  const signal = AbortSignal.timeout(DESKTOP_PATIENCE_MS);
  // Rules must stay editable while the desktop or the tokens are in trouble.
  const orNone = async <One>(list: () => One[] | Promise<readonly One[]>) => {
    try {
      return await list();
    } catch {
      return [];
    }
  };
  const [windows, installed, issued, logged] = await Promise.all([
    orNone(() => desktops.main.windows(signal)),
    orNone(() => desktops.main.native.processes.installed(signal)),
    orNone(() => tokens.list()),
    orNone(async () => (await recorder.audit.reader.names()).client),
  ]);
  const connected = [...issued, ...sessions.all().map(({ options }) => options)].map(({ client }) => client);
  return {
    clients: [...knownClients, ...OWN_CLIENTS, ...connected, ...logged],
    running: windows.map(({ process }) => process.app),
    installed,
    home: authority.home,
    requireUnprotected: (app) => authority.protection.requireApp(app),
  };
}

export async function checkRules(
  services: OperatorServices,
  rules: readonly StandingRule[],
): Promise<RuleProblem[][]> {
  if (!rules.length) return [];
  return rules.map(ruleJudge(await namesKnownTo(services)));
}

export function ruleHandlers(services: OperatorServices): Handlers<keyof typeof ruleCommands> {
  const { policy } = services.authority;
  const namesOf = ({ app, client }: StandingRule) => JSON.stringify([app, client]);
  return {
    checkRules: ({ rules }) => checkRules(services, rules),

    async saveRules({ rules, revision }, by) {
      const old = new Set(policy.view().rules.map(namesOf));
      const fresh = rules.filter((rule) => !old.has(namesOf(rule)));
      const [problem] = fresh.length ? (await checkRules(services, fresh)).flat() : [];
      if (problem) throw new DeskhandError('invalid_request', problem.message);
      services.recorder.audit.attribute(by, () => policy.save(rules, revision));
    },

    previewRuleDeletion({ index }) {
      const { rules } = policy.view();
      const [rule, rest] = [
        new RuleSet(rules.slice(index, index + 1)),
        new RuleSet(rules.toSpliced(index, 1)),
      ];
      return services.sessions.all().flatMap(({ access, options: { client } }) =>
        access.live().flatMap((live) => {
          const grant = live.view();
          const under = (set: RuleSet) =>
            grant.apps.map((app) => set.allowance(client, app, access.workflow?.hash));
          if (access.policy !== policy || !under(rule).some(Boolean)) return [];
          const kept = grant.can.filter((ability) =>
            under(rest).every((left) => left?.can.includes(ability)),
          );
          const fate =
            (grant.origin !== 'rule' && !grant.underRule) || kept.length === grant.can.length
              ? 'stays'
              : kept.length
                ? 'narrows'
                : 'ends';
          return { client, grant, fate };
        }),
      );
    },
  };
}
