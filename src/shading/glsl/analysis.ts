/** What can be known of a shader before it is lowered. Every call is inlined, so a function counts once for each. */
import { checkLimitAt, fail } from './tokens.js';
import { type Node, type Routine, rootOf, type Variable } from './tree.js';

/** The cost of testing a mask and carrying values round. */
const LOOP_COST = 20;

function ownCost(node: Node, parent: Node | undefined): number {
  const isWhole = (parent?.kind === 'part' || parent?.kind === 'index') && parent.children[0] === node;
  switch (node.kind) {
    case 'operation':
      return node.operation.cost ?? node.type.size;
    case 'loop':
      return LOOP_COST;
    case 'index':
      return 8 * node.type.size + (rootOf(node) ? 0 : node.children[0].type.size);
    case 'declare':
      return node.variable.type.size >> 4;
    case 'call':
      return node.type.size + node.routine.parameters.reduce((sum, { variable }) => sum + (variable.type.size >> 2), 0);
    case 'variable':
    case 'part':
    case 'constant':
      return isWhole ? 0 : node.type.size >> 2;
    default:
      return node.type.size;
  }
}

function checkNesting({ at }: Node, depth: number): void {
  checkLimitAt(at, 'shaderNesting', depth, 'the nesting of expressions, statements and calls');
}

/** Gives each node its cost, and refuses recursion and shaders that are too large or too deep. */
export function measure(root: Node): void {
  /** Undefined while the function is being measured. */
  const heights = new Map<Routine, number | undefined>();

  const enter = ({ at }: Node, routine: Routine, depth: number): number => {
    const body = routine.body ?? fail(at, `"${routine.name}" is declared, but never defined`);
    if (!heights.has(routine)) {
      heights.set(routine, undefined);
      heights.set(routine, visit(body, undefined, depth + 1));
    }
    return heights.get(routine) ?? fail(at, `"${routine.name}" calls itself, and GLSL has no recursion`);
  };
  const visit = (node: Node, parent: Node | undefined, depth: number): number => {
    checkNesting(node, depth);
    let height = 0;
    node.cost = Math.max(0.25, ownCost(node, parent));
    for (const child of node.children) {
      height = Math.max(height, visit(child, node, depth + 1));
      node.cost += child.cost;
    }
    if (node.kind === 'call') {
      height = Math.max(height, enter(node, node.routine, depth));
      node.cost += node.routine.body?.cost ?? 0;
    }
    checkNesting(node, depth + height);
    checkLimitAt(node.at, 'shaderOperations', node.cost, 'the size of this, with every call written out,');
    return height + 1;
  };
  visit(root, undefined, 0);
}

/** What a node may do, in the functions that it calls too. */
export interface Effects {
  /** All but local variables, each with a node that names it. */
  readonly used: Map<Variable, Node>;
  readonly written: Set<Variable>;
  discards: boolean;
  derives: boolean;
  /** The `return` statements that leave the node's own function. */
  returns: number;
}

const known = new WeakMap<Node, Effects>();

function addCall(effects: Effects, { used, written, discards, derives }: Effects): void {
  for (const [variable, node] of used) {
    if (!effects.used.has(variable)) effects.used.set(variable, node);
    if (written.has(variable)) effects.written.add(variable);
  }
  effects.discards ||= discards;
  effects.derives ||= derives;
}

function addNode(effects: Effects, node: Node): void {
  const { children } = node;
  const write = (index: number): unknown => effects.written.add(rootOf(children[index]) as Variable);
  switch (node.kind) {
    case 'variable':
      if (node.variable.storage !== 'local' && !effects.used.has(node.variable)) effects.used.set(node.variable, node);
      return;
    case 'assign':
      write(0);
      break;
    case 'operation':
      effects.derives ||= node.operation.derives ?? false;
      if (node.operation.writesLast) write(children.length - 1);
      break;
    case 'call':
      for (const [index, { copiedOut }] of node.routine.parameters.entries()) if (copiedOut) write(index);
      addCall(effects, effectsOf(node.routine.body as Node));
      break;
    case 'discard':
      effects.discards = true;
      break;
    case 'return':
      effects.returns++;
  }
  for (let index = 0; index < children.length; index++) addNode(effects, children[index]);
}

/** For a node that `measure` has seen. */
export function effectsOf(root: Node): Effects {
  let effects = known.get(root);
  if (!effects) {
    effects = { used: new Map(), written: new Set(), discards: false, derives: false, returns: 0 };
    addNode(effects, root);
    known.set(root, effects);
  }
  return effects;
}
