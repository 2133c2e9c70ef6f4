import type { PolicyView, StandingRule } from '../../../host/contract/index.ts';
import { run } from '../../host/store.ts';
import { Button, Notice, toast } from '../../ui/index.ts';

/** A workflow's step was refused for want of `input`. It goes once a rule for that workflow gives it. */
export function InputOffer(props: { offer: StandingRule; policy: PolicyView; locked: boolean }) {
  const { offer, locked } = props;
  const { rules, revision } = props.policy;
  const fits = ({ app, workflow = offer.workflow }: StandingRule) =>
    workflow === offer.workflow && (app === offer.app || app === '*');
  if (rules.some((rule) => fits(rule) && rule.can.includes('input'))) return null;
  const old = rules.find(({ workflow, app }) => workflow === offer.workflow && app === offer.app);
  const next = old
    ? rules.with(rules.indexOf(old), { ...old, can: [...old.can, 'input'] })
    : [...rules, offer];
  const add = async () => {
    if (await run('saveRules', { revision, rules: next })) toast('The rule now allows input.', 'good');
  };
  return (
    <Notice
      tone="warning"
      title="A workflow's step was refused"
      actions={
        <Button disabled={locked} onClick={add}>
          Allow input
        </Button>
      }
    >
      <bdi>{offer.name}</bdi> needs the real pointer and keyboard in <bdi>{offer.app}</bdi>. Only this exact
      workflow would get them{old ? '.' : ', by a new rule that also approves its risky steps.'}
    </Notice>
  );
}
