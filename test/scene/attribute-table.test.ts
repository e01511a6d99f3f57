import * as ninua from 'ninua';
import { describe, expect, it, onTestFinished } from 'vitest';
import { testScene } from '../support/pictures.js';
import { BEHIND_VIEWS, BOOKKEEPING, TABLE } from './attribute-table.js';

const { Node, Scene } = ninua;
const classes = Object.values(ninua).filter((value) => value === Node || value.prototype instanceof Node);
const classNameOf = (prototype) => Object.hasOwn(prototype, 'schema') && prototype.schema.className;
/** The bundler may add underscores and digits to a class's own name. */
const rowName = (prototype) => classNameOf(prototype) || prototype.constructor.name.replace(/^_|\d+$/g, '');

function ancestry(type) {
  const prototypes = [type.prototype];
  while (prototypes[0] !== Node.prototype) prototypes.unshift(Object.getPrototypeOf(prototypes[0]));
  return prototypes;
}

function cellsOf(type) {
  return ancestry(type).flatMap((prototype) =>
    ['superficial', 'deep'].flatMap((column) =>
      Object.entries(TABLE[rowName(prototype)]?.[column] ?? {}).map(([name, sample]) => ({ name, column, sample })),
    ),
  );
}

function kept(node) {
  onTestFinished(() => node.destroy());
  return node;
}

const make = (type, scene) => kept(TABLE[rowName(type.prototype)].make?.(scene) ?? new type(scene));
const read = (node, name) => (name === 'contents' ? [...node.read()] : node[name]);

function write(node, { name, sample }, scene) {
  const value = typeof sample === 'function' ? sample(scene) : sample;
  if (name === 'contents') node.write(value);
  else node[name] = value;
}

/** A value as plain data, with `describeNode` standing in for each node in it. */
function plain(value, describeNode) {
  if (value instanceof Node) return describeNode(value);
  if (typeof value !== 'object' || !value) return value;
  return Object.entries(value).map(([key, item]) => [key, plain(item, describeNode)]);
}

const numbers = new Map();
const numberOf = (node) => numbers.get(node) ?? numbers.set(node, numbers.size).get(node);
const identity = (node, name) => plain(read(node, name), numberOf);
const likeness = (node, name) => plain(read(node, name), (item) => [item.constructor.name, item.name]);

function nodesIn(node, name) {
  const found = [];
  plain(read(node, name), (item) => found.push(item));
  return found;
}

/** What a node can hold that the table does not list. */
function unlisted(type, node) {
  const setters = ancestry(type).flatMap((prototype) =>
    Object.entries(Object.getOwnPropertyDescriptors(prototype)).flatMap(([name, { set }]) => (set ? [name] : [])),
  );
  // Declared attributes are stored under symbols that bear their names.
  const fields = Reflect.ownKeys(node).map((key) => (typeof key === 'symbol' ? key.description : key));
  // These setters only throw.
  const refused = Object.keys(node.schema.mistakes);
  const listed = new Set([...cellsOf(type).map(({ name }) => name), ...BEHIND_VIEWS, ...BOOKKEEPING, ...refused]);
  return [...new Set([...setters, ...fields])].filter((name) => !listed.has(name));
}

it('has a row for every exported node class', () => {
  expect(
    classes
      .flatMap(ancestry)
      .map(rowName)
      .filter((name) => !TABLE[name]),
  ).toEqual([]);
});

it('notices a field or a setter that is in neither column', () => {
  class Decal extends ninua.Mesh {
    depth = 1;
    set tint(_) {}
  }
  expect(unlisted(Decal, new Decal(testScene()))).toEqual(['tint', 'depth']);
});

for (const type of classes.filter(
  ({ prototype }) => TABLE[rowName(prototype)] && !TABLE[rowName(prototype)].abstract,
)) {
  describe(rowName(type.prototype), () => {
    it('has no attribute outside the table', () => {
      const scene = testScene();
      const node = make(type, scene);
      for (const cell of cellsOf(type)) write(node, cell, scene);
      expect(unlisted(type, node)).toEqual([]);
    });

    for (const cell of cellsOf(type)) {
      const { name, column } = cell;
      it.each(['copy', 'copyInstance'])(`${name} is ${column} under %s`, (mode) => {
        const scene = testScene();
        const clone = (node) => kept(type === Scene ? node[mode]() : node[mode](scene));
        const shared = column === 'deep' && mode === 'copyInstance';

        for (const changedOne of [0, 1]) {
          const original = make(type, scene);
          const family = [original, clone(original)];
          family.push(clone(family[1]));
          const before = identity(original, name);
          write(family[changedOne], cell, scene);
          const after = identity(family[changedOne], name);
          expect(after, 'the sample must differ from the default').not.toEqual(before);
          for (const other of family.toSpliced(changedOne, 1))
            expect(identity(other, name)).toEqual(shared ? after : before);
        }

        const original = make(type, scene);
        write(original, cell, scene);
        const [copy, state] = [clone(original), likeness(original, name)];
        if (column === 'deep' && mode === 'copy') {
          expect(nodesIn(copy, name).filter((node) => nodesIn(original, name).includes(node))).toEqual([]);
        } else {
          expect(identity(copy, name)).toEqual(identity(original, name));
        }
        original.destroy();
        expect(likeness(copy, name)).toEqual(state);
      });
    }
  });
}
