const COMMAND_TABLE = '^src/core/commands/table\\.ts$'

/** @type {import('dependency-cruiser').IConfiguration} */
module.exports = {
  forbidden: [
    { name: 'no-cycles', from: {}, to: { circular: true } },
    { name: 'imports-resolve', from: {}, to: { couldNotResolve: true } },
    { name: 'no-test-code-in-src', from: { path: '^src/' }, to: { path: '^(test|bench|scripts)/' } },
    { name: 'shared-stands-alone', from: { path: '^src/shared/' }, to: { path: '^src/', pathNot: '^src/shared/' } },
    {
      name: 'only-shared',
      from: { path: '^src/(renderer|preload|pty-host)/' },
      to: { path: '^src/', pathNot: ['^src/(shared|$1)/', COMMAND_TABLE] },
    },
    {
      name: 'command-table-as-types-only',
      comment: "Its types check the window's calls. Its code would bring the whole core along.",
      from: { path: '^src/(renderer|preload|pty-host)/' },
      to: { path: COMMAND_TABLE, dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'no-node-in-the-renderer',
      from: { path: '^src/(renderer|shared)/', pathNot: '^src/shared/node/' },
      to: { path: '^src/shared/node/' },
    },
    {
      name: 'no-node-modules-in-the-renderer',
      from: { path: '^src/(renderer|shared)/', pathNot: '^src/shared/node/' },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'headless-without-electron-or-react',
      from: { path: '^src/(core|pty-host|cli|shared)/' },
      to: { path: '(^|node_modules/(@types/)?)(electron|electron-store|react|react-dom)(/|$)' },
    },
  ].map((rule) => ({ ...rule, severity: 'error' })),
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'require', 'node', 'default', 'types'],
    },
  },
}
