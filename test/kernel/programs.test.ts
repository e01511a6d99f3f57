import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import * as k from '../../src/kernel/index.ts';
import { build, evaluator, heap, table } from './harness.ts';

const { F32x4, I32, I32x4 } = k;
const between = (low, high) => fc.integer({ min: 0, max: 1e6 }).map((n) => Math.fround(low + ((high - low) * n) / 1e6));

describe('elementary functions', () => {
  const turn = 2 * Math.PI;
  it.each([
    ['log2', [between(1e-3, 50)], Math.log2, 2e-6],
    ['roughLog2', [between(1e-3, 5000)], Math.log2, 0.09],
    ['exp2', [between(-30, 30)], (x) => 2 ** x, 1e-6],
    ['exp', [between(-10, 10)], Math.exp, 3e-6],
    ['pow', [between(0.01, 4), between(0, 5)], Math.pow, 1e-5],
    ['sinTurns', [between(-3, 3)], (x) => Math.sin(x * turn), 1e-6],
    ['cosTurns', [between(-3, 3)], (x) => Math.cos(x * turn), 1e-6],
    ['atan2', [between(-5, 5.1), between(-5, 5.1)], Math.atan2, 1e-6],
    [
      'smoothstep',
      [between(0, 1), between(2, 3), between(-1, 4)],
      (a, b, x) => ((t) => t * t * (3 - 2 * t))(Math.min(Math.max((x - a) / (b - a), 0), 1)),
      1e-6,
    ],
  ])('%s', (name, ranges, reference, tolerance) => {
    const evaluate = evaluator(
      ranges.map(() => F32x4),
      k[name],
      Float32Array,
      1,
    );
    fc.assert(
      fc.property(...ranges, (...values) => {
        const [[actual], expected] = [evaluate(...values.map((value) => Float32Array.of(value))), reference(...values)];
        expect(Math.abs(actual - expected)).toBeLessThan(
          tolerance * (name === 'roughLog2' ? 1 : Math.max(1, Math.abs(expected))),
        );
      }),
      { numRuns: 500 },
    );
  });
});

describe('packed vectors and matrices', () => {
  const run = (body) =>
    evaluator([F32x4, F32x4], body, Float32Array, 4)(Float32Array.of(2, 3, 6, 9), Float32Array.of(1, -1, 4, 7));
  it('cross, dot, normalize and apply', () => {
    expect(run(k.packedCross)).toEqual([18, -2, -5, 0]);
    expect(run(k.packedDot)).toEqual([23, 23, 23, 23]);
    expect(run(k.packedNormalize)).toEqual([2, 3, 6, 9].map((part) => Math.fround(part / 7)));
    expect(run((a, b) => k.packedApply([a, b, a, b], a))).toEqual([20, 20, 64, 100]);
    expect(
      run(
        (a) =>
          k.Matrix.ofRows([
            [1, 2, 3],
            [4, 5, 6],
            [7, 8, 9],
          ]).apply(new k.Vec3(a, 1, 10)).y,
      ),
    ).toEqual([73, 77, 89, 101]);
  });
});

describe('control flow', () => {
  it('runs random nested programs as JavaScript does, with values that outlive loops', () => {
    const { statements } = fc.letrec((tie) => ({
      statements: fc.array(tie('statement'), { maxLength: 4 }),
      statement: fc.oneof(
        { maxDepth: 4 },
        fc.record({ kind: fc.constantFrom('value', 'value', 'assign'), a: fc.nat(), b: fc.nat() }),
        fc.record({
          kind: fc.constantFrom('when', 'range', 'block', 'doWhile'),
          a: fc.nat(),
          body: tie('statements'),
          other: tie('statements'),
        }),
      ),
    }));
    const plain = {
      mix: (a, b) => (Math.imul(a, 31) + b) | 0,
      odd: (a) => a & 1,
      variable: (value) => ({
        value,
        get() {
          return this.value;
        },
        set(next) {
          this.value = next;
        },
      }),
      when: (condition, then, otherwise) => (condition ? then() : otherwise()),
      range: (body) => [0, 1, 2].map(body),
      doWhile: (body) => [0, 1].map(body),
      block: (condition, first, second) => [first(), condition || second()],
    };
    const compiled = {
      mix: (a, b) => a.mul(31).add(b),
      odd: (a) => a.and(1),
      variable: k.variable,
      when: k.when,
      range: (body) => k.forRange(0, 3, 1, body),
      doWhile(body) {
        const round = k.variable(0);
        k.doWhile(() => {
          body(round.get());
          round.update((value) => value.add(1));
          return round.get().lt(2);
        });
      },
      block: (condition, first, second) => k.block((leave) => [first(), leave(condition), second()]),
    };
    const execute = (machine, program, input) => {
      const total = machine.variable(input);
      const run = (list, outer) => {
        const values = [...outer];
        for (const { kind, a, b, body, other } of list) {
          const [first, second] = [values[a % values.length], values[(b ?? 0) % values.length]];
          if (kind === 'value') values.push(machine.mix(first, machine.mix(second, total.get())));
          else if (kind === 'assign') total.set(machine.mix(total.get(), first));
          else if (kind === 'range' || kind === 'doWhile') machine[kind]((index) => run(body, [...values, index]));
          else
            machine[kind](
              machine.odd(first),
              () => run(body, values),
              () => run(other, values),
            );
        }
        total.set(machine.mix(total.get(), values.at(-1)));
      };
      run(program, [input]);
      return total.get();
    };
    fc.assert(
      fc.property(statements, fc.integer(), (program, input) => {
        expect(build({ x: I32 }, ({ x }) => execute(compiled, program, x))(input)).toBe(execute(plain, program, input));
      }),
      { numRuns: 300 },
    );
  });

  it('lets lanes leave a loop at different times', () => {
    const collatzSteps = (start) => {
      const [value, steps] = [k.variable(start), k.variable(I32x4.of(0))];
      k.loop((leave) => {
        const now = value.get();
        const active = now.gt(1);
        leave(active.any().not());
        value.setWhere(active, now.and(1).eq(1).select(now.mul(3).add(1), now.shr(1)));
        steps.setWhere(active, steps.get().add(1));
      });
      return steps.get();
    };
    expect(evaluator([I32x4], collatzSteps, Int32Array, 4)(Int32Array.of(1, 6, 27, 8))).toEqual([0, 8, 111, 3]);
  });

  it('computes only the chosen side', () => {
    const divide = build({ a: I32, b: I32 }, ({ a, b }) =>
      k.choose(
        b,
        () => a.divUnsigned(b),
        () => I32.of(-1),
      ),
    );
    expect([divide(12, 4), divide(12, 0)]).toEqual([3, -1]);
  });

  it('calls another kernel through the table', () => {
    table.set(
      2,
      build({ a: I32, b: I32, c: I32 }, ({ a, b, c }) => k.pointer(a).store(b.sub(c))),
    );
    build({}, () => k.callKernel(2, 256, 9, 4))();
    expect(new Int32Array(heap, 256, 1)[0]).toBe(5);
  });

  it('refuses a value that is used outside its branch', () => {
    const leak = ({ x }) => {
      let inner = x;
      k.when(x, () => {
        inner = x.add(1);
      });
      return inner.add(1);
    };
    expect(() => build({ x: I32 }, leak)).toThrow(/after its branch/);
  });
});

describe('memory', () => {
  const words = new Int32Array(heap, 1024, 64);
  const afterFilling = (body, inputs = [1024 + 40, 1024, 1024 + 8, 1024 + 100]) => {
    words.set(words.map((_, index) => 1000 + index));
    return evaluator([I32x4], body, Int32Array, 4)(Int32Array.from(inputs));
  };

  it('loads for each lane from its own place', () => {
    expect(afterFilling((at) => k.gather(k.pointers(at)))).toEqual([1010, 1000, 1002, 1025]);
    expect(afterFilling((at) => k.gatherVec4(k.pointers(at)).z)).toEqual([1012, 1002, 1004, 1027]);
    expect(afterFilling((at) => k.pointer(at.lane(0)).plus(-4).loadPair(I32x4))).toEqual([1009, 1010, 0, 0]);
    expect(afterFilling((at) => k.pointer(at.lane(2)).plus(4).splat(I32x4))).toEqual([1003, 1003, 1003, 1003]);
    expect(afterFilling((at) => I32x4.of(k.pointer(at.lane(1)).loadByte()))[0]).toBe(1000 & 255);
  });

  it('stores lanes and bytes, fills, and counts atomically', () => {
    const [old] = afterFilling((at) => {
      const base = k.pointer(1024);
      base.storeLane(at, 3);
      base.plus(5).storeByte(I32.of(0));
      base.plus(8).fill(255, 8);
      base.plus(16).atomicAdd(5);
      return I32x4.of(base.plus(16).atomicAdd(1));
    });
    expect([old, ...words.slice(0, 6)]).toEqual([1009, 1124, 1001 & 255, -1, -1, 1010, 1005]);
  });

  it('lays records out alike for the host and for kernels', () => {
    const Record = k.struct({ flag: k.i32, far: k.f64, list: k.array(k.struct({ weight: k.f32, color: k.f32x4 }), 2) });
    expect([Record.size, Record.offsets]).toEqual([80, { flag: 0, far: 8, list: 16 }]);
    Record.write(new DataView(heap), 2048 + Record.size, {
      flag: -7,
      far: 2 ** 40 + 1,
      list: [{}, { weight: 3, color: [1, 2, 4, 8] }],
    });
    const read = build({ index: I32 }, ({ index }) => {
      const { flag, far, list } = Record.at(2048, index);
      return list
        .at(index)
        .color.vec4()
        .z.mul(list.at(1).weight.splat())
        .lane(0)
        .toF64()
        .add(far.get())
        .add(flag.get().toF64());
    });
    expect(read(1)).toBe(2 ** 40 + 1 + 12 - 7);
  });
});
