import { useState } from 'react';
import type { AccessPrompt } from '../../host/contract/index.ts';
import { AbilityChoice, Claim, count, Field, FolderList, OriginLimit } from '../ui/index.ts';
import { RequestFrame } from './request-frame.tsx';

const list = new Intl.ListFormat('en');

export function AccessRequest({ prompt }: { prompt: AccessPrompt }) {
  const [can, setCan] = useState(prompt.can);
  const [minutes, setMinutes] = useState(String(prompt.minutes));
  const [steps, setSteps] = useState(String(prompt.maxSteps));
  const [recording, setRecording] = useState('off');
  const limits = { can, minutes: Number(minutes), maxSteps: Number(steps) };
  const terms = { ...limits, record: recording !== 'off', video: recording === 'video' };
  const isCut = limits.minutes < prompt.minutes || limits.maxSteps < prompt.maxSteps;
  const apps = list.format(new Set(prompt.targets.map(({ app }) => app)));

  const obstacle = () => {
    if (can.length === 0) return 'Tick at least one ability, or deny.';
    if (!(limits.minutes > 0 && limits.minutes <= prompt.minutes)) {
      return `Minutes must be more than 0 and at most the ${prompt.minutes} asked for.`;
    }
    if (!(Number.isInteger(limits.maxSteps) && limits.maxSteps > 0 && limits.maxSteps <= prompt.maxSteps)) {
      return `Steps must be a whole number from 1 to the ${prompt.maxSteps} asked for.`;
    }
  };

  return (
    <RequestFrame
      prompt={prompt}
      asks={
        <>
          asks to {prompt.forWorkflow ? 'run a workflow in' : 'use'} <bdi>{apps}</bdi>
        </>
      }
      obstacle={obstacle()}
      summary={
        <p className="small muted">
          Allow gives <strong className="given">{can.join(', ')}</strong> for{' '}
          {count(limits.minutes, 'minute')} and {count(limits.maxSteps, 'step')}.
          {isCut && ' “Always allow” holds only this task to that: its rule has no such limits.'}
        </p>
      }
      options={
        <div className="row">
          <Field label="Minutes">
            <input
              type="number"
              min={0}
              max={prompt.minutes}
              step="any"
              value={minutes}
              onChange={(event) => setMinutes(event.target.value)}
            />
          </Field>
          <Field label="Steps">
            <input
              type="number"
              min={1}
              max={prompt.maxSteps}
              value={steps}
              onChange={(event) => setSteps(event.target.value)}
            />
          </Field>
          <Field label="Record">
            <select value={recording} onChange={(event) => setRecording(event.target.value)}>
              <option value="off">No</option>
              <option value="steps">Steps</option>
              <option value="video">With video</option>
            </select>
          </Field>
        </div>
      }
      choices={[
        {
          label: 'Always allow',
          title: prompt.forWorkflow
            ? `Also adds a standing rule: ${prompt.from.client} may run this exact workflow without asking, risky steps included`
            : `Also adds a standing rule: ${prompt.from.client} may use ${apps} without asking, with no time limit`,
          answer: { decision: 'always', ...terms },
        },
        { label: 'Allow', answer: { decision: 'allow', ...terms } },
      ]}
    >
      <Claim>{prompt.task}</Claim>
      <OriginLimit origins={prompt.origins} />
      <FolderList folders={prompt.folders} />
      {prompt.details.length > 0 && (
        <ul className="prompt-details small">
          {prompt.details.map((detail, index) => (
            <li key={index}>{detail}</li>
          ))}
        </ul>
      )}
      <AbilityChoice offered={prompt.can} chosen={can} onChange={setCan} />
    </RequestFrame>
  );
}
