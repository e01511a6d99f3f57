// The licences of the libraries that dist/ holds copies of.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** `inputs` are the paths, relative to `root`, that went into the bundles. */
export function noticesFor(root, inputs) {
  const read = (...parts) => readFileSync(join(root, 'node_modules', ...parts), 'utf8');
  // For packages that name a licence but do not ship its text.
  const standardTexts = {
    'Apache-2.0': read('typescript/LICENSE'),
    ISC: read('earcut/LICENSE').replace(/^[\s\S]*?(?=Permission)/, ''),
  };
  const licenceOf = (name) => {
    const file = readdirSync(join(root, 'node_modules', name)).find((entry) => /^licen[sc]e/i.test(entry));
    const { author, license } = JSON.parse(read(name, 'package.json'));
    const own = file ? read(name, file) : `Copyright ${author}\n\n${standardTexts[license]}`;
    const codec = join(name, 'codec/LICENSE.codec.md');
    return existsSync(join(root, 'node_modules', codec)) ? `${own}\n${read(codec)}` : own;
  };
  const bundled = new Set(inputs.flatMap((path) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []));
  bundled.delete('three');
  return [
    ...[...bundled].sort().map((name) => `# ${name}\n\n${licenceOf(name)}`),
    `# Basis Universal transcoder\n\nCopyright Binomial LLC, as built for three.js.\n\n${standardTexts['Apache-2.0']}`,
  ].join('\n');
}
