// The kinds of costly-files.js in USD.
import { gzipSync } from 'node:zlib';
import { list, text } from './repeat.js';

const usda = (...prims) => `#usda 1.0\n${prims.join('\n')}\n`;
const mesh = (name, more = '', corners = 3) => `def Mesh "${name}" {
point3f[] points = [(0,0,0),(1,0,0),(0,1,0)]
int[] faceVertexCounts = [${list(corners / 3, () => 3)}]
int[] faceVertexIndices = [${list(corners, (at) => at % 3)}]
${more}
}`;
/** Beside it, the others are too small to cover pixels. */
const LARGE = 'def Cube "large" {\ndouble size = 9999\n}';
const samples = (count, value) => `{${list(count, (time) => `${time}:${value(time)}`)}}`;
const SPIN = 'float xformOp:rotateY.timeSamples = {0:0,90000:360}\nuniform token[] xformOpOrder = ["xformOp:rotateY"]';

/** `count` leaves, three levels down. `use` writes a prim that takes in the one at a path. */
function fanOut(count, use, leaf = mesh('m')) {
  const level = (specifier, name, path) =>
    `${specifier} "${name}" {\n${text(Math.cbrt(count), (at) => `${use(`p${at}`, path)}\n`)}}`;
  return usda(
    LARGE,
    `class "a" {\n${leaf}\n}`,
    level('class', 'b', '/a'),
    level('class', 'c', '/b'),
    level('def', 'd', '/c'),
  );
}
const by = (arc) => (name, path) => `def "${name}" (${arc} = <${path}>) {}`;

/** Each level takes in both prims of the one before, so that one prim has `count` sites. */
const diamonds = (count, arc) =>
  usda(
    LARGE,
    'class "a0" {}\nclass "b0" {}',
    text(Math.log2(count), (at) =>
      text(2, (side) => `class "${'ab'[side]}${at + 1}" (${arc} = [</a${at}>, </b${at}>]) {}\n`),
    ),
    `def "top" (${arc} = </a${Math.ceil(Math.log2(count))}>) {}`,
  );

const instancer = (name, count, prototype, more = '') => `def PointInstancer "${name}" {
rel prototypes = <${prototype}>
int[] protoIndices = [${list(count, () => 0)}]
${more}
}`;

export const COSTLY_USD = {
  'USD references': [8e6, (n) => fanOut(n, by('references'))],
  'USD inherits': [8e6, (n) => fanOut(n, by('inherits'))],
  'USD empty prims': [8e6, (n) => fanOut(n, by('references'), 'over "o" {}')],
  'USD instances': [
    8e6,
    (n) => fanOut(n, (name, path) => `def "${name}" (instanceable = true\nreferences = <${path}>) {}`),
  ],
  'USD references to one prim': [1e9, (n) => diamonds(n, 'references')],
  'USD specializes of one prim': [1e9, (n) => diamonds(n, 'specializes')],
  'USD variants': [
    8e6,
    (n) =>
      fanOut(
        n,
        (name, path) =>
          `def "${name}" (variants = {string v = "a"}\nvariantSets = "v") {\nvariantSet "v" = {\n"a" (references = <${path}>) {}\n}\n}`,
      ),
  ],
  'USD variant sets': [
    12_000,
    (n) =>
      usda(
        LARGE,
        `def "a" (variants = {\n${text(n, (at) => `string v${at} = "a"\n`)}}\nvariantSets = [${list(n, (at) => `"v${at}"`)}]) {`,
        text(n, (at) => `variantSet "v${at}" = {"a" {}}\n`),
        '}',
      ),
  ],
  'USD lists of arcs': [
    1e6,
    (n) => fanOut(n, by('references'), `def "o" (delete references = [${list(50_000, (at) => `</x${at}>`)}]) {}`),
  ],
  'USD hidden children': [
    1e6,
    (n) => fanOut(n, by('references'), `def "o" {\nvariantSet "v" = {\n${text(50_000, (at) => `"${at}" {}\n`)}}\n}`),
  ],
  'USD long names': [
    1e6,
    (n) =>
      fanOut(
        n,
        by('references'),
        `def ${'A'.repeat(200_000)} "o" {\nuniform token[] xformOpOrder = ["${'a:'.repeat(200_000)}"]\n}`,
      ),
  ],
  'USD properties': [
    1e6,
    (n) =>
      fanOut(
        n,
        by('references'),
        mesh(
          'm',
          text(30_000, (at) => `float2 primvars:a${at}\n`),
        ),
      ),
  ],
  'USD subsets': [
    8000,
    (n) =>
      usda(
        LARGE,
        `class GeomSubset "s" {\nint[] indices = [${list(50_000, (at) => at)}]\nrel material:binding = </large>\n}`,
        mesh(
          'm',
          text(n, (at) => `def "s${at}" (references = </s>) {}\n`),
          150_000,
        ),
      ),
  ],
  'USD meshes on shared points': [
    8000,
    (n) =>
      usda(
        LARGE,
        mesh('m', '', 150_000),
        text(n, (at) => `def "m${at}" (references = </m>) {\nint[] holeIndices = [${at}]\n}\n`),
      ),
  ],
  'USD clouds on shared points': [
    8000,
    (n) =>
      usda(
        LARGE,
        `class Points "m" {\npoint3f[] points = [${list(50_000, () => '(0,0,0)')}]\n}`,
        text(n, (at) => `def "m${at}" (references = </m>) {\nint[] holeIndices = [${at}]\n}\n`),
      ),
  ],
  'USD broken meshes': [
    8000,
    (n) =>
      usda(
        LARGE,
        mesh('m', '', 180_000).replace('2]', '9]'),
        text(n, (at) => `def "m${at}" (references = </m>) {\nint[] holeIndices = [${at}]\n}\n`),
      ),
  ],
  'USD shapes': [
    64_000,
    (n) =>
      gzipSync(
        usda(
          LARGE,
          text(n, (at) => `def Capsule "c${at}" {\ndouble height = ${1 + at / n}\n}\n`),
        ),
      ),
  ],
  'USD point instancers': [
    8e6,
    (n) =>
      usda(
        LARGE,
        `class "c" {\n${mesh('m')}\n${instancer('a', Math.sqrt(n), '/c/m')}\n}`,
        instancer('b', Math.sqrt(n), '/c/a'),
      ),
  ],
  'USD points of one instancer': [4e6, (n) => gzipSync(usda(LARGE, mesh('m'), instancer('a', n, '/m')))],
  'USD points without prototypes': [1e6, (n) => fanOut(n, by('references'), instancer('i', 400_000, '/none'))],
  'USD moving points': [
    64_000,
    (n) =>
      usda(
        LARGE,
        mesh('m'),
        instancer('a', n, '/m', `point3f[] positions.timeSamples = ${samples(2000, (at) => `[(${at},0,0)]`)}`),
      ),
  ],
  'USD sampled transforms': [
    800,
    (n) =>
      usda(
        LARGE,
        text(n, (at) => `def Xform "x${at}" {\n${SPIN}\n}\n`),
      ),
  ],
  'USD sampled shears': [
    800,
    (n) =>
      usda(
        LARGE,
        text(
          n,
          (at) =>
            `def Xform "x${at}" {\nfloat3 xformOp:scale = (1,2,3)\n${SPIN.replace('["', '["xformOp:scale", "')}\n}\n`,
        ),
      ),
  ],
  'USD sampled lenses': [
    8000,
    (n) =>
      usda(
        LARGE,
        text(n, (at) => `def Camera "c${at}" {\nfloat focalLength.timeSamples = {0:9,90000:99}\n}\n`),
      ),
  ],
  'USD sampled points': [
    8000,
    (n) =>
      fanOut(
        n,
        by('references'),
        mesh('m', `point3f[] points.timeSamples = ${samples(1900, (at) => `[(0,0,0),(1,0,0),(0,1,${at % 2})]`)}`),
      ),
  ],
  'USD blend shapes': [
    8000,
    (n) =>
      fanOut(
        n,
        by('references'),
        [
          `def BlendShape "b" {\nvector3f[] offsets = [${list(50_000, () => '(0,0,1)')}]\n}`,
          text(400, (at) => `def "b${at}" (references = </a/b>) {}\n`),
          mesh(
            'm',
            `uniform token[] skel:blendShapes = ["b"]\nrel skel:blendShapeTargets = [${list(400, (at) => `</a/b${at}>`)}]`,
          ),
        ].join('\n'),
      ),
  ],
  'USD packed prims': [8e6, (n) => gzipSync(usda(LARGE, 'def "a" {}\n'.repeat(n)))],
  'USD packed numbers': [64e6, (n) => gzipSync(usda(LARGE, `def "a" {\nint[] a = [${'0,'.repeat(n)}0]\n}`))],
};
