import { NodePath } from '../../scene/graph/node-path.js';
import type { Object3D } from '../../scene/nodes/object-3d.js';
import { showDetails } from './node-details.js';
import { byId, element } from './page.js';

/** A long list of children is shown this many at a time. */
const PAGE_ROWS = 200;
const MOST_INDENTS = 12;

/** One appearance of a node. */
interface Row {
  readonly node: Object3D;
  readonly parent?: Row;
  /** Those of its children that are shown; none while it is folded. */
  children: Row[];
}

/** Shows at least `count` children, if there are as many. */
function unfold(row: Row, count = PAGE_ROWS): void {
  for (const node of row.node.children.slice(row.children.length, count))
    row.children.push({ node, parent: row, children: [] });
}

/** The model's nodes, of which only the unfolded ones have rows. It is one stop for Tab, and arrow keys move within it. */
export class NodeTree {
  selected: NodePath | undefined;
  private marked: Row | undefined;
  private root: Row | undefined;
  /** The nodes from the scene down to the root's parent. */
  private above: readonly Object3D[] = [];
  /** The button of each row, from the top. */
  private readonly buttons = new Map<Row, HTMLButtonElement>();
  private readonly list = byId('tree');

  constructor(private readonly onSelect: () => void) {
    byId('scene-tab').onchange = () => this.reveal();
  }

  show(path: NodePath): void {
    this.above = path.nodes.slice(0, -1);
    this.root = { node: path.node, children: [] };
    // Files often wrap their content in a chain of lone groups.
    for (let [row, depth] = [this.root, 0]; depth < MOST_INDENTS; depth++) {
      unfold(row);
      if (row.children.length !== 1) break;
      [row] = row.children;
    }
    this.mark(undefined);
  }

  /** Selects an appearance, or nothing, and unfolds the way to it. */
  select(path: NodePath | undefined): void {
    let row = path?.nodes[this.above.length] === this.root?.node ? this.root : undefined;
    for (const node of path?.nodes.slice(this.above.length + 1) ?? []) {
      if (!row) break;
      const index = row.node.children.indexOf(node);
      unfold(row, Math.max(index + 1, PAGE_ROWS));
      row = row.children[index];
    }
    this.mark(row);
    // In a low window the facts are below the fold. The row comes last, because it matters more.
    byId('details').scrollIntoView({ block: 'nearest' });
    this.reveal();
  }

  private mark(row: Row | undefined): void {
    const upwards: Object3D[] = [];
    for (let next = row; next; next = next.parent) upwards.push(next.node);
    this.marked = row;
    this.selected = row && new NodePath([...this.above, ...upwards.reverse()]);
    showDetails(this.selected);
    this.draw(row);
    this.reveal();
    this.onSelect();
  }

  private reveal(): void {
    if (this.marked) this.buttons.get(this.marked)?.scrollIntoView({ block: 'nearest' });
  }

  /** `current` gets the tree's place in the order of Tab, and the focus if the tree has it. */
  private draw(current: Row | undefined): void {
    const hadFocus = this.list.contains(document.activeElement);
    const lines = new DocumentFragment();
    this.buttons.clear();
    const pending = this.root ? [{ row: this.root, depth: 0, isRest: false }] : [];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { row, depth, isRest } = next;
      const line = lines.appendChild(isRest ? this.restLine(row) : this.line(row));
      line.style.paddingLeft = `${Math.min(depth, MOST_INDENTS) * 12}px`;
      if (isRest || row.children.length === 0) continue;
      if (row.node.children.length > row.children.length) pending.push({ row, depth: depth + 1, isRest: true });
      for (const child of row.children.toReversed()) pending.push({ row: child, depth: depth + 1, isRest: false });
    }
    this.list.replaceChildren(lines);
    const button = this.buttons.get(current ?? (this.root as Row));
    if (button) button.tabIndex = 0;
    if (hadFocus) button?.focus();
  }

  private toggle(row: Row): void {
    if (row.children.length > 0) row.children = [];
    else unfold(row);
    // A selection that is folded away passes to the row that hides it.
    if (this.marked && !this.isShown(this.marked)) this.mark(row);
    else this.draw(row);
  }

  private isShown(row: Row): boolean {
    for (let next = row; next.parent; next = next.parent) if (!next.parent.children.includes(next)) return false;
    return true;
  }

  /** As in WAI-ARIA's tree view pattern. */
  private moveBy(event: KeyboardEvent, row: Row): void {
    const all = [...this.list.querySelectorAll<HTMLElement>('.node')];
    const [at, isOpen] = [all.indexOf(event.currentTarget as HTMLElement), row.children.length > 0];
    const isOwn = all[at] === this.buttons.get(row);
    const moves: Record<string, () => void> = {
      ArrowUp: () => all[at - 1]?.focus(),
      ArrowDown: () => all[at + 1]?.focus(),
      Home: () => all[0].focus(),
      End: () => all.at(-1)?.focus(),
      ArrowRight: () => (isOpen ? all[at + 1]?.focus() : this.toggle(row)),
      ArrowLeft: () => (isOpen && isOwn ? this.toggle(row) : this.buttons.get((isOwn && row.parent) || row)?.focus()),
    };
    if (!moves[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    moves[event.key]();
  }

  private button(row: Row, onclick: () => void, ...label: Node[]): HTMLButtonElement {
    const onkeydown = (event: KeyboardEvent): void => this.moveBy(event, row);
    return element('button', { className: 'node', tabIndex: -1, onclick, onkeydown }, ...label);
  }

  private line(row: Row): HTMLElement {
    const { node } = row;
    const [kind, isMarked] = [node.schema.className, row === this.marked];
    const ariaExpanded = node.children.length > 0 ? String(row.children.length > 0) : null;
    const fold = element('button', {
      className: 'fold',
      ariaLabel: `Children of ${node.name || kind}`,
      ariaExpanded,
      tabIndex: -1,
      disabled: !ariaExpanded,
      onclick: () => this.toggle(row),
    });
    const onclick = (): void => {
      this.mark(isMarked ? undefined : row);
      if (isMarked) this.draw(row);
    };
    const button = this.button(
      row,
      onclick,
      element('span', {}, node.name || kind),
      element('small', {}, node.name && kind),
    );
    this.buttons.set(row, Object.assign(button, { ariaPressed: String(isMarked), ariaExpanded }));
    return element('li', {}, fold, button);
  }

  private restLine(parent: Row): HTMLElement {
    const count = parent.children.length;
    const onclick = (): void => {
      unfold(parent, count + PAGE_ROWS);
      this.draw(parent.children[count]);
    };
    const label = element('small', {}, `${(parent.node.children.length - count).toLocaleString('en')} more…`);
    return element('li', {}, element('span', { className: 'fold' }), this.button(parent, onclick, label));
  }
}
