import { useEffect, useEffectEvent, useRef, useState } from 'react';
import {
  messageOf,
  type Conflict,
  type DraftCheck,
  type Edit,
  type Outline,
  type WorkflowFile,
} from '../../../../host/contract/index.ts';
import { operator, showFailure } from '../../../host/store.ts';
import { useHostQuery } from '../../../host/use-host-query.ts';
import { clearFailure, toast } from '../../../ui/index.ts';
import { keepDraft, keptDraft } from '../kept-drafts.ts';
import { Code } from './code.ts';

const LOOK_AT_FILE_MS = 2000;

/** The text in the editor, what the checker makes of it, and how it stands to the file. */
export function useDraft({ file, text: opened, readOnly }: WorkflowFile) {
  const [first] = useState(() => (!readOnly && keptDraft(file)) || { base: opened, text: opened });
  const [base, setBase] = useState(first.base);
  const [{ text, line }, setNow] = useState({ text: first.text, line: 1 });
  const [check, setCheck] = useState<DraftCheck & { text: string }>();
  /** The last one that there was: it stays while the text is broken. */
  const [outline, setOutline] = useState<Outline>();
  const [conflict, setConflict] = useState<Conflict & { of: string }>();
  /** Why the last save wrote nothing, where trying again is unlikely to help. */
  const [refusal, setRefusal] = useState<string>();
  const [outdated, setOutdated] = useState<string[]>([]);
  const { value: schema } = useHostQuery('workflowSchema', {});
  const holder = useRef<HTMLDivElement>(null);
  const [code, setCode] = useState<Code>();
  /** Grows when a save begins and when it ends, so that a look at the file from before is known to be old. */
  const saves = useRef(0);

  const known = useEffectEvent(() => ({ schema, outline }));
  useEffect(() => {
    if (!holder.current) return;
    let latest = '';
    const made = new Code(holder.current, {
      text: first.text,
      readOnly: !!readOnly,
      known: () => known(),
      onChange: setNow,
      async check(draft) {
        latest = draft;
        const result = await operator.call('checkDraft', { file, text: draft }).catch(showFailure);
        if (!result || draft !== latest) return [];
        setCheck({ ...result, text: draft });
        if (result.outline) setOutline(result.outline);
        return result.findings.filter((finding) => finding.file === file);
      },
    });
    setCode(made);
    return () => made.destroy();
  }, [file, first, readOnly]);

  useEffect(() => keepDraft(file, { base, text }), [file, base, text]);

  // With nothing to lose, it follows another editor. Otherwise the two are merged when it is saved.
  useEffect(() => {
    let isCurrent = true;
    const look = async () => {
      const asOf = saves.current;
      if (document.hidden || code?.text !== base) return;
      const now = await operator.call('openWorkflow', { file }).catch(() => undefined);
      if (!now || !isCurrent || asOf !== saves.current || code.text !== base) return;
      code.replace(now.text);
      setBase(now.text);
    };
    const timer = setInterval(() => void look(), LOOK_AT_FILE_MS);
    return () => {
      isCurrent = false;
      clearInterval(timer);
    };
  }, [file, code, base]);

  async function save(from = base): Promise<void> {
    if (!code || readOnly) return;
    const sent = code.text;
    saves.current++;
    const result = await operator
      .call('saveWorkflow', { file, text: sent, base: from })
      .catch((error) => setRefusal(messageOf(error)));
    saves.current++;
    if (!result) return;
    setRefusal(undefined);
    if ('conflict' in result) return setConflict({ ...result.conflict, of: sent });
    const { saved } = result;
    // What was typed meanwhile is a change to what was sent.
    const isUntouched = code.text === sent;
    if (isUntouched) code.replace(saved.text);
    setBase(isUntouched ? saved.text : sent);
    setConflict(undefined);
    setOutdated((names) => [...new Set([...names, ...saved.outdated])]);
    toast(saved.text === sent ? 'Saved.' : 'Saved, along with the changes that were made elsewhere.', 'good');
  }

  return {
    holder,
    code,
    text,
    line,
    outline,
    outdated,
    refusal,
    base,
    isChanged: text !== base,
    findings: check?.findings,
    /** The outline is that of the text as it stands. */
    isOutlined: check?.text === text && !!check.outline,
    isBroken: !!check && !check.outline,
    conflict: conflict?.of === text ? conflict : undefined,
    save: () => save(),
    discard: () => code?.replace(base),
    settle({ onDisk }: Conflict, chosen: string) {
      code?.replace(chosen);
      setBase(onDisk);
      return save(onDisk);
    },
    /** Tells whether it was made. */
    async apply(edit: Edit): Promise<boolean> {
      const before = code?.text ?? '';
      const edited = await operator.call('editDraft', { text: before, edit }).catch(showFailure);
      if (!edited) return false;
      if (code?.text !== before)
        return (toast('The text has changed meanwhile. Do that again.', 'danger'), false);
      clearFailure();
      code.replace(edited.text);
      code.goTo(edited.line);
      return true;
    },
  };
}

export type Draft = Omit<ReturnType<typeof useDraft>, 'holder'>;
