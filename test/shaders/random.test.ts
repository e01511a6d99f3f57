/** Random GLSL against the same thing in plain JavaScript, one pixel at a time. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeGrid } from '../support/shaders.js';

const f = Math.fround;
const COLUMNS = 16;
const columns = Array.from({ length: COLUMNS }, (_, column) => column);
const floatOf = (bits) => new Float32Array(Int32Array.of(bits).buffer)[0];

/** Choices come from a seeded list of numbers. */
function chooser(seed) {
  const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 6000 });
  let used = 0;
  const below = (count) => numbers[used++ % numbers.length] % count;
  return { below, pick: (list) => list[below(list.length)] };
}

const NORMALIZE = { float: f, int: (value) => value | 0, uint: (value) => value >>> 0, bool: Boolean };
const roundEven = (a) => (Math.abs(a % 1) === 0.5 ? 2 * Math.round(a / 2) : Math.round(a));

/** By result: the text with a type in place of each operand, and what it computes. Every one is defined for all input. */
const whole = (T, literal) => [
  [`({${T}} + {${T}})`, (a, b) => a + b],
  [`({${T}} - {${T}})`, (a, b) => a - b],
  [`({${T}} * {${T}})`, Math.imul],
  [`({${T}} / ({${T}} & ${literal(255)} | ${literal(1)}))`, (a, b) => Math.trunc(a / ((b & 255) | 1))],
  [`({${T}} / ${literal(8)})`, (a) => Math.trunc(a / 8)],
  [`({${T}} % ${literal(37)})`, (a) => a % 37],
  [`({${T}} & {${T}} ^ {${T}} | ~{${T}})`, (a, b, c, d) => ((a & b) ^ c) | ~d],
  [`({${T}} << ({int} & 31))`, (a, b) => a << b],
  [`({${T}} >> ({uint} & 31u))`, (a, b) => (T === 'int' ? a >> b : a >>> b)],
  [`clamp({${T}}, {${T}}, {${T}})`, (a, b, c) => Math.min(Math.max(a, b), c)],
  [`({bool} ? {${T}} : -{${T}})`, (a, b, c) => (a ? b : -c)],
  [`${T}({bool})`, Number],
];
const FORMS = {
  int: [
    ...whole('int', String),
    ['int({uint})', (a) => a],
    ['int(clamp({float}, -1e9, 1e9))', (a) => Math.min(Math.max(a, -1e9), 1e9)],
    ['(abs({int}) * sign({int}))', (a, b) => Math.imul(Math.abs(a), Math.sign(b))],
    ['ivec3({int}, {int}, {int})[{uint} % 3u]', (...values) => values[values[3] % 3]],
  ],
  uint: [
    ...whole('uint', (value) => `${value}u`),
    ['uint({int})', (a) => a],
    ['uint(min(abs({float}) * 1e8, 4e9))', (a) => Math.min(f(Math.abs(a) * 1e8), 4e9)],
  ],
  float: [
    ['({float} + {float})', (a, b) => a + b],
    ['({float} - {float})', (a, b) => a - b],
    ['({float} * {float})', (a, b) => a * b],
    ['({float} / (abs({float}) + 0.5))', (a, b) => a / f(Math.abs(b) + 0.5)],
    ['(-{float} / 4.0)', (a) => -a / 4],
    ['sqrt(abs({float}))', (a) => Math.sqrt(Math.abs(a))],
    ['(floor({float}) + ceil({float}))', (a, b) => Math.floor(a) + Math.ceil(b)],
    ['(trunc({float}) - roundEven({float}))', (a, b) => Math.trunc(a) - roundEven(b)],
    ['fract({float})', (a) => a - Math.floor(a)],
    ['mod({float}, 1.5)', (a) => a - f(1.5 * Math.floor(f(a / 1.5)))],
    ['max({float}, min({float}, {float}))', (a, b, c) => Math.max(a, Math.min(b, c))],
    ['(step({float}, {float}) * sign({float}))', (a, b, c) => (b >= a) * Math.sign(c)],
    ['dot(vec2({float}, {float}).yx, vec2({float}))', (a, b, c) => f(b * c) + f(a * c)],
    ['(mat2({float}, 0, {float}, 1) * vec2({float}, 2)).x', (a, b, c) => f(a * c) + f(b * 2)],
    ['mix({float}, {float}, {bool})', (a, b, c) => (c ? b : a)],
    ['(float({int}) / 1e9)', (a) => f(a) / 1e9],
    ['(float({uint}) / 1e9)', (a) => f(a) / 1e9],
  ],
  bool: [
    ...['float', 'int', 'uint'].flatMap((T) => [
      [`({${T}} < {${T}})`, (a, b) => a < b],
      [`({${T}} >= {${T}})`, (a, b) => a >= b],
      [`({${T}} != {${T}})`, (a, b) => a !== b],
    ]),
    ['({bool} && {bool} || !{bool})', (a, b, c) => (a && b) || !c],
    ['({bool} ^^ {bool})', (a, b) => a !== b],
    ['bool({int} & 4)', (a) => a & 4],
  ],
};

const UNIFORMS = { uf: -2.625, ui: -123456789, uu: 0xfedcba98, ub: true };
/** Constants, uniforms and values that vary each take their own way through the compiler. */
const LEAVES = {
  float: [
    ['0.0', 0],
    ['1.0', 1],
    ['2.5', 2.5],
    ['0.1', f(0.1)],
    ['uf', UNIFORMS.uf],
    ['x', (c) => f(f(c * 0.75) - 5)],
  ],
  int: [
    ['0', 0],
    ['1', 1],
    ['2147483647', 2 ** 31 - 1],
    ['ui', UNIFORMS.ui],
    ['n', (c) => Math.imul(c - 7, 0x3779b1f1)],
  ],
  uint: [
    ['0u', 0],
    ['1u', 1],
    ['0x80000001u', 2 ** 31 + 1],
    ['uu', UNIFORMS.uu],
    ['uint(n)', (c) => Math.imul(c - 7, 0x3779b1f1) >>> 0],
  ],
  bool: [
    ['true', true],
    ['false', false],
    ['ub', true],
    ['(column % 3 == 0)', (c) => c % 3 === 0],
  ],
};

function expression(random, type, depth) {
  if (depth === 0) {
    const [text, value] = random.below(3) === 0 ? LEAVES[type].at(-1) : random.pick(LEAVES[type]);
    return { text, at: typeof value === 'function' ? value : () => value };
  }
  const [form, compute] = random.pick(FORMS[type]);
  const operands = [];
  const text = form.replace(/\{(\w+)\}/g, (_, wanted) => {
    operands.push(expression(random, wanted, random.below(2) ? depth - 1 : random.below(depth)));
    return operands.at(-1).text;
  });
  return { text, at: (column) => NORMALIZE[type](compute(...operands.map(({ at }) => at(column)))) };
}

test.for([1, 2, 3, 4, 5, 6])('100 random expressions give exact results (seed %i)', async (seed) => {
  const random = chooser(seed);
  const types = Array.from({ length: 100 }, (_, row) => Object.keys(FORMS)[row % 4]);
  const expressions = types.map((type) => expression(random, type, 4));
  const cases = expressions.map(
    ({ text }, row) => `case ${row}: return ${types[row] === 'float' ? 'floatBitsToInt' : 'int'}(${text});`,
  );
  const source = `uniform float uf; uniform int ui; uniform uint uu; uniform bool ub;
    int compute(int column, int row) {
      float x = float(column) * 0.75 - 5.0; int n = (column - 7) * 0x3779b1f1;
      switch (row) { ${cases.join('\n')} }
    }`;
  const results = await computeGrid(source, COLUMNS, types.length, UNIFORMS);
  expressions.forEach(({ text, at }, row) => {
    // Adding zero drops the sign of a zero, which GLSL leaves open.
    const found = results[row].map((bits) =>
      types[row] === 'float' ? floatOf(bits) + 0 : NORMALIZE[types[row]](bits),
    );
    expect(found, text).toEqual(columns.map((column) => (types[row] === 'float' ? at(column) + 0 : at(column))));
  });
});

/** Statements on small integers read the same in GLSL and in JavaScript. */
function statements(random, depth, context) {
  const place = () => random.pick(['a', 'b', 'g', `list[${random.pick(['a', 'b', '1', 'g'])} & 3]`]);
  const term = () => random.pick([place(), place(), 'ui', String(random.below(9)), ...context.counters]);
  const value = () => `(${term()} ${random.pick(['+', '-', '*', '^'])} ${term()} + 1) & 63`;
  const condition = () =>
    random.pick([
      `${term()} < ${term()}`,
      `(${term()} & ${1 + random.below(3)}) == 0`,
      `a > 9 && (b = ${value()}) > 20`,
    ]);
  const inner = (changes = {}) => statements(random, depth - 1, { ...context, ...changes });
  const counter = `i${depth}`;
  const loop = { canBreak: true, canContinue: true, counters: [...context.counters, counter] };
  const jumps = [
    `return ${value()};`,
    ...(context.canBreak ? ['break;', 'break;'] : []),
    ...(context.canContinue ? ['continue;', 'continue;'] : []),
  ];
  const simple = [
    () => `${place()} = ${value()};`,
    () => `if (${condition()}) ${random.pick(jumps)}`,
    () => `b = ${condition()} ? (a = ${value()}) : ${value()};`,
    ...(context.canCall ? [() => `a = helper(${value()}, ${value()});`] : []),
  ];
  const nested = [
    () => `if (${condition()}) { ${inner()} } else { ${inner()} }`,
    () => `if (${condition()}) { ${inner()} ${random.pick(jumps)} }`,
    () => `for (int ${counter} = 0, spare = 9; ${counter} < (${term()} & 7); ${counter}++, spare--) { ${inner(loop)} }`,
    () => `{ int ${counter} = 0; do { ${inner(loop)} } while (++${counter} < (${term()} & 3)); }`,
    () =>
      `switch (${term()} & 3) { case 0: ${inner({ canBreak: true })} ${random.pick(['default', 'case 3'])}: ${inner({ canBreak: true })} break; case 1: ${inner({ canBreak: true })} }`,
  ];
  return Array.from({ length: 1 + random.below(3) }, () =>
    random.pick(depth > 0 && random.below(3) ? nested : simple)(),
  ).join(' ');
}

test.for([1, 2, 3, 4, 5, 6, 7, 8])(
  '8 random programs whose lanes diverge give exact results (seed %i)',
  async (seed) => {
    const random = chooser(seed);
    const routine = (name, depth, canCall) =>
      `int ${name}(int a, int b) { ${statements(random, depth, { counters: [], canCall })} return a + b * 64; }`;
    const rows = [0, 1, 2, 3, 4, 5, 6, 7];
    const program = `${routine('helper', 1, false).replace('b * 64', 'b & 63')}
    ${rows.map((row) => routine(`run${row}`, 3, true)).join('\n')}
    int compute(int column, int row) {
      g = column & 5; list[0] = 1; list[1] = column; list[2] = 0; list[3] = 7;
      int result = 0;
      ${rows.map((row) => `if (row == ${row}) result = run${row}(column * 3, 15 - column);`).join(' ')}
      return result + g * 4096 + ((list[0] + list[1] * 3 + list[2] * 5 + list[3] * 7) << 18);
    }`;
    const script = program
      .replace(/int (\w+)\(int (\w+), int (\w+)\)/g, 'function $1($2, $3)')
      .replaceAll('int ', 'let ');
    const reference = new Function(`let g, list = [], ui = 11; ${script} return compute;`)();
    const results = await computeGrid(`int g, list[4]; uniform int ui; ${program}`, COLUMNS, rows.length, { ui: 11 });
    expect(results, program).toEqual(rows.map((row) => columns.map((column) => reference(column, row))));
  },
);

const CURVES = {
  ...Object.fromEntries(
    ['sin', 'cos', 'atan', 'sinh', 'cosh', 'tanh', 'asinh', 'exp'].map((name) => [`${name}(x)`, Math[name]]),
  ),
  ...Object.fromEntries(['tan', 'asin', 'acos', 'atanh'].map((name) => [`${name}(x / 8.0)`, (x) => Math[name](x / 8)])),
  ...Object.fromEntries(['log', 'log2', 'acosh'].map((name) => [`${name}(x + 9.0)`, (x) => Math[name](x + 9)])),
  'atan(x, 1.0 - x)': (x) => Math.atan2(x, 1 - x),
  'pow(abs(x), 0.01 + abs(x) / 4.0)': (x) => Math.abs(x) ** (0.01 + Math.abs(x) / 4),
  'pow(x, 3.0)': (x) => x ** 3,
  'exp2(x * 9.0)': (x) => 2 ** (x * 9),
};

test.for(['float(column - 7) * 0.875', 'given', '-2.625'])(
  'elementary functions of %s are within 1e-5',
  async (input) => {
    const texts = Object.keys(CURVES);
    const source = `uniform float given; int compute(int column, int row) { float x = ${input};
    return floatBitsToInt(float[](${texts.join(', ')})[row]); }`;
    const results = await computeGrid(source, COLUMNS, texts.length, { given: -2.625 });
    for (const [row, text] of texts.entries()) {
      for (const column of columns) {
        const exact = CURVES[text](input.includes('column') ? (column - 7) * 0.875 : -2.625);
        expect(Math.abs(floatOf(results[row][column]) - exact), text).toBeLessThan(1e-5 * Math.max(1, Math.abs(exact)));
      }
    }
  },
);

test('a small function that returns early changes nothing for the lanes that do not call it', async () => {
  const source = `int calls;
    int halve(inout int n) { if (n > 4) return n /= 2; return n++; }
    int count(int n) { if (n > 4) return calls += 2; return calls++; }
    int compute(int column, int row) {
      int n = column, result = 7;
      if (column % 2 == 1) result = halve(n) + count(column);
      return result * 100 + n * 10 + calls;
    }`;
  expect(await computeGrid(source, 8, 1)).toEqual([[700, 121, 720, 341, 740, 422, 760, 532]]);
});
