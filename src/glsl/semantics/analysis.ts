/** What can be known of a shader before it is lowered. Every call is inlined, so a function counts once for each. */
import { limits } from '../../limits.js';
import { fail, overLimit } from '../syntax/tokens.js';
import { type Node, type Routine, rootOf, type Variable } from './tree.js';

/** The cost of testing a mask and carrying values round. */
const LOOP_COST = 20;

/** `isWhole` says that only a part of the node's value is taken. */
function ownCost(node: Node, isWhole: boolean): number {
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

function tooDeep({ at }: Node): never {
  overLimit(at, 'shaderNesting', 'the nesting of expressions, statements and calls');
}

/** Gives each node its cost, and refuses recursion and shaders that are too large or too deep. */
export function measure(root: Node): void {
  const { shaderNesting, shaderOperations } = limits;
  /** Undefined while the function is being measured. */
  const heights = new Map<Routine, number | undefined>();

  const enter = ({ at }: Node, routine: Routine, depth: number): number => {
    const body = routine.body ?? fail(at, `"${routine.name}" is declared, but never defined`);
    if (!heights.has(routine)) {
      heights.set(routine, undefined);
      heights.set(routine, visit(body, false, depth + 1));
    }
    return heights.get(routine) ?? fail(at, `"${routine.name}" calls itself, and GLSL has no recursion`);
  };
  const visit = (node: Node, isWhole: boolean, depth: number): number => {
    if (depth > shaderNesting) tooDeep(node);
    const { kind, children } = node;
    let height = 0;
    let cost = Math.max(0.25, ownCost(node, isWhole));
    for (let index = 0; index < children.length; index++) {
      height = Math.max(
        height,
        visit(children[index], index === 0 && (kind === 'part' || kind === 'index'), depth + 1),
      );
      cost += children[index].cost;
    }
    if (kind === 'call') {
      height = Math.max(height, enter(node, node.routine, depth));
      cost += (node.routine.body as Node).cost;
    }
    if (depth + height > shaderNesting) tooDeep(node);
    if (cost > shaderOperations)
      overLimit(node.at, 'shaderOperations', 'the size of this, with every call written out,');
    node.cost = cost;
    return height + 1;
  };
  visit(root, false, 0);
}

/** What a node may do, in the functions that it calls too. */
export interface Effects {
  /** All but local variables, each with a node that names it. */
  readonly used: Map<Variable, Node>;
  readonly written: Set<Variable>;
  /** The local variables that it names in its own function. */
  readonly locals: Set<Variable>;
  discards: boolean;
  derives: boolean;
  loops: boolean;
  /** The `return` statements that leave the node's own function. */
  returns: number;
}

const known = new WeakMap<Node, Effects>();

function addCall(effects: Effects, { used, written, discards, derives, loops }: Effects): void {
  used.forEach((node, variable) => {
    if (!effects.used.has(variable)) effects.used.set(variable, node);
    if (written.has(variable)) effects.written.add(variable);
  });
  effects.discards ||= discards;
  effects.derives ||= derives;
  effects.loops ||= loops;
}

function addWrite({ written }: Effects, target: Node): void {
  written.add(rootOf(target) as Variable);
}

function addNode(effects: Effects, node: Node): void {
  const { children } = node;
  switch (node.kind) {
    case 'variable':
      if (node.variable.storage === 'local') effects.locals.add(node.variable);
      else if (!effects.used.has(node.variable)) effects.used.set(node.variable, node);
      return;
    case 'assign':
      addWrite(effects, children[0]);
      break;
    case 'operation':
      effects.derives ||= node.operation.derives ?? false;
      if (node.operation.writesLast) addWrite(effects, children[children.length - 1]);
      break;
    case 'call':
      for (let index = 0; index < children.length; index++) {
        if (node.routine.parameters[index].copiedOut) addWrite(effects, children[index]);
      }
      addCall(effects, effectsOf(node.routine.body as Node));
      break;
    case 'loop':
      effects.loops = true;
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
    effects = {
      used: new Map(),
      written: new Set(),
      locals: new Set(),
      discards: false,
      derives: false,
      loops: false,
      returns: 0,
    };
    addNode(effects, root);
    known.set(root, effects);
  }
  return effects;
}

/** Whether all that a function does is to work out its results, in a fixed number of steps. */
export function onlyComputes(body: Node): boolean {
  const { used, written, discards, loops } = effectsOf(body);
  for (const variable of used.keys()) if (written.has(variable)) return false;
  return !discards && !loops;
}
