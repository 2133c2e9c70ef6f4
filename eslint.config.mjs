import js from '@eslint/js';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import ts from 'typescript-eslint';

const packedLine = {
  selector: 'ObjectExpression > SpreadElement > ObjectExpression.argument',
  message: 'Write the properties out, and let the formatter lay them out.',
};

export default ts.config(
  { ignores: ['dist', 'release', 'test-results'] },
  js.configs.recommended,
  ts.configs.strict,
  {
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules: {
      eqeqeq: 'error',
      'no-restricted-syntax': ['error', packedLine],
      '@typescript-eslint/consistent-type-imports': 'error',
      '@typescript-eslint/no-invalid-void-type': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['{electron,renderer,host,native}/**/*.{ts,tsx}'],
    ignores: ['**/*.test.*'],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-misused-promises': ['error', { checksVoidReturn: { attributes: false } }],
    },
  },
  {
    files: ['host/**/*.ts'],
    ignores: ['**/*.test.ts', 'host/session/input/delivery.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        packedLine,
        ...[
          '[callee.object.property.name="input"][callee.property.name="send"]',
          '[callee.object.property.name="windows"][callee.property.name="operate"]',
          '[callee.object.property.name="windows"][callee.property.name="restack"]',
          '[callee.object.property.name="processes"][callee.property.name="launch"]',
          '[callee.object.name="driver"][callee.property.name=/^(perform|menu|post)$/]',
        ].map((call) => ({ selector: `CallExpression${call}`, message: 'Act through the step’s Actor.' })),
      ],
    },
  },
  {
    files: ['host/{session,recording}/**/*.ts', 'host/workflow/*/*.ts'],
    ignores: ['**/*.test.ts', 'host/session/pipeline/permissions.ts'],
    rules: {
      'no-restricted-properties': [
        'error',
        { property: 'protection', message: 'Ask the session’s Permissions.' },
      ],
    },
  },
  {
    files: ['host/mcp/**/*.ts'],
    ignores: ['**/*.test.ts'],
    rules: {
      'no-restricted-properties': [
        'error',
        ...['authority', 'permissions', 'driverFor'].map((property) => ({
          property,
          message: 'A tool set holds no policy. Call an action or a query of the session.',
        })),
      ],
    },
  },
  { files: ['renderer/**/*.{ts,tsx}'], ...reactHooks.configs.flat.recommended },
  // The React Compiler is not used, so what it could not optimise does not matter.
  { files: ['renderer/**/*.tsx'], rules: { 'react-hooks/incompatible-library': 'off' } },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
);
