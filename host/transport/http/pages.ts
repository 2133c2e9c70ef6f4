import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { packageRoot } from '../../../native/helper/package-root.ts';

const pages = path.join(packageRoot, 'dist', 'renderer');

const contentTypes: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.png': 'image/png',
  '.woff2': 'font/woff2',
};

const headers = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' data: blob:; " +
    "media-src blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-cache',
};

/** One of the console's built files, with the headers to serve it under, in a browser or in Electron. */
export async function readPage(pathname: string) {
  const name = pathname === '/' ? '/index.html' : pathname;
  const type = contentTypes[path.extname(name)];
  if (!type || !/^(\/[\w-][\w.-]*)+$/.test(name)) return undefined;
  const content = await readFile(path.join(pages, name)).catch(() => undefined);
  return content && { content, headers: { ...headers, 'content-type': type } };
}
