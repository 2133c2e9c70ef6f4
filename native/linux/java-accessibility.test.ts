import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { temporaryHome } from '../../e2e/rig/mock-host.ts';
import { withJavaAccessibility } from './java-accessibility.ts';

test("Java is told to load the wrapper only when both halves are there, and the person's options stay", () => {
  const libraries = temporaryHome();
  const jar = path.join(libraries, 'wrapper.jar');
  const options = (own) =>
    withJavaAccessibility({ JAVA_TOOL_OPTIONS: own }, { jar, libraries }).JAVA_TOOL_OPTIONS;
  writeFileSync(jar, '');
  expect(options('-Xmx1g')).toBe('-Xmx1g');
  writeFileSync(path.join(libraries, 'libatk-wrapper.so'), '');
  expect(options('-Xmx1g')).toMatch(/^-Xmx1g -Xbootclasspath\/a:.*wrapper\.jar .*AtkWrapper$/);
  const theirs = '-Djavax.accessibility.assistive_technologies=';
  expect(options(theirs)).toBe(theirs);
});
