const { readdirSync } = require('node:fs');

/** From the top down. A part imports only from the lines below its own. A folder's name ends with a slash. */
const layers = {
  'host/': [
    ['cli/'],
    ['index.ts'],
    ['host.ts'],
    ['engine.ts'],
    ['transport/'],
    ['operator/', 'mcp/'],
    ['demo/', 'connect/', 'fleet/', 'teaching/'],
    ['client/'],
    ['workflow/'],
    ['recording/'],
    ['audit/'],
    ['session/'],
    ['profiles/'],
    ['authority/', 'vision/'],
    ['settings/'],
    ['keys/', 'selector/', 'image/'],
    ['contract/', 'base/'],
  ],
  'host/session/': [
    ['registry/', 'browser/'],
    ['actions/'],
    ['queries/'],
    ['tables/'],
    ['input/'],
    ['page-guards/'],
    ['targets/'],
    ['reading/'],
    ['pipeline/'],
    ['capture-preparation/', 'shown/'],
    ['desktop/'],
  ],
  'native/': [
    ['index.ts'],
    ['self-test/'],
    ['x11/', 'gnome/', 'win32/', 'browser/', 'mock/', 'conformance/'],
    ['atspi/'],
    ['linux/'],
    ['helper/', 'faithful/'],
    ['port/'],
  ],
};

const startsWith = (path) => `^${path.replaceAll('.', '\\.')}`;

const layerRules = Object.entries(layers).flatMap(([root, lines]) =>
  lines.flatMap((line, index) =>
    line.map((part) => ({
      name: `${root}${part}-imports-from-below`,
      severity: 'error',
      from: { path: startsWith(root + part) },
      to: {
        path: startsWith(root),
        pathNot: [part, ...lines.slice(index + 1).flat()].map((allowed) => startsWith(root + allowed)),
      },
    })),
  ),
);

for (const [root, lines] of Object.entries(layers)) {
  for (const entry of readdirSync(`${__dirname}/${root}`, { withFileTypes: true })) {
    const part = entry.isDirectory() ? `${entry.name}/` : entry.name;
    if (!part.includes('.test.') && !lines.flat().includes(part))
      throw new Error(`Give ${root}${part} a place in the layers of .dependency-cruiser.cjs.`);
  }
}

/** Forbids `from` to import anything in the project but itself and `allowed`. */
const mayImport = (name, from, allowed) => ({
  name,
  severity: 'error',
  from: { path: from },
  to: { path: '^(electron|renderer|host|native|e2e|build)/', pathNot: [from, ...allowed] },
});

module.exports = {
  forbidden: [
    ...layerRules,
    mayImport('renderer-sees-the-contract', '^renderer/', ['^host/contract/']),
    mayImport('electron-sees-the-host', '^electron/', ['^host/contract/', '^host/index\\.ts$']),
    mayImport('host-sees-the-port', '^host/', ['^native/(port|helper)/', '^native/index\\.ts$']),
    mayImport('contract-sees-the-port', '^host/contract/', ['^native/port/']),
    mayImport('native-sees-itself', '^native/', []),
    {
      name: 'port-imports-nothing',
      severity: 'error',
      from: { path: '^native/port/' },
      to: { pathNot: '^native/port/' },
    },
    {
      name: 'engine-runs-without-electron',
      severity: 'error',
      from: { path: '^(host|native|renderer)/' },
      to: { path: 'node_modules/electron/' },
    },
    {
      name: 'renderer-runs-in-a-browser',
      severity: 'error',
      from: { path: '^(renderer|host/contract)/' },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.test\\.tsx?$' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
