/** Lowers branches, loops and jumps. */

import * as integers from '../operations/integers.js';
import { and, andNot, not, or, select } from '../operations/logic.js';
import { effectsOf } from '../semantics/analysis.js';
import type { Node, NodeOf } from '../semantics/tree.js';
import { type Cell, FALSE, TRUE, zeros } from './cells.js';
import type { Target } from './flow.js';
import type { Lowering } from './lowering.js';
import { RegisterStore, type WritableStore } from './stores.js';

export function lowerBranch(lowering: Lowering, { type, children: [condition, ...sides] }: Node): readonly Cell[] {
  const { flow } = lowering;
  const [test] = lowering.value(condition);
  if (typeof test === 'number') return lowering.value(sides[test === TRUE ? 0 : 1]);
  const results = sides.map(() => flow.registers(zeros(type.size)));
  const masks = [and(flow.active, test), andNot(flow.active, test)];
  flow.until((end) => {
    sides.forEach((side, index) => {
      flow.active = masks[index];
      flow.deeper(() => flow.ifActive(side.cost, () => flow.set(results[index], lowering.value(side))));
      flow.jump(end);
    });
  });
  return results[0].cells.map((cell, index) => select(test, cell, results[1].cells[index]));
}

export function lowerJump(
  lowering: Lowering,
  { kind, children }: NodeOf<'break' | 'continue' | 'discard' | 'return'>,
): void {
  const { result, jumps } = lowering.frame;
  const target = jumps[kind] as Target;
  if (children.length > 0) {
    const cells = lowering.value(children[0]);
    const returned = target.arrived.cells[0];
    lowering.flow.set(
      result,
      returned === FALSE ? cells : cells.map((cell, at) => select(returned, result.cells[at], cell)),
    );
  }
  lowering.flow.jump(target);
}

/** Runs `body` with `break` or `continue` leading to its end. */
function catching(lowering: Lowering, kind: 'break' | 'continue', body: (end: Target) => void): void {
  const { jumps } = lowering.frame;
  const outer = jumps[kind];
  lowering.flow.until((end) => {
    jumps[kind] = end;
    lowering.flow.deeper(() => body(end));
  });
  jumps[kind] = outer;
}

export function lowerLoop(lowering: Lowering, node: NodeOf<'loop'>): void {
  const { flow, frame } = lowering;
  const [test, body, step] = node.children;
  const { used, locals, written, returns, discards } = effectsOf(node);
  const carried = [...written].flatMap((variable) => {
    const store = lowering.storeOf(variable);
    return store instanceof RegisterStore ? [store.registers] : [];
  });
  for (const variable of [...locals, ...used.keys()]) {
    const store = lowering.storeOf(variable);
    if (store instanceof RegisterStore && !written.has(variable)) lowering.memory.settle(store.registers.cells);
  }
  if (returns > 0) carried.push(frame.result, (frame.jumps.return as Target).arrived);
  if (discards) carried.push((frame.jumps.discard as Target).arrived);

  catching(lowering, 'break', (end) => {
    // A lane that leaves the loop has no more use for its counters.
    for (const counter of node.counters) (lowering.storeOf(counter) as WritableStore).depth = flow.depth;
    lowering.watchdog.watch(node.at, node.cost, (charge) =>
      flow.repeat([...carried, end.arrived], (checkpoint) => {
        const decide = (): void => {
          flow.jump(end, lowering.value(test)[0]);
          charge(checkpoint());
        };
        if (node.testFirst) decide();
        catching(lowering, 'continue', () => lowering.value(body));
        lowering.value(step);
        if (!node.testFirst) decide();
      }),
    );
    flow.active = FALSE;
  });
}

export function lowerSwitch(lowering: Lowering, { labels, children: [selection, ...cases] }: NodeOf<'switch'>): void {
  const { flow } = lowering;
  const [selector] = lowering.value(selection);
  const matches = labels.map((label) => (label === undefined ? FALSE : integers.equal(selector, label)));
  const unmatched = not(matches.reduce((a, b) => or(a, b), FALSE));
  catching(lowering, 'break', (end) => {
    if (!labels.includes(undefined)) flow.jump(end, not(unmatched));
    const entering = flow.active;
    flow.active = FALSE;
    cases.forEach((body, index) => {
      flow.active = or(flow.active, and(entering, labels[index] === undefined ? unmatched : matches[index]));
      flow.ifActive(body.cost, () => lowering.value(body));
    });
  });
}
