// The kinds of costly-files.js in FBX.
import { gzipSync } from 'node:zlib';
import { binaryFbx } from './fbx-file.js';
import { list, text } from './repeat.js';

const SECOND = 46_186_158_000;
const array = (name, values) => `${name}: *${values.length} {\na: ${values}\n}\n`;
const object = (type, id, subtype = '', records = '') => `${type}: ${id}, "${type}::a", "${subtype}" {\n${records}}\n`;
const properties = (values) =>
  `Properties70: {\n${Object.entries(values)
    .map(([name, value]) => `P: "${name}", "", "", "",${value}\n`)
    .join('')}}\n`;
const link = (from, to, property) => (property ? `C: "OP",${from},${to},"${property}"\n` : `C: "OO",${from},${to}\n`);
/** Of its triangles, only the first has an area. */
const geometry = (id, vertices = 3, size = 1) =>
  object(
    'Geometry',
    id,
    'Mesh',
    array('Vertices', [0, 0, 0, size, 0, 0, 0, size, 0, ...list(vertices * 3 - 9, () => 0)]) +
      array(
        'PolygonVertexIndex',
        list(vertices, (at) => (at % 3 === 2 ? ~at : at)),
      ),
  );

/** Beside a triangle so large that the others cover no pixels. */
const fbx = (objects, links) =>
  gzipSync(`; FBX 7.4.0 project file\nObjects: {\n${geometry(1, 3, 9999)}${object('Model', 2, 'Mesh')}${objects}}
Connections: {\n${link(1, 2)}${links}}\n`);

/** The curve node 5 lasts an hour, with two keys or more. */
const curve = (keys = 2) =>
  object('AnimationCurveNode', 5) +
  object(
    'AnimationCurve',
    6,
    '',
    array(
      'KeyTime',
      list(keys, (at) => Math.round((at * 3000 * SECOND) / (keys - 1))),
    ) +
      array(
        'KeyValueFloat',
        list(keys, (at) => at % 2),
      ) +
      array('KeyAttrFlags', [4]) +
      array('KeyAttrDataFloat', [0, 0, 0, 0]) +
      array('KeyAttrRefCount', [keys]),
  );
const TAKE = object('AnimationStack', 3) + object('AnimationLayer', 4);
const TAKE_LINKS = link(4, 3) + link(5, 4) + link(6, 5, 'd|X');
/** Objects that are numbered from 100, and their links. */
const many = (count, make) => text(count, (at) => make(at + 100));

export const COSTLY_FBX = {
  'FBX sampled nodes': [
    800,
    (n) =>
      fbx(
        TAKE + curve() + many(n, (id) => object('Model', id)),
        TAKE_LINKS + many(n, (id) => link(5, id, 'Lcl Rotation')),
      ),
  ],
  'FBX inherited scales': [
    800,
    (n) =>
      fbx(
        TAKE + curve() + object('Model', 99) + many(n, (id) => object('Model', id, '', properties({ InheritType: 0 }))),
        TAKE_LINKS + link(5, 99, 'Lcl Scaling') + many(n, (id) => link(id, id - 1)),
      ),
  ],
  'FBX takes': [
    32_000,
    (n) =>
      fbx(
        many(n, (id) => object('AnimationStack', id) + object('Model', id + n)),
        '',
      ),
  ],
  'FBX takes of one layer': [
    32_000,
    (n) =>
      fbx(
        TAKE + curve() + many(n, (id) => object('AnimationStack', id)) + many(20_000, (id) => object('Null', id + n)),
        TAKE_LINKS + many(n, (id) => link(4, id)) + many(20_000, (id) => link(id + n, 4)),
      ),
  ],
  'FBX layers': [
    8000,
    (n) =>
      fbx(
        TAKE + curve() + many(n, (id) => object('AnimationLayer', id)),
        TAKE_LINKS + link(5, 2, 'Lcl Rotation') + many(n, (id) => link(id, 3) + link(5, id)),
      ),
  ],
  'FBX short layers': [
    400,
    (n) =>
      fbx(
        TAKE + curve() + many(n, (id) => object('AnimationLayer', id) + object('AnimationCurveNode', id + n)),
        TAKE_LINKS +
          link(5, 2, 'Lcl Rotation') +
          many(n, (id) => link(id, 3) + link(id + n, id) + link(id + n, 2, 'Lcl Rotation')),
      ),
  ],
  'FBX instances': [
    32_000,
    (n) =>
      fbx(
        geometry(7, 90_000) + many(n, (id) => object('Model', id, 'Mesh')),
        many(n, (id) => link(7, id)),
      ),
  ],
  'FBX skins in many materials': [
    16_000,
    (n) =>
      fbx(
        geometry(7) +
          object('Deformer', 8, 'Skin') +
          object(
            'Deformer',
            9,
            'Cluster',
            array(
              'Indexes',
              list(400_000, () => -1),
            ) +
              array(
                'Weights',
                list(400_000, () => 1),
              ),
          ) +
          many(n, (id) => object('Model', id, 'Mesh') + object('Material', id + n)),
        link(8, 7) + link(9, 8) + link(2, 9) + many(n, (id) => link(7, id) + link(id + n, id)),
      ),
  ],
  'FBX blend shapes': [
    32_000,
    (n) =>
      fbx(
        object('Deformer', 8, 'BlendShape') +
          object(
            'Geometry',
            9,
            'Shape',
            array(
              'Indexes',
              list(100_000, () => 0),
            ) +
              array(
                'Vertices',
                list(300_000, () => 1),
              ),
          ) +
          many(n, (id) => object('Deformer', id, 'BlendShapeChannel')),
        link(8, 1) + many(n, (id) => link(id, 8) + link(9, id)),
      ),
  ],
  'FBX repeated connections': [
    32_000,
    (n) =>
      fbx(
        object('Deformer', 8, 'BlendShape') +
          object('Deformer', 7, 'BlendShapeChannel') +
          object('Geometry', 9, 'Shape'),
        (link(8, 1) + link(7, 8) + link(9, 7)).repeat(n),
      ),
  ],
  'FBX sampled blend shapes': [
    8000,
    (n) =>
      fbx(
        TAKE +
          curve() +
          object('Deformer', 8, 'BlendShape') +
          object('Deformer', 7, 'BlendShapeChannel') +
          many(n, (id) => object('Geometry', id, 'Shape')),
        TAKE_LINKS + link(8, 1) + link(7, 8) + link(5, 7, 'DeformPercent') + many(n, (id) => link(id, 7)),
      ),
  ],
  'FBX deep lights': [
    32_000,
    (n) =>
      fbx(
        object('NodeAttribute', 7, 'Light') + many(n, (id) => object('Model', id)),
        many(n, (id) => link(7, id) + link(id + 1, id)),
      ),
  ],
  'FBX keys': [
    4e6,
    (n) =>
      fbx(
        TAKE + curve().replace(/(KeyTime|KeyValueFloat): [^}]*/g, `$1: *${n} {\na: ${'0,'.repeat(n - 1)}1\n`),
        TAKE_LINKS + link(5, 2, 'Lcl Rotation'),
      ),
  ],
  'FBX compressed arrays': [
    16e6,
    (n) =>
      binaryFbx([
        [
          'Objects',
          [],
          [
            ['Model', [2n, 'Model::a', 'Mesh']],
            [
              'Geometry',
              [1n, 'Geometry::a', 'Mesh'],
              [
                ['Vertices', [Float64Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0)]],
                ['PolygonVertexIndex', [new Int32Array(n * 3).map((_, at) => (at % 3 === 2 ? ~2 : at % 3))]],
              ],
            ],
          ],
        ],
        ['Connections', [], [['C', ['OO', 1n, 2n]]]],
      ]),
  ],
};
