/** COLLADA's animations, skins and morphs, against values worked out from its specification, and against assimp. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { loadModel } from 'ninua';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/command.js';
import { BOUND_GEOMETRY, collada, colladaSource, load, rounded } from '../support/models.js';
import { corpus, describeWithProgram } from '../support/needs.js';
import { testScene } from '../support/pictures.js';

const names = (id, words, tag = 'Name_array') => `<source id="${id}"><${tag}>${words}</${tag}></source>`;

function animation(target, times, values, { id = 'move', kind = 'LINEAR', tangents = [] as number[][] } = {}) {
  const source = (name, numbers) => colladaSource(`${id}-${name}`, 'X'.repeat(numbers.length / times.length), numbers);
  const lists = {
    INPUT: times,
    OUTPUT: values,
    ...(tangents.length > 0 && { IN_TANGENT: tangents[0], OUT_TANGENT: tangents[1] }),
  };
  const inputs = [...Object.keys(lists), 'INTERPOLATION'].map(
    (name) => `<input semantic="${name}" source="#${id}-${name}"/>`,
  );
  return `<animation id="${id}">${Object.entries(lists)
    .map(([name, numbers]) => source(name, numbers))
    .join('')}
${names(`${id}-INTERPOLATION`, `${kind} `.repeat(times.length))}<sampler id="${id}-sampler">${inputs.join('')}</sampler>
<channel source="#${id}-sampler" target="${target}"/></animation>`;
}

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const NODE = `<node id="arm" name="arm"><translate sid="place">0 0 0</translate><rotate sid="turn">0 0 1 0</rotate>
<matrix sid="rest">${IDENTITY.join(' ')}</matrix>${BOUND_GEOMETRY}
<extra><technique profile="FCOLLADA"><visibility sid="visibility">1</visibility></technique></extra></node>`;

const read = (animations, { libraries = '', nodes = NODE, ...more } = {}, options = {}) =>
  load(
    collada({ libraries: `<library_animations>${animations}</library_animations>${libraries}`, nodes, ...more }),
    {},
    options,
  );

/** Where the node takes the point (1, 0, 0) at each time. */
async function path(animations, times) {
  const { model, warnings } = await read(animations);
  expect(warnings).toEqual([]);
  return times.map((time) => {
    model.animation(0).apply(time);
    const { matrix } = model.find('arm');
    return [0, 1].map((axis) => matrix[axis] + matrix[12 + axis]);
  });
}
const near = (points) => points.map((point) => point.map((value) => expect.closeTo(value, 2)));

describe('a channel', () => {
  test.each([
    ['arm/place', [0, 0, 0, 0, 4, 0]],
    ['arm/place.Y', [0, 4]],
    ['arm/place(1)', [0, 4]],
    ['arm/rest(3)(1)', [0, 4]],
    ['arm/rest', [...IDENTITY, ...IDENTITY.with(7, 4)]],
  ])('moves %s, and holds still outside its keys', async (target, values) => {
    expect(await path(animation(target, [1, 3], values), [0, 1.5, 9])).toEqual(
      near([
        [1, 0],
        [1, 1],
        [1, 4],
      ]),
    );
  });

  test('makes whole turns between two keys, together with another channel', async () => {
    const both =
      animation('arm/turn.ANGLE', [0, 8], [0, 720]) + animation('arm/place.X', [0, 2], [0, 2], { id: 'other' });
    expect(await path(both, [1, 2, 7])).toEqual(
      near([
        [1, 1],
        [1, 0],
        [2, -1],
      ]),
    );
  });

  test('keeps a shear', async () => {
    expect(await path(animation('arm/rest', [0, 2], [...IDENTITY, ...IDENTITY.with(4, 2)]), [2])).toEqual(
      near([[1, 2]]),
    );
  });

  test('steps at its own time', async () => {
    const steps = animation('arm/place.Y', [0, 0.04166667, 1], [0, 5, 9], { kind: 'STEP' });
    expect(await path(steps, [0.04, 1 / 24, 0.99, 1])).toEqual(
      near([
        [1, 0],
        [1, 5],
        [1, 5],
        [1, 9],
      ]),
    );
  });

  // Each is the cube of the time but the last, whose time is the cube of its parameter and whose value is three times that.
  test.each([
    ['BEZIER', [0, 0, 2 / 3, 0], [1 / 3, 0, 0, 0], 1 / 8],
    ['BEZIER', [0, 0], [0, 0], 1 / 8],
    ['HERMITE', [0, 0, 1, 3], [1, 0, 0, 0], 1 / 8],
    ['BEZIER', [0, 0, 0, 2 / 3], [0, 1 / 3, 0, 0], Math.cbrt(0.5)],
  ])('follows a %s curve with the tangents %j and %j', async (kind, arriving, leaving, middle) => {
    const curve = animation('arm/place.Y', [0, 1], [0, 1], { kind, tangents: [arriving, leaving] });
    expect(await path(curve, [0.5])).toEqual(near([[1, middle]]));
  });

  test('hides a node', async () => {
    const { model } = await read(animation('arm/visibility', [0, 1], [1, 0], { kind: 'STEP' }));
    model.animation(0).apply(1);
    expect(model.bounds).toBeNull();
  });

  test.each([
    [animation('effect/common/diffuse', [0, 1], [0, 1]), '"effect/common/diffuse" is no transform'],
    [animation('arm/place.X', [1, 0], [0, 1]), 'has times that fall'],
    [animation('arm/place.X', [0, 1], [0, 1], { kind: 'BSPLINE' }), 'BSPLINE keys'],
  ])('that cannot be followed is a warning (%#)', async (animations, warning) => {
    expect((await read(animations)).warnings).toEqual([expect.stringContaining(warning)]);
  });
});

test('each animation_clip is a clip of its own stretch', async () => {
  const clip = (name, start, end) =>
    `<animation_clip name="${name}" start="${start}" end="${end}"><instance_animation url="#move"/></animation_clip>`;
  const libraries = `<library_animation_clips>${clip('out', 0, 1)}${clip('on', 3, 4)}</library_animation_clips>`;
  const { model } = await read(animation('arm/place.X', [0, 8], [0, 8]), { libraries });
  expect(model.animations.map(({ name, start, duration }) => [name, start, duration])).toEqual([
    ['out', 0, 1],
    ['on', 3, 4],
  ]);
  model.animation('on').apply(3.5);
  expect(model.bounds.min[0]).toBe(3.5);
});

describe('a skin of a morph', () => {
  const rigged = (method, joint = 'bone') => ({
    asset: '<unit meter="0.5"/><up_axis>Z_UP</up_axis>',
    libraries: `<library_geometries><geometry id="wide"><mesh>${colladaSource('far', 'XYZ', [0, 0, 0, 3, 0, 0, 1, 1, 0, 0, 1, 0])}
<vertices id="far-vertices"><input semantic="POSITION" source="#far"/></vertices></mesh></geometry></library_geometries>
<library_controllers><controller id="blend"><morph source="#shape" method="${method}">${names('targets', 'wide', 'IDREF_array')}
${colladaSource('amounts', 'W', [0.5])}<targets><input semantic="MORPH_TARGET" source="#targets"/>
<input semantic="MORPH_WEIGHT" source="#amounts"/></targets></morph></controller>
<controller id="rig"><skin source="#blend">${names('joints', joint)}${colladaSource('binds', 'M'.repeat(16), IDENTITY.with(11, -2))}
${colladaSource('weights', 'W', [1])}<joints><input semantic="JOINT" source="#joints"/><input semantic="INV_BIND_MATRIX" source="#binds"/></joints>
<vertex_weights><input semantic="JOINT" source="#joints" offset="0"/><input semantic="WEIGHT" source="#weights" offset="1"/>
<vcount>0 1 2 1</vcount><v>-1 0 0 0 -1 0 0 0</v></vertex_weights></skin></controller></library_controllers>`,
    nodes: `<node><translate>0 0 2</translate><node id="root" sid="bone"><translate sid="place">0 0 0</translate></node></node>
<node><translate>50 0 0</translate><instance_controller url="#rig"><skeleton>#root</skeleton></instance_controller></node>`,
  });
  const both = animation('root/place.Z', [0, 1], [0, 8]) + animation('amounts(0)', [0, 1], [0.5, 1], { id: 'other' });

  test.each([
    ['NORMALIZED', 2, 3],
    ['RELATIVE', 2.5, 4],
  ])('stands as the file has it, and follows its joints and %s weights', async (method, before, after) => {
    const { model, warnings } = await read(both, rigged(method));
    expect([warnings, rounded(model.bounds.min[0]), rounded(model.bounds.max)]).toEqual([[], 0, [before / 2, 0, 0]]);
    model.animation(0).apply(1);
    expect(rounded([model.bounds.min[1], model.bounds.max])).toEqual([0, [after / 2, 4, 0]]);
  });

  test('is centred and normalized by its pose', async () => {
    const { model } = await read('', rigged('NORMALIZED'), { center: true, normalize: true });
    expect(rounded(model.bounds.max)).toEqual([0.5, 0, 0.25]);
  });

  test('names a joint that is not there', async () => {
    expect((await read('', rigged('NORMALIZED', 'tail'))).warnings).toEqual([expect.stringContaining('joint "tail"')]);
  });
});

describeWithProgram('assimp')('COLLADA from assimp', () => {
  test.each(['RiggedSimple.glb', 'CesiumMan.glb'])('%s moves as the glTF that it was made from', async (name) => {
    const converted = join(folderWith({}), 'model.dae');
    execFileSync('assimp', ['export', corpus('gltf', name), converted, '-fcollada']);
    const boxesOf = async (path) => {
      const model = await loadModel(testScene(), path);
      return [0.25, 0.625].map((share) => {
        // Some versions of assimp write times in milliseconds.
        model.animation(0).apply(share * model.animation(0).duration);
        return Object.values(model.bounds).flat();
      });
    };
    const expected = await boxesOf(corpus('gltf', name));
    expect(expected[0]).not.toEqual(near(expected)[1]);
    expect(await boxesOf(converted)).toEqual(near(expected));
  });
});
