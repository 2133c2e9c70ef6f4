export { bestSelector } from './best-selector.ts';
export { likeness, nearestMatches } from './nearest.ts';
export { parseSelector } from './parse.ts';
export { ancestorsOf, fitsStep, parentsIn, queryAll } from './query.ts';
export {
  formatSteps,
  mapValues,
  quoteValue,
  wantedName,
  type Selector,
  type SelectorStep,
} from './selector.ts';
