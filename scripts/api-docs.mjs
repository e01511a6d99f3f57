// Writes docs/api.md, or the file given, from the declarations that TypeScript emits. It has no JavaScript API, but it
// starts each top-level statement at the start of a line, which is enough to take them apart.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const STATEMENT = /^(\/\*\*(?:(?!\*\/)[\s\S])*\*\/\n)?([a-z].*\n(?:[ })\]>].*\n)*)/gm;
const DECLARATION = /^(?:export )?(?:declare )?(?:abstract )?(function|class|const|interface|type) (\w+)/;
const PRIVATE_MEMBER = /^(?: +\/\*\*(?:(?!\*\/)[\s\S])*\*\/\n)? +private .*\n/gm;
const modules = new Map();

/** A file's declarations by name, and where the names that it takes from other files are. */
function moduleAt(path) {
  if (modules.has(path)) return modules.get(path);
  const [declared, linked] = [new Map(), new Map()];
  for (const [, comment = '', code] of readFileSync(path, 'utf8').matchAll(STATEMENT)) {
    const [, names, from] = /^(?:import|export) (?:type )?\{(.*)\} from '(\..*)\.js'/.exec(code) ?? [];
    for (const item of names?.match(/\w[^,]*/g) ?? []) {
      const [original, name = original] = item
        .trim()
        .replace(/^type /, '')
        .split(' as ');
      linked.set(name, [join(dirname(path), `${from}.d.ts`), original]);
    }
    const [, kind, name] = DECLARATION.exec(code) ?? [];
    if (!name) continue;
    // Overloads, and an interface that adds to a class, make one entry.
    const entry = declared.get(name) ?? { name, kind, path, comment: '', code: '' };
    entry.code +=
      (entry.comment ? comment : '') + code.replace(/^(?:export )?(?:declare )?/, '').replace(PRIVATE_MEMBER, '');
    entry.comment ||= comment;
    declared.set(name, entry);
  }
  return modules.set(path, { declared, linked }).get(path);
}

function find(path, name) {
  const { declared, linked } = moduleAt(path);
  return declared.get(name) ?? (linked.has(name) ? find(...linked.get(name)) : undefined);
}

/** The entries, and after them all that their declarations mention. */
function withMentioned(entries) {
  const all = new Set(entries);
  for (const { path, code } of all) {
    for (const [name] of code.replace(/\/\*\*[\s\S]*?\*\/|'.*?'/g, '').matchAll(/(?<=typeof )\w+|\b[A-Z]\w*/g)) {
      const entry = find(path, name);
      if (entry) all.add(entry);
    }
  }
  return [...all];
}

function describe({ name, comment, code }) {
  const [prose, ...examples] = comment
    .replace(/^\/\*\*|\*\/\n$/g, '')
    .replace(/^ \* ?/gm, '')
    .split('@example');
  const block = (text) => `\`\`\`ts\n${text.trim()}\n\`\`\``;
  const declaration = block(code.replace(/^ +/gm, (indent) => indent.slice(indent.length >> 1)));
  return [`### ${name}`, prose.trim(), ...examples.map(block), declaration].filter(Boolean).join('\n\n');
}

function exportsOf(index) {
  return [...moduleAt(index).linked.keys()].map((name) => {
    const entry = find(index, name);
    if (!entry) throw new Error(`the declaration of ${name} was not found`);
    return entry;
  });
}

function reference(folder) {
  const [exported, forBatches] = ['index', 'batch'].map((name) => exportsOf(join(folder, `${name}.d.ts`)));
  const all = [...exported, ...forBatches];
  const ofKind = (...kinds) => exported.filter(({ kind }) => kinds.includes(kind));
  const sections = Object.entries({
    'Functions and constants': ofKind('function', 'const'),
    Classes: ofKind('class'),
    Types: ofKind('interface', 'type'),
    "From `'ninua/batch'`": forBatches,
    'Not exported, but mentioned above': withMentioned(all).slice(all.length),
  }).map(([title, entries]) => {
    const sorted = entries.toSorted((a, b) => a.name.localeCompare(b.name, 'en'));
    return [`## ${title}`, sorted.map(({ name }) => `\`${name}\``).join(', '), ...sorted.map(describe)].join('\n\n');
  });
  const note =
    "Everything that `'ninua'` and `'ninua/batch'` export. `npm run docs:api` generates this page from the TSDoc comments in `src/`.";
  return `${['# API reference', note, ...sections].join('\n\n')}\n`;
}

const run = (tool, args, input) =>
  execFileSync(process.execPath, [join(root, 'node_modules', tool), ...args], {
    cwd: root,
    input,
    encoding: 'utf8',
    timeout: 100_000,
  });

const folder = mkdtempSync(join(tmpdir(), 'ninua-'));
try {
  run('typescript/bin/tsc', ['--outDir', folder]);
  const page = run('@biomejs/biome/bin/biome', ['format', '--stdin-file-path=docs/api.md'], reference(folder));
  writeFileSync(process.argv[2] ?? join(root, 'docs/api.md'), page);
} finally {
  rmSync(folder, { recursive: true });
}
