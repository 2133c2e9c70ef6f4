/** Parts of an id that say nothing of the application. */
const GENERIC = /^(app|application|client|desktop|devel|beta|nightly|gui|gtk\d?|qt\d?)$/;

/** What an application with an id such as "org.inkscape.Inkscape" is called. Nothing, for any other name. */
export function nameInId(id: string): string | undefined {
  const [first = '', ...parts] = id.toLowerCase().split('.');
  const isId =
    parts.length >= 2 && /^[a-z]+$/.test(first) && parts.every((part) => /^[a-z_][\w-]*$/.test(part));
  return isId ? parts.findLast((part) => !GENERIC.test(part)) : undefined;
}

/** A starter and the program that it runs often differ by an ending, as "soffice" and "soffice.bin" do. */
export function isSameApp(one: string, other: string): boolean {
  const stem = (name: string) => name.replace(/[.-](bin|real|sh)$/, '');
  return stem(one) === stem(other);
}
