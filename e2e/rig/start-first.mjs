import { BaseSequencer } from 'vitest/node';

/** Vitest starts the largest files first, so a short file that takes long would start last. */
export const startingFirst = (name) =>
  class extends BaseSequencer {
    async sort(files) {
      const sorted = await super.sort(files);
      return [...new Set([...sorted.filter(({ moduleId }) => moduleId.endsWith(`/${name}`)), ...sorted])];
    }
  };
