// Changes to source text during the build. A patch that no longer matches, as after an upgrade, fails the build.
import { readFileSync } from 'node:fs';
import { extname } from 'node:path';

const unused = new Set();

function patched(text, pattern, replacement, name) {
  const result = text.replace(pattern, replacement);
  if (result === text) throw new Error(`The patch ${pattern} no longer matches ${name}.`);
  return result;
}

/** An esbuild plugin that applies each `[pattern, replacement]` to every file whose path `filter` matches. */
export function patching(filter, patches) {
  unused.add(filter);
  const load = ({ path }) => {
    unused.delete(filter);
    const contents = patches.reduce((text, patch) => patched(text, ...patch, path), readFileSync(path, 'utf8'));
    return { contents, loader: extname(path).replace(/^\.m?/, '') };
  };
  return { name: 'patch', setup: ({ onLoad }) => onLoad({ filter }, load) };
}

export function checkPatchesApplied() {
  if (unused.size > 0) throw new Error(`No file to patch matches ${[...unused].join(' or ')}.`);
}
