/** The functions of chapter 8 of the GLSL ES 3.00 specification. */
import { type Cell, float, NAN_BITS, type Primitive } from '../lowering/cells.js';
import type { Library, Overload } from '../semantics/overloads.js';
import type { Apply } from '../semantics/tree.js';
import * as floats from './floats.js';
import {
  abs,
  add,
  changeAcross,
  changeUp,
  clamp,
  copySign,
  div,
  dot,
  HALF,
  less,
  max,
  min,
  mul,
  ONE,
  sqrt,
  sub,
  TWO,
  ZERO,
} from './floats.js';
import * as integers from './integers.js';
import { and, not, or, select } from './logic.js';
import { determinant, inverse, multiplied, transposed } from './matrices.js';
import { COMPARISONS, componentwise } from './operators.js';
import { PACKING } from './packing.js';
import { TEXTURE_FUNCTIONS } from './textures.js';

type Cells = readonly Cell[];

const each = (signatures: string, operation: Primitive, cost = 2): Overload => ({
  signatures,
  apply: componentwise(operation),
  cost,
});
const whole = (signatures: string, apply: Apply, cost = 4): Overload => ({ signatures, apply, cost });
const curve = (operation: Primitive): Overload => each('F(F)', operation, 25);

const exp: Primitive = (x) => floats.exp2(mul(x, float(Math.LOG2E)));
const log: Primitive = (x) => mul(floats.log2(x), float(Math.LN2));
const otherSide: Primitive = (x) => sqrt(max(mul(sub(ONE, x), add(ONE, x)), ZERO));
const tanh: Primitive = (x) => copySign(sub(div(TWO, add(exp(mul(abs(x), float(-2))), ONE)), ONE), x);

const EXPONENTIAL: Library = [
  ['radians', each('F(F)', (x) => mul(x, float(Math.PI / 180)))],
  ['degrees', each('F(F)', (x) => mul(x, float(180 / Math.PI)))],
  ['sin', curve(floats.sin)],
  ['cos', curve(floats.cos)],
  ['tan', curve((x) => div(floats.sin(x), floats.cos(x)))],
  ['asin', curve((x) => floats.atan2(x, otherSide(x)))],
  ['acos', curve((x) => floats.atan2(otherSide(x), x))],
  ['atan', curve((x) => floats.atan2(x, ONE)), each('F(F,F)', floats.atan2, 25)],
  ['sinh', curve((x) => mul(sub(exp(x), exp(floats.neg(x))), HALF))],
  ['cosh', curve((x) => mul(add(exp(x), exp(floats.neg(x))), HALF))],
  ['tanh', curve(tanh)],
  ['asinh', curve((x) => copySign(log(add(abs(x), sqrt(add(mul(x, x), ONE)))), x))],
  ['acosh', curve((x) => log(add(x, sqrt(sub(mul(x, x), ONE)))))],
  ['atanh', curve((x) => mul(log(div(add(ONE, x), sub(ONE, x))), HALF))],
  ['pow', each('F(F,F)', floats.pow, 40)],
  ['exp', curve(exp)],
  ['log', curve(log)],
  ['exp2', curve(floats.exp2)],
  ['log2', curve(floats.log2)],
  ['sqrt', each('F(F)', sqrt)],
  ['inversesqrt', each('F(F)', (x) => div(ONE, sqrt(x)))],
];

function smoothstep(low: Cell, high: Cell, x: Cell): Cell {
  const t = clamp(div(sub(x, low), sub(high, low)), ZERO, ONE);
  return mul(mul(t, t), sub(float(3), mul(TWO, t)));
}

const ORDERS = [
  ['F', 'float', min, max],
  ['I', 'int', integers.min, integers.max],
  ['U', 'uint', integers.minUnsigned, integers.maxUnsigned],
] as const;

const COMMON: Library = [
  ['abs', each('F(F)', abs), each('I(I)', integers.abs)],
  [
    'sign',
    each('F(F)', (x) => sub(and(less(ZERO, x), ONE), and(less(x, ZERO), ONE))),
    each('I(I)', (x) => integers.min(integers.max(x, -1), 1)),
  ],
  ['floor', each('F(F)', floats.floor)],
  ['ceil', each('F(F)', floats.ceil)],
  ['trunc', each('F(F)', floats.trunc)],
  ['round', each('F(F)', floats.round)],
  ['roundEven', each('F(F)', floats.round)],
  ['fract', each('F(F)', (x) => sub(x, floats.floor(x)))],
  ['mod', each('F(F,F) F(F,float)', (x, y) => sub(x, mul(y, floats.floor(div(x, y)))), 4)],
  [
    'modf',
    {
      ...whole('F(F,F)', ([x]) => [...x.map((a) => sub(a, floats.trunc(a))), ...x.map((a) => floats.trunc(a))]),
      writesLast: true,
    },
  ],
  ['min', ...ORDERS.map(([T, scalar, least]) => each(`${T}(${T},${T}) ${T}(${T},${scalar})`, least))],
  ['max', ...ORDERS.map(([T, scalar, , most]) => each(`${T}(${T},${T}) ${T}(${T},${scalar})`, most))],
  [
    'clamp',
    ...ORDERS.map(([T, scalar, least, most]) =>
      each(`${T}(${T},${T},${T}) ${T}(${T},${scalar},${scalar})`, (x, low, high) => least(most(x, low), high)),
    ),
  ],
  [
    'mix',
    each('F(F,F,F) F(F,F,float)', (x, y, a) => add(mul(x, sub(ONE, a)), mul(y, a)), 4),
    each('F(F,F,B)', (x, y, a) => select(a, y, x)),
  ],
  ['step', each('F(F,F) F(float,F)', (edge, x) => select(less(x, edge), ZERO, ONE))],
  ['smoothstep', each('F(F,F,F) F(float,float,F)', smoothstep, 9)],
  ['isnan', each('B(F)', (x) => not(floats.equal(x, x)))],
  ['isinf', each('B(F)', (x) => floats.equal(abs(x), float(Infinity)))],
  ['floatBitsToInt', each('I(F)', (x) => select(floats.equal(x, x), x, NAN_BITS))],
  ['floatBitsToUint', each('U(F)', (x) => select(floats.equal(x, x), x, NAN_BITS))],
  ['intBitsToFloat', each('F(I)', (x) => x)],
  ['uintBitsToFloat', each('F(U)', (x) => x)],
];

const scaled = (vector: Cells, by: Cell): Cell[] => vector.map((cell) => mul(cell, by));
const minus = (a: Cells, b: Cells): Cell[] => a.map((cell, index) => sub(cell, b[index]));
const length = (vector: Cells): Cell => (vector.length === 1 ? abs(vector[0]) : sqrt(dot(vector, vector)));
const cross: Apply = ([a, b]) =>
  [1, 2, 0].map((next) => sub(mul(a[next], b[(next + 1) % 3]), mul(b[next], a[(next + 1) % 3])));

const refract: Apply = ([incident, normal, [ratio]]) => {
  const cosine = dot(normal, incident);
  const k = sub(ONE, mul(mul(ratio, ratio), sub(ONE, mul(cosine, cosine))));
  const bent = minus(scaled(incident, ratio), scaled(normal, add(mul(ratio, cosine), sqrt(k))));
  return bent.map((cell) => select(less(k, ZERO), ZERO, cell));
};

const GEOMETRIC: Library = [
  ['length', whole('float(F)', (operands) => [length(operands[0])])],
  ['distance', whole('float(F,F)', ([a, b]) => [length(minus(a, b))])],
  ['dot', whole('float(F,F)', ([a, b]) => [dot(a, b)], 2)],
  ['cross', whole('vec3(vec3,vec3)', cross)],
  ['normalize', whole('F(F)', ([x]) => scaled(x, div(ONE, length(x))))],
  ['faceforward', whole('F(F,F,F)', ([n, i, ref]) => scaled(n, select(less(dot(ref, i), ZERO), ONE, float(-1))))],
  ['reflect', whole('F(F,F)', ([i, n]) => minus(i, scaled(n, mul(TWO, dot(n, i)))))],
  ['refract', whole('F(F,F,float)', refract, 10)],
  ['matrixCompMult', each('M(M,M)', mul)],
  ['outerProduct', whole('M(C,R)', ([column, row]) => multiplied(column, row, 1))],
  [
    'transpose',
    ...[2, 3, 4].map((rows) => {
      const signatures = [2, 3, 4].map((columns) => `mat${rows}x${columns}(mat${columns}x${rows})`);
      return whole(signatures.join(' '), ([matrix]) => transposed(matrix, rows), 1);
    }),
  ],
  ['determinant', whole('float(S)', ([matrix]) => [determinant(matrix)], 5)],
  ['inverse', whole('S(S)', ([matrix]) => inverse(matrix), 20)],
];

const RELATIONS = {
  lessThan: '<',
  greaterThan: '>',
  lessThanEqual: '<=',
  greaterThanEqual: '>=',
  equal: '==',
  notEqual: '!=',
};

const RELATIONAL: Library = [
  ...Object.entries(RELATIONS).map(([name, operator]): Library[number] => [
    name,
    ...Object.entries(COMPARISONS[operator]).map(([scalar, compare]) => {
      const T = scalar[0].toUpperCase();
      return each(`B(${T},${T})`, compare);
    }),
  ]),
  ['any', whole('bool(B)', ([x]) => [x.reduce((a, b) => or(a, b))], 1)],
  ['all', whole('bool(B)', ([x]) => [x.reduce((a, b) => and(a, b))], 1)],
  ['not', each('B(B)', not)],
];

const derivative = (operation: Primitive): Overload => ({ ...each('F(F)', operation, 4), derives: true });

const DERIVATIVES: Library = [
  ['dFdx', derivative(changeAcross)],
  ['dFdy', derivative(changeUp)],
  ['fwidth', derivative((x) => add(abs(changeAcross(x)), abs(changeUp(x))))],
];

const encodeSrgb: Primitive = (x) =>
  select(
    less(float(0.0031308), x),
    sub(mul(floats.pow(x, float(1 / 2.4)), float(1.055)), float(0.055)),
    mul(x, float(12.92)),
  );

const toSrgb = whole('vec4(vec4)', ([[r, g, b, a]]) => [...[r, g, b].map((x) => encodeSrgb(x)), a], 40);

/** Those that three.js declares for every shader. */
const OUTPUT: Library = [
  ['linearToOutputTexel', toSrgb],
  ['sRGBTransferOETF', toSrgb],
  ['luminance', whole('float(vec3)', ([color]) => [dot(color, [0.2126, 0.7152, 0.0722].map(float))])],
];

export const BUILT_IN_FUNCTIONS: ReadonlyMap<string, readonly Overload[]> = new Map(
  [EXPONENTIAL, COMMON, PACKING, GEOMETRIC, RELATIONAL, DERIVATIVES, TEXTURE_FUNCTIONS, OUTPUT]
    .flat()
    .map(([name, ...overloads]) => [name, overloads]),
);
