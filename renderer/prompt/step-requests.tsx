import type { HandoffPrompt, StepPrompt } from '../../host/contract/index.ts';
import { CodeBlock, Notice } from '../ui/index.ts';
import { RequestFrame } from './request-frame.tsx';

function wordingOf({ occasion, action, risk }: StepPrompt) {
  switch (occasion) {
    case 'download':
      return {
        asks: 'is working in a browser that began a download',
        title: action,
        why: 'A page began this download. The file is kept only if you allow it.',
        textLabel: 'The file, and where it would go',
      };
    case 'absent title':
      return {
        asks: 'is looking for a window by its title',
        title: 'No window that it could ask for has this title',
        why: 'If you allow it, the agent is told so, and gets no access. You are asked because such answers could reveal what you have open.',
        textLabel: 'The title',
      };
    default:
      return {
        asks: 'wants to take a risky step',
        title: action,
        why: `This needs your approval because it involves ${risk}.`,
        textLabel: 'The exact text',
      };
  }
}

export function StepRequest({ prompt }: { prompt: StepPrompt }) {
  const { asks, title, why, textLabel } = wordingOf(prompt);
  return (
    <RequestFrame
      prompt={prompt}
      asks={asks}
      mark={prompt.mark}
      choices={[{ label: 'Allow once', answer: { decision: 'allow' } }]}
    >
      <Notice tone="warning" title={title}>
        {why}
      </Notice>
      {prompt.text !== undefined && (
        <div className="stack tight">
          <span className="label">{textLabel}</span>
          <CodeBlock>{prompt.text}</CodeBlock>
        </div>
      )}
    </RequestFrame>
  );
}

export function HandoffRequest({ prompt }: { prompt: HandoffPrompt }) {
  return (
    <RequestFrame
      prompt={prompt}
      asks={`needs you for ${prompt.need}`}
      choices={[{ label: 'Take over', answer: { decision: 'allow' } }]}
    >
      <p>
        While you take over, the agent sees nothing and can do nothing. When you are done, choose{' '}
        <strong>Hand back</strong> on the console’s Live page.
      </p>
    </RequestFrame>
  );
}
