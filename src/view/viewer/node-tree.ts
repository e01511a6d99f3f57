import { sizeOf } from '../../math/bounds.js';
import { countGeometry } from '../../prepare/geometry-counts.js';
import { MaterialMulti } from '../../scene/nodes/lists/material-multi.js';
import { Mesh } from '../../scene/nodes/mesh.js';
import type { Object3D } from '../../scene/nodes/object-3d.js';
import { byId, element } from './page.js';

/** A long list of children is shown this many at a time. */
const PAGE_ROWS = 200;
const MOST_INDENTS = 12;

function describeSize(metres: readonly number[]): string {
  const [unit, factor] = Math.max(...metres) < 1 ? ['mm', 1000] : ['m', 1];
  return `${metres.map((side) => Number((side * factor).toPrecision(3))).join(' × ')} ${unit}`;
}

function detailsOf(node: Object3D): [string, string | undefined][] {
  const [{ triangles, vertices, splats }, bounds] = [countGeometry(node), node.worldBounds(node.paths()[0])];
  const material = node instanceof Mesh ? node.material : null;
  const materials = material instanceof MaterialMulti ? material.items : [material];
  return [
    ['Name', node.name],
    ['Triangles', triangles.toLocaleString('en')],
    ['Vertices', vertices.toLocaleString('en')],
    ['Splats', splats ? splats.toLocaleString('en') : ''],
    ['Size', bounds ? describeSize(sizeOf(bounds)) : ''],
    ['Material', materials.flatMap((item) => item?.name || []).join(', ')],
  ];
}

/** The model's nodes, of which only the unfolded ones have rows. */
export class NodeTree {
  selected: Object3D | undefined;
  private root: Object3D | undefined;
  /** How many children each unfolded node shows. */
  private readonly unfolded = new Map<Object3D, number>();

  constructor(private readonly onSelect: () => void) {}

  show(root: Object3D): void {
    this.root = root;
    this.unfolded.clear();
    // Files often wrap their content in a chain of lone groups.
    for (let [node, depth] = [root, 0]; node && depth < MOST_INDENTS; depth++) {
      this.unfolded.set(node, PAGE_ROWS);
      if (node.children.length !== 1) break;
      [node] = node.children;
    }
    this.select([]);
  }

  /** Selects the last of `path`, or nothing if that is empty, and unfolds the way to it. */
  select(path: readonly Object3D[]): void {
    this.selected = path.at(-1);
    path.slice(0, -1).forEach((node, depth) => {
      const needed = node.children.indexOf(path[depth + 1]) + 1;
      this.unfolded.set(node, Math.max(needed, this.unfolded.get(node) ?? PAGE_ROWS));
    });
    const details = this.selected ? detailsOf(this.selected).filter(([, value]) => value) : [];
    byId('details').replaceChildren(
      ...details.flatMap(([name, title = '']) => [element('dt', {}, name), element('dd', { title }, title)]),
    );
    this.draw();
    byId('tree').querySelector('[aria-pressed="true"]')?.scrollIntoView({ block: 'nearest' });
    this.onSelect();
  }

  private draw(): void {
    const list = byId('tree');
    const focused = [...list.querySelectorAll('button')].indexOf(document.activeElement as HTMLButtonElement);
    const rows = new DocumentFragment();
    const pending = this.root ? [{ node: this.root, depth: 0, isRest: false }] : [];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { node, depth, isRest } = next;
      const row = rows.appendChild(isRest ? this.restRow(node) : this.row(node));
      row.style.paddingLeft = `${Math.min(depth, MOST_INDENTS) * 12}px`;
      const [count, { children }] = [isRest ? undefined : this.unfolded.get(node), node];
      if (count === undefined) continue;
      if (children.length > count) pending.push({ node, depth: depth + 1, isRest: true });
      for (const child of children.slice(0, count).reverse())
        pending.push({ node: child, depth: depth + 1, isRest: false });
    }
    list.replaceChildren(rows);
    list.querySelectorAll('button')[focused]?.focus();
  }

  private row(node: Object3D): HTMLElement {
    const [kind, isOpen, isSelected] = [node.schema.className, this.unfolded.has(node), node === this.selected];
    const fold = element('button', {
      className: 'fold',
      ariaLabel: 'Children',
      ariaExpanded: String(isOpen),
      disabled: node.children.length === 0,
      onclick: () => {
        if (!this.unfolded.delete(node)) this.unfolded.set(node, PAGE_ROWS);
        this.draw();
      },
    });
    const label = [element('span', {}, node.name || kind), element('small', {}, node.name && kind)];
    const onclick = (): void => this.select(isSelected ? [] : [node]);
    return element(
      'li',
      {},
      fold,
      element('button', { className: 'node', ariaPressed: String(isSelected), onclick }, ...label),
    );
  }

  private restRow(parent: Object3D): HTMLElement {
    const count = this.unfolded.get(parent) ?? 0;
    const onclick = (): void => {
      this.unfolded.set(parent, count + PAGE_ROWS);
      this.draw();
    };
    const label = element('small', {}, `${(parent.children.length - count).toLocaleString('en')} more…`);
    return element(
      'li',
      {},
      element('button', { className: 'fold', disabled: true }),
      element('button', { className: 'node', onclick }, label),
    );
  }
}
