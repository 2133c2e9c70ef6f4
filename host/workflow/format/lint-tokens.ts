import { quote } from '../../base/text.ts';
import { unknownName } from '../language/mistake.ts';
import { isSlipOf } from '../language/spelling.ts';
import { hasUnclosedToken, TOKEN, tokensIn, type Token } from '../language/template.ts';
import { judgeCell } from './lint-lines.ts';
import type { Workflow } from './schema.ts';
import type { Path, Source } from './source.ts';
import { lineCounters } from '../language/variables.ts';
import { allPhases, isInPhase, keysSetBy, phaseAt, textsIn, type Part } from './walk.ts';

const workflowTokens = new Set(['dir', 'brace', ...lineCounters.keys()]);
const sources = ['param', 'parameter', 'output', 'local', 'env', 'workflow'];
const lineSources = ['line', 'row', 'item'];
/** `{params.x}`, `{ param.x }`, `{param:x}` and `{x}`. */
const NEAR_TOKEN = /\{\s*(?:(\p{L}{1,12})\s*[.:]\s*)?([^{}\s.:]{1,80})\s*\}/gu;
/** Fields that name a part of the file, which is known before any value is. */
const nameFields = ['scope', 'anchor', 'encoding'];

/** Each token must have a value where it stands, and nothing may only look like a token. */
export function checkTokens(source: Source, workflow: Workflow, parts: Part[], holder: object): void {
  const params = new Map(workflow.params.map(({ name }, index) => [name, index]));
  const keys = new Set(parts.flatMap(({ node }) => keysSetBy(node)));
  const secrets = new Set(workflow.params.flatMap(({ name, secret }) => (secret ? name : [])));
  const cells = new Map(workflow.lines.map((cell) => [cell.name, cell]));
  const hasLoops = cells.size > 0 || allPhases(workflow).some(({ phase }) => phase.for_each);
  // The keys of outputs are recorded as they are.
  const isKeptFromKeys = ({ source, name }: Token) =>
    source === 'output' ||
    (source === 'param' && secrets.has(name)) ||
    (source === 'line' && (cells.get(name)?.secret ?? true));
  const fields = new Map(
    parts.flatMap((part) => textsIn(part.node, part.path).map(({ path }) => [JSON.stringify(path), part])),
  );

  for (const { text, path } of textsIn(holder)) {
    if (!text.includes('{')) continue;
    // An intent is only shown.
    const severity = path.at(-1) === 'intent' && path.at(-2) !== 'params' ? 'warning' : 'error';
    const report = (message: string, suggestion?: string) =>
      source.report(path, { severity, message, suggestion });
    const part = fields.get(JSON.stringify(path));
    const tokens = tokensIn(text);
    const isInLoop = !!phaseAt(workflow, path)?.for_each;
    if (hasUnclosedToken(text) || (isInLoop && text.replace(TOKEN, '').includes('{line.')))
      report('A token has an unclosed "{".');
    if (part && tokens.some((token) => isName(part, path, isKeptFromKeys(token))))
      report('This is a name, in which a token is not replaced.', 'Write the name itself.');

    source.checkEach(tokens, ({ source: kind, name }) => {
      if (kind === 'workflow' && !workflowTokens.has(name))
        source.report(path, { severity, ...unknownName('{workflow.…} token', name, workflowTokens) });
      if (kind === 'workflow' && lineCounters.has(name) && !isInLoop)
        report(`{workflow.${name}} has a value only in a phase with "for_each".`);
      if (kind === 'param' && cells.has(name))
        report(`${quote(name)} belongs to a line, and is no param.`, `Did you mean {line.${name}}?`);
      else if (kind === 'param' && !params.has(name))
        source.report(path, { severity, ...unknownName('param', name, params) });
      else if (kind === 'param' && path[0] === 'params' && (params.get(name) ?? 0) >= Number(path[1]))
        report(`The param ${quote(name)} has no value yet.`, 'Declare it above this one.');
      const wrongCell = kind === 'line' && judgeCell(workflow, name, path);
      // Where there is no line, these braces may be those of a script or of somebody's text.
      if (wrongCell && (isInLoop || cells.has(name) || !hasOwnBraces(part, path)))
        source.report(path, { ...wrongCell, severity: hasLoops ? severity : 'warning' });
      if (kind === 'output' && !takesOutputs(part, path)) {
        report(
          `{output.${name}} has no value here: only in the texts of a step's action and expect, and in a subflow's params.`,
          'Pass it to a subflow as a param, or test it with an EvalCondition.',
        );
      }
    });

    if (path.at(-1) === 'intent') continue;
    for (const [written, kind, name = ''] of text.replace(TOKEN, '').matchAll(NEAR_TOKEN)) {
      const isLineSlip = isInLoop && !!kind && lineSources.some((known) => isSlipOf(kind, known));
      const named = params.has(name) ? 'param' : keys.has(name) ? 'output' : undefined;
      const meant = cells.has(name) ? 'line' : (named ?? (isLineSlip && !hasOwnBraces(part, path) && 'line'));
      const isNear = kind
        ? isLineSlip || sources.some((known) => isSlipOf(kind, known))
        : !hasOwnBraces(part, path);
      if (meant && isNear) {
        report(
          `${quote(written)} is not a token, and would be used as it is written.`,
          `Did you mean {${meant}.${name}}? For the brace itself, write {workflow.brace}.`,
        );
      }
    }
  }
}

function isName({ node, path: base }: Part, path: Path, withKeys: boolean): boolean {
  const field = String(path[base.length]);
  const isKey = field === 'output' || (field === 'key' && !['PressKey', 'BrowserEval'].includes(node.type));
  return nameFields.includes(field) || (withKeys && isKey);
}

/** Keys, patterns and code use braces themselves. */
function hasOwnBraces(part: Part | undefined, path: Path): boolean {
  const type = part?.node.type ?? '';
  return (
    path.at(-1) === 'regex' ||
    path[0] === 'launch' ||
    ['PressKey', 'Exec', 'BrowserEval', 'TabWithState'].includes(type)
  );
}

function takesOutputs(part: Part | undefined, path: Path): boolean {
  if (!part) return isInPhase(path) && (path[2] === 'params' || path.at(-1) === 'intent');
  const isTitle = part.node.type !== 'TabWithAttribute' && path.includes('title', part.path.length);
  return part.place === 'step' && !isTitle && !['selector', 'regex'].includes(String(path.at(-1)));
}
