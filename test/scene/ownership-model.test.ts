import fc from 'fast-check';
import { Group, Material, Mesh, memoryUsage, Scene, Texture } from 'ninua';
import { expect, it } from 'vitest';

const CLASSES = { Scene, Group, Mesh, Material, Texture };
const SLOTS = { Mesh: { material: 'Material' }, Material: { baseColorMap: 'Texture', normalMap: 'Texture' } };
const isSpatial = ({ kind }) => ['Scene', 'Group', 'Mesh'].includes(kind);

/** The rules at their plainest: a node lives for as long as a scene reaches it. */
class Reference {
  nodes = [];

  make(kind, real) {
    const node = { kind, real, alive: true, dependents: new Map(), slots: {} };
    this.nodes.push(node);
    return node;
  }

  owned = (node) => [...node.dependents.keys(), ...Object.values(node.slots).filter(Boolean)];
  living = () => this.nodes.filter((node) => node.alive);
  parentsOf = (node) => this.living().filter((other) => this.owned(other).includes(node));

  below(roots) {
    const seen = new Set(roots);
    for (const node of seen) for (const held of this.owned(node)) seen.add(held);
    return seen;
  }

  cut(parent, node) {
    parent.dependents.delete(node);
    for (const name in parent.slots) if (parent.slots[name] === node) parent.slots[name] = null;
  }

  sweep() {
    const reached = this.below(this.living().filter(({ kind }) => kind === 'Scene'));
    for (const node of this.nodes) node.alive &&= reached.has(node);
  }

  copy(node, full, copies = new Map()) {
    if (copies.has(node)) return copies.get(node);
    const copy = this.make(node.kind);
    copies.set(node, copy);
    for (const [held, edge] of node.dependents)
      copy.dependents.set(full || isSpatial(held) ? this.copy(held, full, copies) : held, edge);
    if (full && !copies.has(node.slots)) {
      const entries = Object.entries(node.slots).map(([name, held]) => [name, held && this.copy(held, full, copies)]);
      copies.set(node.slots, Object.fromEntries(entries));
    }
    copy.slots = full ? copies.get(node.slots) : node.slots;
    return copy;
  }
}

/** Pairs the nodes of a fresh copy with the engine's. */
function bind(node, real) {
  if (node.real) return;
  node.real = real;
  const dependents = [...(real.dependents?.keys() ?? [])];
  for (const [index, held] of [...node.dependents.keys()].entries()) bind(held, dependents[index]);
  for (const [name, held] of Object.entries(node.slots)) if (held) bind(held, real[name]);
}

const mayOwn = (parent, node) => node.kind !== 'Scene' && (isSpatial(parent) || !isSpatial(node));

function refused(model, parent, node, attempt) {
  if (!model.below([node]).has(parent)) return false;
  expect(attempt).toThrow(expect.objectContaining({ code: 'CYCLE' }));
  return true;
}

function copyStep(method) {
  return (model, node, parent) => {
    if (!mayOwn(parent, node) || model.below([node]).size > 12) return;
    const copy = model.copy(node, method === 'copy');
    // An instance shares what its original owns, which may be the very parent.
    if (refused(model, parent, copy, () => node.real[method](parent.real))) return;
    bind(copy, node.real[method](parent.real));
    parent.dependents.set(copy, 'provisional');
  };
}

const STEPS = {
  create(model, parent, _, choice) {
    const kind = Object.keys(CLASSES)[choice % 5];
    if (kind === 'Scene') return void model.make(kind, new Scene());
    if (!mayOwn(parent, { kind })) return;
    const options = { Mesh: { positions: new Float32Array(9) } }[kind];
    parent.dependents.set(model.make(kind, new CLASSES[kind](parent.real, options)), 'provisional');
  },
  add(model, parent, node) {
    if (!mayOwn(parent, node) || refused(model, parent, node, () => parent.real.add(node.real))) return;
    parent.real.add(node.real);
    parent.dependents.set(node, 'lasting');
  },
  remove(model, node, _, choice) {
    const parent = model.parentsOf(node).at(choice % model.parentsOf(node).length);
    parent?.real.remove(node.real);
    if (parent) model.cut(parent, node);
  },
  reparent(model, node, to) {
    const [from] = model.parentsOf(node);
    if (!from || from === to || !mayOwn(to, node)) return;
    if (refused(model, to, node, () => node.real.reparent(from.real, to.real))) return;
    node.real.reparent(from.real, to.real);
    model.cut(from, node);
    to.dependents.set(node, 'lasting');
  },
  assign(model, _, __, choice) {
    const pick = (list) => list[choice % list.length];
    const holder = pick(model.living().filter(({ kind }) => SLOTS[kind]));
    if (!holder) return;
    const [name, kind] = pick(Object.entries(SLOTS[holder.kind]));
    const value = pick([null, ...model.living().filter((node) => node.kind === kind)]);
    const attempt = () => Object.assign(holder.real, { [name]: value?.real ?? null });
    const sharers = model.living().filter(({ slots }) => slots === holder.slots);
    if (value && sharers.some((sharer) => refused(model, sharer, value, attempt))) return;
    attempt();
    holder.slots[name] = value;
    if (holder.dependents.get(value) === 'provisional') holder.dependents.delete(value);
  },
  copy: copyStep('copy'),
  copyInstance: copyStep('copyInstance'),
  destroy(model, node) {
    if (node === model.nodes[0]) return;
    node.real.destroy();
    for (const parent of model.parentsOf(node)) model.cut(parent, node);
    node.alive = false;
  },
};

function compare(model, start) {
  const numberOf = (real) => model.nodes.findIndex((node) => node.real === real);
  const numbered = (nodes) => nodes.map((node) => model.nodes.indexOf(node)).sort();
  const made = model.nodes.filter(({ real }) => real);
  expect(made.map(({ real }) => real.destroyed || real.parents.map(numberOf).sort())).toEqual(
    made.map((node) => !node.alive || numbered(model.parentsOf(node))),
  );
  const slots = model.living().flatMap(({ real, slots }) => Object.entries(slots).map((slot) => [real, ...slot]));
  expect(slots.filter(([real, name, held]) => real[name] !== (held?.real ?? null)).length).toBe(0);
  // Each set of mesh instances has one array of positions.
  const arrays = new Set(model.living().flatMap(({ kind, slots }) => (kind === 'Mesh' ? [slots] : [])));
  expect(memoryUsage().nodes - start.nodes).toBe(model.living().length + arrays.size);
}

it('agrees with a reference model over random steps, and gives everything back', () => {
  const step = fc.tuple(
    fc.constantFrom('create', 'create', 'create', 'assign', 'assign', ...Object.keys(STEPS)),
    fc.nat(),
    fc.nat(),
    fc.nat(),
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 80, size: 'max' }), (steps) => {
      const start = memoryUsage();
      const model = new Reference();
      model.make('Scene', new Scene());
      try {
        for (const [name, first, second, choice] of steps) {
          const living = model.living();
          STEPS[name](model, living[first % living.length], living[second % living.length], choice);
          model.sweep();
          compare(model, start);
        }
      } finally {
        for (const { kind, real } of model.nodes) if (kind === 'Scene') real.destroy();
      }
      expect(memoryUsage()).toEqual(start);
    }),
    { numRuns: 400 },
  );
});
