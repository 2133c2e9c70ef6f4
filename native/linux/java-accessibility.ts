import { existsSync } from 'node:fs';
import { machine } from 'node:os';
import path from 'node:path';

const WRAPPER = 'org.GNOME.Accessibility.AtkWrapper';

/** Where Debian and Ubuntu put the wrapper's two halves. */
const debian = {
  jar: '/usr/share/java/java-atk-wrapper.jar',
  libraries: `/usr/lib/${machine()}-linux-gnu/jni`,
};

/**
 * Swing tells the accessibility bus nothing unless its runtime loads the ATK wrapper. A runtime that is told to, and
 * does not find both halves, refuses to start.
 */
export function withJavaAccessibility(
  env: NodeJS.ProcessEnv,
  { jar, libraries } = debian,
): NodeJS.ProcessEnv {
  const own = env.JAVA_TOOL_OPTIONS ?? '';
  const isInstalled = existsSync(jar) && existsSync(path.join(libraries, 'libatk-wrapper.so'));
  if (!isInstalled || own.includes('javax.accessibility.assistive_technologies')) return env;
  const options = [
    own,
    `-Xbootclasspath/a:${jar}`,
    // The runtime adds this to its own folder. One that a program brings along has no link to the library.
    `-Dsun.boot.library.path=${libraries}`,
    `-Djavax.accessibility.assistive_technologies=${WRAPPER}`,
  ];
  return { ...env, JAVA_TOOL_OPTIONS: options.join(' ').trim() };
}
