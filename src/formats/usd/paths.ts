/** Paths to prims and properties, such as `/World/Chair.points`. */

export const childPath = (parent: string, name: string): string => (parent === '/' ? `/${name}` : `${parent}/${name}`);

export const namesIn = (path: string): string[] => path.split('/').filter(Boolean);

/** Whether a path is that of a prim, or of something in it. */
export function isWithin(path: string, prim: string): boolean {
  return path.startsWith(prim) && (prim === '/' || '/.'.includes(path.charAt(prim.length)));
}

/** A path as it is written in a prim, made absolute and without any choices of variants. */
export function absolutePath(written: string, anchor: string): string {
  const path = written.replace(/\{[^{}]*\}(?=\w)/g, '/').replace(/\{[^{}]*\}/g, '');
  if (path.startsWith('/')) return path.replace(/\/+/g, '/');
  const names = namesIn(anchor);
  let property = '';
  for (const name of namesIn(path)) {
    if (name === '..') names.pop();
    else if (!name.startsWith('.')) names.push(name);
    else if (name !== '.') property = name;
  }
  return `/${names.join('/')}${property}`;
}
