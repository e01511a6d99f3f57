/** Writes a checked shader in the kernel language, inlining every call. */

import { effectsOf, onlyComputes } from '../semantics/analysis.js';
import type { Node, NodeOf, Routine, Variable } from '../semantics/tree.js';
import { UINT } from '../semantics/types.js';
import type { Shader } from '../shader.js';
import { forGroups, groupsIn, inGroup } from './bundles.js';
import { type Cell, FALSE, type Prologue, TRUE, zeros } from './cells.js';
import { lowerBranch, lowerJump, lowerLoop, lowerSwitch } from './control-statements.js';
import { Flow, type Registers, type Target, WORTH_SKIPPING } from './flow.js';
import { Place } from './place.js';
import type { Samplers } from './samplers.js';
import { MemoryStore, RegisterStore, type Store, type WorkMemory } from './stores.js';
import { type Alarm, Watchdog } from './watchdog.js';

type Cells = readonly Cell[];

/** A variable with more cells than this is kept in memory. */
const MOST_REGISTERS = 64;

/** What a shader runs in. */
export interface Environment {
  readonly prologue: Prologue;
  readonly memory: WorkMemory;
  readonly samplers: Samplers;
  readonly alarm: Alarm;
  /** The value of a uniform or an input. */
  bind(variable: Variable): Store | Cells;
}

export interface Outcome {
  readonly discarded: Cell;
  output(variable: Variable): Cells;
}

/** One inlined call. */
interface Frame {
  readonly variables: Map<Variable, Store>;
  readonly result: Registers;
  readonly jumps: Partial<Record<'break' | 'continue' | 'discard' | 'return', Target>>;
}

export class Lowering {
  readonly flow: Flow;
  readonly memory: WorkMemory;
  readonly prologue: Prologue;
  readonly watchdog: Watchdog;
  private readonly globals = new Map<Variable, Store>();
  frame: Frame;

  constructor(private readonly environment: Environment) {
    ({ memory: this.memory, prologue: this.prologue } = environment);
    this.flow = new Flow(this.memory.groups, () => this.memory.blamed);
    this.frame = { variables: this.globals, result: this.flow.registers([]), jumps: {} };
    this.watchdog = new Watchdog(environment.alarm);
  }

  run({ root, uniforms, inputs, effects, outputs }: Shader): Outcome {
    for (const variable of [...uniforms, ...inputs]) {
      const bound = this.environment.bind(variable);
      this.globals.set(variable, 'read' in bound ? bound : new RegisterStore(this, bound));
    }
    for (const variable of outputs) if (effects.used.has(variable)) this.declare(variable);
    let discarded: Cell = FALSE;
    this.flow.until((end) => {
      this.frame.jumps.discard = end;
      this.statements(root.children);
      [discarded] = end.arrived.cells;
    });
    const output = (variable: Variable): Cells =>
      effects.used.has(variable) ? this.whole(variable).read() : zeros(variable.type.size);
    return { discarded, output };
  }

  storeOf(variable: Variable): Store | undefined {
    return this.frame.variables.get(variable) ?? this.globals.get(variable);
  }

  private whole(variable: Variable): Place {
    return new Place(this.storeOf(variable) as Store, variable.type.size);
  }

  /** Variables without an initializer start at zero, as in WebGL. */
  private declare(variable: Variable, initial?: Cells): void {
    const { size, holdsSampler } = variable.type;
    const inMemory = (variable.indexed || size > MOST_REGISTERS) && !holdsSampler;
    const store = inMemory
      ? new MemoryStore(this.memory, size, initial, this.flow.depth)
      : new RegisterStore(this, initial ?? zeros(size));
    this.frame.variables.set(variable, store);
  }

  private place(node: Node): Place {
    if (node.kind === 'variable') return this.whole(node.variable);
    if (node.kind !== 'part' && node.kind !== 'index') {
      return new Place(new RegisterStore(this, this.value(node)), node.type.size);
    }
    const [of, index] = node.children;
    const whole = this.place(of);
    if (node.kind === 'index') return whole.element(of.type, this.value(index)[0], index.type === UINT);
    return node.picks ? whole.swizzle(node.picks) : whole.part(node.start, node.type.size);
  }

  /** A statement's value is empty. */
  value(node: Node): Cells {
    this.memory.blamed = node.at;
    switch (node.kind) {
      case 'constant':
        return node.cells;
      case 'variable': {
        const store = this.storeOf(node.variable);
        return store instanceof RegisterStore ? store.registers.cells : this.place(node).read();
      }
      case 'part':
        return this.part(node);
      case 'index':
        return this.place(node).read();
      case 'operation':
        return this.operate(node);
      case 'assign':
        return this.assign(node);
      case 'call':
        return this.call(node);
      case 'branch':
        return lowerBranch(this, node);
      case 'declare':
        this.declare(node.variable, node.children[0] && this.value(node.children[0]));
        break;
      case 'block': {
        const { used } = this.memory;
        this.statements(node.children);
        this.memory.used = used;
        break;
      }
      case 'loop':
        lowerLoop(this, node);
        break;
      case 'switch':
        lowerSwitch(this, node);
        break;
      default:
        lowerJump(this, node);
    }
    return [];
  }

  /** When some lanes jump away, the statements after that are skipped if it was all of them. */
  private statements(list: readonly Node[], first = 0): void {
    const { flow } = this;
    let cost = 0;
    for (let index = first; index < list.length; index++) cost += list[index].cost;
    for (let index = first; index < list.length && flow.active !== FALSE; index++) {
      const entering = flow.active;
      this.value(list[index]);
      cost -= list[index].cost;
      if (flow.active !== entering && flow.worthSkipping(cost) && this.frame.variables !== this.globals) {
        flow.ifActive(cost, () => this.statements(list, index + 1));
        return;
      }
    }
  }

  /** Taking the whole of a small value is quicker to compile, and the cells that are not used cost nothing. */
  private part(node: NodeOf<'part'>): Cells {
    const whole = node.children[0];
    if (whole.type.size > 16) return this.place(node).read();
    const cells = this.value(whole);
    return node.picks?.map((pick) => cells[pick]) ?? cells.slice(node.start, node.start + node.type.size);
  }

  private operate({ operation, children, type }: NodeOf<'operation'>): Cells {
    const operands = new Array<Cells>(operation.writesLast ? children.length - 1 : children.length);
    for (let index = 0; index < operands.length; index++) operands[index] = this.value(children[index]);
    // Primitives take bundles, but lookups and derivatives work on the lanes themselves.
    const groups = operation.derives || children[0]?.type.holdsSampler ? groupsIn(operands.flat()) : 1;
    const cells = forGroups(groups, (group) =>
      operation.apply(
        groups === 1 ? operands : operands.map((operand) => operand.map((cell) => inGroup(cell, group))),
        this.environment.samplers,
      ),
    );
    if (!operation.writesLast) return cells;
    this.place(children[children.length - 1]).write(this.flow, cells.slice(type.size));
    return cells.slice(0, type.size);
  }

  private assign({ combine, givesOld, children }: NodeOf<'assign'>): Cells {
    const target = this.place(children[0]);
    const old = combine ? target.read() : [];
    const given = this.value(children[1]);
    const cells = combine ? combine.apply([old, given]) : given;
    target.write(this.flow, cells);
    return givesOld ? old : cells;
  }

  /** Gives each parameter that is `copiedOut`, or each that is not, its first value. */
  private declareParameters({ parameters }: Routine, values: readonly (Cells | undefined)[], out: boolean): void {
    for (let index = 0; index < parameters.length; index++) {
      if (parameters[index].copiedOut === out) this.declare(parameters[index].variable, values[index]);
    }
  }

  private call({ routine, children, type }: NodeOf<'call'>): Cells {
    const { flow, frame: caller, memory } = this;
    const { parameters } = routine;
    const body = routine.body as Node;
    const places: Place[] = [];
    const values = parameters.map(({ copiedIn, copiedOut }, index) => {
      if (!copiedOut) return this.value(children[index]);
      places[index] = this.place(children[index]);
      return copiedIn ? places[index].read() : undefined;
    });
    const { used } = memory;
    const jumps = { break: undefined, continue: undefined, return: caller.jumps.return, discard: caller.jumps.discard };
    const frame: Frame = { variables: new Map(), result: flow.registers(zeros(type.size)), jumps };
    this.frame = frame;
    // Lanes that return early still hand back their `out` parameters, so those belong outside.
    if (places.length > 0) this.declareParameters(routine, values, true);
    const run = (): void => {
      this.declareParameters(routine, values, false);
      flow.until((end) => {
        jumps.return = end;
        if (unmasked) flow.active = TRUE;
        this.statements(body.children);
      });
    };
    const returnsEarly = effectsOf(body).returns > Number(body.children.at(-1)?.kind === 'return');
    // Idle lanes do no harm in such a function, and its choices need not wait for the caller's mask.
    const unmasked = returnsEarly && body.cost < WORTH_SKIPPING && onlyComputes(body);
    if (returnsEarly) flow.deeper(run);
    else run();
    for (let index = 0; index < places.length; index++) {
      places[index]?.write(flow, this.whole(parameters[index].variable).read());
    }
    this.frame = caller;
    memory.used = used;
    return frame.result.cells;
  }
}

export function runShader(shader: Shader, environment: Environment): Outcome {
  return new Lowering(environment).run(shader);
}
