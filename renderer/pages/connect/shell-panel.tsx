import skill from '../../../docs/SKILL.md?raw';
import { CodeBlock } from '../../ui/index.ts';

export function ShellPanel({ command }: { command: string }) {
  return (
    <>
      <p>An agent that works from a shell needs no MCP. It calls each tool with this command.</p>
      <CodeBlock copyLabel="Copy the shell command">{command}</CodeBlock>
      <p>
        This skill teaches it how. Save it as <code>deskhand/SKILL.md</code> in the agent’s folder of skills.
      </p>
      <details>
        <summary>The skill’s text</summary>
        <CodeBlock copyLabel="Copy the skill">{skill.replaceAll('deskhand call', () => command)}</CodeBlock>
      </details>
    </>
  );
}
