import { limits } from 'ninua';
import { describe, expect, onTestFinished, test } from 'vitest';
import { computeGrid, drawScreen } from '../support/shaders.js';

const main = (body) => `void main() { ${body} }`;
const failure = (fragment, options?) =>
  drawScreen(fragment, options).then(
    () => expect.fail('it was drawn'),
    (error) => error,
  );
const repeat = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('\n');
const IMAGE = { image: { width: 2, height: 1, pixels: [10, 20, 30, 40, 50, 60, 70, 80] } };

describe('a compile error', () => {
  test.for(['\n', '\r\n', '\r'])('gives the stage, line, column and source line, with line ends %j', async (end) => {
    const lines = [
      '\ufeff#define LONG 1.0 + \\',
      '  2.0',
      '/* a comment',
      'of two lines */ void main() {',
      '\tfloat x = LONG + 1;',
      '}',
    ];
    expect(await failure(lines.join(end))).toMatchObject({
      name: 'NinuaError',
      code: 'INVALID_SHADER',
      message:
        'an unnamed Shaders: fragment shader, line 5, column 17: "+" cannot take float and int\n\tfloat x = LONG + 1;\n\t               ^',
    });
  });

  test('in a macro points at its use', async () => {
    const { message } = await failure(main(''), {
      vertex: '#define PLACE missing\nvoid main() {\n  gl_Position = PLACE;\n}',
    });
    expect(message).toContain('vertex shader, line 3, column 17: "missing" is not declared\n  gl_Position = PLACE;');
  });

  test.for([
    ['', 'the shader has no "void main()"'],
    [main('float x = 1.0 }'), 'column 29: unexpected "}"'],
    [main('float x; x = 1.0 x = 2.0;'), 'column 32: expected ";" before this'],
    [main(`${'if (true) if (true) if (true); else '.repeat(60)} @`), 'unexpected "@"'],
    [main(`${'a[f(b ? ('.repeat(60)} @`), 'unexpected "@"'],
    [main('float x = 1.0 @ 2.0;'), 'unexpected "@"'],
    ['void main() {', 'more is needed after this'],
    ['/* open', 'this comment is never closed'],
    ['#ifdef A\n', '#ifdef has no #endif'],
    ['#else', '#else has no #if'],
    ['#if QUALITY > 1\n#endif', '"QUALITY" is not defined'],
    ['#if\n#endif', 'more is needed'],
    ['#if 1e3\n#endif', 'expected a whole number'],
    ['#error not for this device', '#error not for this device'],
    ['#define F(a, b) a\nF(1)', 'takes 2 arguments, not 1'],
    ['#line here', 'expected a number after #line'],
    ['#line 50\n\n@', 'line 3, column 1: unexpected "@"'],
    ['void mainImage(out vec4 color, vec2 place) {}', 'add one that calls "mainImage(gl_FragColor, gl_FragCoord.xy)"'],
    [main('iTime;'), "Shadertoy's inputs are not built in"],
    ['float pow2(float x) { return x; }\n#include <common>', 'line 2, column 2: "pow2" is already defined'],
    [main('int x = 09;'), '"09" is not a number'],
    [main('float x = 1;'), 'cannot assign int to float'],
    [main('vec3 v = vec3(1.0, 2.0);'), 'vec3 takes 3 components, not 2'],
    [main('vec2 v; v.z;'), 'vec2 has no "z"'],
    [main('vec2 v; v.xx = v;'), 'cannot name a component twice'],
    [main('float a[2]; a[2];'), 'the index 2 is out of range for float[2]'],
    [main('int n = 2; float a[n];'), 'the size of an array must be a constant integer'],
    [main('if (1) {}'), 'the condition must be bool, not int'],
    [main('mix(1.0, 2.0);'), 'no form of "mix" takes (float, float)'],
    [main('mat2(1.0) * vec3(1.0);'), '"*" cannot take mat2 and vec3'],
    [main('break;'), '"break" works only in a loop'],
    [main('return 1;'), 'the function must return void, not int'],
    [main('float x, x;'), '"x" is already declared'],
    [main('constructor(toString);'), '"toString" is not declared'],
    [`uniform float u; ${main('u = 1.0;')}`, '"u" is read-only'],
    [`void f(out float x) {} ${main('f(1.0);')}`, 'only a variable'],
    [`void f(); ${main('f();')}`, '"f" is declared, but never defined'],
    [`void f(); void g() { f(); } void f() { g(); } ${main('f();')}`, 'GLSL has no recursion'],
    [`varying vec3 vUv; ${main('vUv;')}`, '"vUv" is vec3 here, but vec2 in the vertex shader'],
    [`varying vec3 other; ${main('other;')}`, 'the vertex shader does not declare it'],
  ])('%j: %s', async ([source, message]) => {
    expect(await failure(source)).toMatchObject({ code: 'INVALID_SHADER', message: expect.stringContaining(message) });
  });

  test.for([
    ['discard;', 'only in a fragment shader'],
    ['gl_Position = dFdx(vec4(position, 1.0));', 'only in a fragment shader'],
    ['', 'gl_Position is never set'],
  ])('of a vertex shader, %j: %s', async ([body, message]) => {
    expect((await failure(main(''), { vertex: main(body) })).message).toContain(message);
  });
});

test.for([
  [`uniform sampler3D smoke; ${main('')}`, 'sampler3D'],
  [`uniform highp sampler3D volume; ${main('')}`, 'sampler3D'],
  [main('gl_FragDepth = 0.5;'), 'gl_FragDepth'],
  [`uniform Lights { vec3 color; }; ${main('')}`, 'a uniform block'],
  [`out vec4 a, b; ${main('a = b = vec4(1.0);')}`, 'more than one output colour'],
  [main('float a[2][2];'), 'an array of arrays'],
  [
    `uniform sampler2D maps[2]; uniform int i; ${main('texture(maps[i], vec2(0.0));')}`,
    'choosing a sampler with an index that is not constant',
  ],
  ['#version 330 core', 'GLSL version "330 core"'],
  ['#extension GL_EXT_draw_buffers : require', 'the extension GL_EXT_draw_buffers'],
  ['layout(std140) uniform;', 'a uniform block'],
  ['#if NUM_DIR_LIGHTS > 0\n#endif', 'NUM_DIR_LIGHTS'],
  [`#include <common>\n${main('BRDF_Lambert(vec3(1));')}`, 'BRDF_Lambert'],
  ['#include "common"', '#include "common"'],
  ['#include <lights_pars_begin>', '#include <lights_pars_begin>'],
])('%j names what is not supported', async ([source, feature]) => {
  expect(await failure(source)).toMatchObject({
    code: 'UNSUPPORTED',
    message: expect.stringContaining(`${feature} is not supported`),
  });
});

test.for([
  ['uniform vec3 v;', [1, 2], 'has 2 numbers, but a uniform vec3 takes 3'],
  ['uniform vec2 v[2];', [1, 2, 3], 'has 3 numbers, but a uniform vec2[2] takes 4'],
  ['uniform sampler2D v;', 1, 'must be a Texture for a uniform sampler2D, not numbers'],
  ['uniform float v;', IMAGE, 'must be numbers for a uniform float, not a Texture'],
  ['attribute float v;', [1, 2, 3, 4], 'must be a DataArray for an attribute float, not numbers'],
  ['attribute vec2 v;', { components: 2, values: [1, 2, 3, 4] }, "has 4 values, but the mesh's 4 vertices need 8"],
])('a variable that does not fit %s is refused', async ([declaration, v, message]) => {
  const error = await failure(main(''), {
    vertex: `${declaration} ${main('v; gl_Position = vec4(0.0);')}`,
    variables: { v },
  });
  expect(error).toMatchObject({
    code: 'INVALID_ARGUMENT',
    message: expect.stringContaining(`the variable "v" ${message}`),
  });
});

test('a file may start with a byte order mark and its version, and use the words that GLSL ES 1.00 leaves free', async () => {
  const lines = [
    '\ufeff#version 100 // old',
    '#extension GL_OES_standard_derivatives : enable',
    'float layout(float smooth) { return smooth; }',
  ];
  const body =
    'float centroid = layout(0.2); layout(centroid); gl_FragColor = vec4(centroid, __VERSION__ / 100, 0, 1);';
  const { pixels } = await drawScreen([...lines, main(body)].join('\r\n'));
  expect([...pixels.subarray(0, 4)]).toEqual([51, 255, 0, 255]);
});

test('each element of a long array can have a variable of its own', async () => {
  const variables = Object.fromEntries(Array.from({ length: 600 }, (_, index) => [`items[${index}].value`, index * 3]));
  const source = `struct Item { int value; }; uniform Item items[600];
    int compute(int column, int row) { return items[column * 599].value + items[1].value; }`;
  expect(await computeGrid(source, 2, 1, variables)).toEqual([[3, 1800]]);
});

describe('limits', () => {
  test.for([
    ['a long shader', main('1;'.repeat(200_000)), 'shaderTokens'],
    [
      'macros that double',
      `#define M0 1\n${repeat(60, (n) => `#define M${n + 1} M${n} + M${n}`)}\n${main('M60;')}`,
      'shaderTokens',
    ],
    ['arguments that double', `#define D(x) x + x\n${main(`${'D('.repeat(60)}1${')'.repeat(60)};`)}`, 'shaderTokens'],
    [
      'pasted names that double',
      `#define P(x) x##x\n#define D(x) P(x)\n${main(`${'D('.repeat(60)}a${')'.repeat(60)};`)}`,
      'shaderTokens',
    ],
    ['macros in macros', `#define I(x) x\n${main(`${'I('.repeat(20_000)}1${')'.repeat(20_000)};`)}`, 'shaderTokens'],
    ['a chunk included over and over', '#include <common>\n'.repeat(2000), 'shaderTokens'],
    ['brackets', main(`${'('.repeat(30_000)}1${')'.repeat(30_000)};`), 'shaderNesting'],
    ['fewer brackets', main(`${'('.repeat(2600)}1${')'.repeat(2600)};`), 'shaderNesting'],
    ['blocks', main('{'.repeat(500) + '}'.repeat(500)), 'shaderNesting'],
    ['a long sum', main(`1${'+1'.repeat(50_000)};`), 'shaderNesting'],
    [
      'a chain of calls',
      `void f0() {} ${repeat(5000, (n) => `void f${n + 1}() { f${n}(); }`)} ${main('f5000();')}`,
      'shaderNesting',
    ],
    [
      'a chain of structs',
      `struct S0 { int x; }; ${repeat(5000, (n) => `struct S${n + 1} { S${n} x; };`)}`,
      'shaderNesting',
    ],
    [
      'calls that double',
      `void f0() {} ${repeat(60, (n) => `void f${n + 1}() { f${n}(); f${n}(); }`)} ${main('f60();')}`,
      'shaderOperations',
    ],
    ['copies of a large array', main(`float a[30000], b[30000]; ${'a = b;'.repeat(1000)}`), 'shaderOperations'],
    [
      'much state in deep loops',
      main(
        `${repeat(900, (n) => `mat4 m${n};`)} ${'while (gl_FrontFacing)'.repeat(50)} { ${repeat(900, (n) => `m${n}[0].x++;`)} }`,
      ),
      'shaderOperations',
    ],
    ['a huge array', main('vec4 a[1000000000];'), 'shaderValues'],
    [
      'structs that double',
      `struct S0 { int x; }; ${repeat(60, (n) => `struct S${n + 1} { S${n} x, y; };`)}`,
      'shaderValues',
    ],
    ['many large arrays', main(repeat(3, (n) => `float a${n}[30000];`)), 'shaderValues'],
    ['many large uniforms', `uniform float a[40000], b[40000]; ${main('a[0] + b[0];')}`, 'shaderValues'],
  ])('refuse %s', async ([, source, limit]) => {
    const error = await failure(source);
    expect(error).toMatchObject({ code: 'LIMIT_EXCEEDED', message: expect.stringContaining(`"${limit}" limit`) });
    expect(error.message.length).toBeLessThan(600);
  });

  test.for([
    ['else-if', `${repeat(280, (n) => `if (column == ${n}) x = ${n}; else`)} x = -1;`],
    ['loops', `${repeat(90, (n) => `for (int i${n} = 0; i${n} <= column >> 4; i${n}++)`)} x += column;`],
    ['a sum', `x = column${' + row'.repeat(280)};`],
    ['early returns', repeat(1000, (n) => `if (column == ${n}) return ${n};`)],
  ])('allow deep nesting below them: %s', async ([, body]) => {
    expect(await computeGrid(`int compute(int column, int row) { int x; ${body} return x; }`, 4, 1)).toEqual([
      [0, 1, 2, 3],
    ]);
  });
});

describe('an endless loop', () => {
  const FINITE = 'for (int i = 0; i < 9; i++)';

  test('ends in an error that points at it, and the next frame is drawn', async () => {
    const error = await failure(main(`float x = 1.0; ${FINITE}\n  while (x > 0.0) x += gl_FragCoord.x;`), {
      size: 512,
    });
    expect(error).toMatchObject({
      code: 'LIMIT_EXCEEDED',
      message: expect.stringContaining('fragment shader, line 2, column 3: this loop seems endless'),
    });
    expect((await drawScreen(main(`${FINITE} gl_FragColor.g += 1.0 / 255.0;`))).pixels[1]).toBe(9);
  });

  test('is told from the loops within and after it, in a vertex shader too', async () => {
    const { shaderSteps } = limits;
    limits.shaderSteps = 1e6;
    onTestFinished(() => void Object.assign(limits, { shaderSteps }));
    const vertex = main(`\nfor (;;) ${FINITE} gl_Position.x++;\n${FINITE} gl_Position.y++;`);
    expect((await failure(main(''), { vertex })).message).toContain(
      'vertex shader, line 2, column 1: this loop seems endless',
    );
  });
});

describe('a shader stays inside its own data', () => {
  const INDICES = [-(2 ** 31), -1000000, -1, 0, 2, 3, 1000000, 2 ** 31 - 1];
  const index = `int index(int column) { return int[](${INDICES.join(', ')})[column]; }`;
  const clamped = INDICES.map((value) => Math.min(Math.max(value, 0), 2));

  test('reads at the nearest index', async () => {
    const source = `${index} uniform int before, given[3], after; const int fixed_[3] = int[](0, 1, 2);
      int compute(int column, int row) {
        int i = index(column), own[3] = given; ivec3 v = ivec3(0, 1, 2) + before - after;
        return int[](given[i], fixed_[i], own[i], v[i], int(mat3(0, 0, 0, 0, 1, 0, 0, 0, 2)[i][i]))[row];
      }`;
    expect(await computeGrid(source, 8, 5, { before: 77, given: [0, 1, 2], after: 77 })).toEqual(
      new Array(5).fill(clamped),
    );
  });

  test('writes at the nearest index', async () => {
    const source = `${index} struct Three { int before, items[3], after; };
      int compute(int column, int row) {
        Three s; s.items[index(column)] = 1;
        return s.items[1] + 2 * s.items[2] + 100 * (s.before + s.after);
      }`;
    expect(await computeGrid(source, 8, 1)).toEqual([clamped]);
  });

  test('reads a texture at any coordinate and level', async () => {
    const source = `${index} uniform sampler2D map; uniform float zero;
      int compute(int column, int row) {
        int i = index(column); float x = float[](float(i), float(i) / zero, float(i) * 1e29)[row];
        vec4 sum = texelFetch(map, ivec2(i), i) + textureLod(map, vec2(x), x) + textureGradOffset(map, vec2(x), vec2(x), vec2(x), ivec2(7));
        return int(sum.r * 255.0 / 3.0 + 0.5);
      }`;
    const reds = (await computeGrid(source, 8, 3, { map: IMAGE })).flat();
    expect([Math.min(...reds) >= 10, Math.max(...reds) <= 50]).toEqual([true, true]);
  });

  test('survives division by zero, and sees no earlier contents in a new variable', async () => {
    const source = `void fill(int n) { int a[99]; for (int i = 0; i < 99; i++) a[i] = n; }
      int peek(int i) { int a[99]; return a[i]; }
      int compute(int column, int row) { fill(7); return peek(column) + (column + 5) / row + (-2147483647 - 1) % (row - 1) + column % row; }`;
    expect(await computeGrid(source, 2, 1)).toEqual([[5, 7]]);
  });
});
