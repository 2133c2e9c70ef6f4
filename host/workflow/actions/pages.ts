import { quote } from '../../base/text.ts';
import { fill, fillScript } from '../language/template.ts';
import { Name, Scope, Text } from '../language/fields.ts';
import { defineAction } from './define.ts';

export const pageActions = [
  defineAction({
    type: 'BrowserNavigate',
    description: 'Loads an address in a tab.',
    fields: { scope: Scope, url: Name },
    needs: ['act'],
    effect: 'changes',
    plan: ({ url }, plan) => plan.tells(`Opens ${quote(fill(url, plan.lookup), 400)}`),
    async perform(context, { scope, url }, attempt) {
      const tab = context.anchors.tabOf(scope);
      await tab.navigate(context.call, fill(url, attempt.lookup));
      context.tally.dialogs.pageChanged(tab.window);
      attempt.note(true);
    },
  }),
  defineAction({
    type: 'BrowserEval',
    description: 'Runs JavaScript in a tab.',
    fields: { scope: Scope, expr: Text, key: Name.optional() },
    needs: ['exec'],
    effect: 'changes',
    plan: (_action, plan) => plan.runsScripts(),
    async perform(context, { scope, expr, key }, attempt) {
      const tab = context.anchors.tabOf(scope);
      await context.tally.dialogs.beforeActingOn(context.call, tab.window);
      const result = await tab.evaluate(context.call, fillScript(expr, attempt.lookup));
      attempt.note(true);
      if (key) context.variables.append(fill(key, attempt.lookup), result, attempt.origin);
    },
  }),
] as const;
