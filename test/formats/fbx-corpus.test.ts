/** Real exports, against the OBJ files that the same programs wrote of the same scenes. */
import { readdirSync } from 'node:fs';
import { loadModel } from 'ninua';
import { expect, test } from 'vitest';
import { corpus, describeWithShared } from '../support/needs.js';
import { testScene } from '../support/pictures.js';
import { mismatch, worldCorners } from '../support/twins.js';

const [CENTIMETRES, METRES, INCHES] = [0.01, 1, 0.0254];

/** The file, its twins' unit and up axis, and for each twin the end of its name, its time and its take. */
const TWINS = [
  ['maya_pivots_7500_binary', CENTIMETRES, 'y', ['']],
  ['maya_pivots_6100_ascii', CENTIMETRES, 'y', ['']],
  ['maya_child_pivots_7700_ascii', CENTIMETRES, 'y', [''], ['_6', 6 / 24], ['_12', 12 / 24]],
  ['maya_rotation_order_7500_binary', CENTIMETRES, 'y', ['']],
  ['maya_post_rotate_order_7500_ascii', CENTIMETRES, 'y', ['']],
  [
    'maya_game_sausage_7500_binary_combined',
    CENTIMETRES,
    'y',
    ['_wiggle_10', 10 / 24, 'wiggle'],
    ['_spin_7', 27 / 24, 'spin'],
    ['_deform_8', 48 / 24, 'deform'],
  ],
  ['maya_kenney_character_7700_binary', CENTIMETRES, 'y', ['_4', 4 / 24], ['_9', 9 / 24]],
  ['maya_blend_inbetween_7500_binary', CENTIMETRES, 'y', ['_30', 30 / 24], ['_65', 65 / 24]],
  ['max_geometry_transform_7700_binary', INCHES, 'z', ['']],
  ['max_transformed_skin_7500_binary', CENTIMETRES, 'z', ['_5', 5 / 30], ['_15', 15 / 30]],
  ['max2009_cube_anim_6100_binary', INCHES, 'z', ['_15', 15 / 30], ['_45', 45 / 30]],
  ['blender_282_suzanne_and_transform_7400_binary', METRES, 'y', ['']],
  [
    'blender_279_sausage_7400_binary',
    METRES,
    'y',
    ['_spin_15', 15 / 24, 'Skeleton|Spin'],
    ['_wiggle_20', 20 / 24, 'Skeleton|Wiggle'],
  ],
  ['blender_340_mirrored_normals_7400_binary', METRES, 'y', ['']],
  ['blender440_shape_weight_anim_7400_binary', METRES, 'y', ['_15', 15 / 24]],
  ['motionbuilder_sausage_rrss_7700_binary', CENTIMETRES, 'y', ['_24', 24 / 24]],
  ['revit_wall_square_7700_binary', CENTIMETRES, 'y', ['']],
];

describeWithShared('FBX exports', () => {
  test.each(TWINS)('%s matches its twins within a thousandth of its size', async (name, unit, up, ...twins) => {
    const model = await loadModel(testScene(), corpus(`fbx/${name}.fbx`));
    for (const [ending, time, take = 0] of twins) {
      if (time !== undefined) model.animation(take).apply(time);
      const twin = await loadModel(testScene(), corpus(`fbx/${name.replace(/_\d+_(?:ascii|binary).*/, ending)}.obj`), {
        up,
      });
      twin.scale = unit;
      expect(mismatch(worldCorners(model), worldCorners(twin)), ending).toBeLessThan(0.001);
    }
  });

  test('all load, and leave out only what they must', async () => {
    const warned = [];
    for (const name of readdirSync(corpus('fbx')).filter((file) => file.endsWith('.fbx'))) {
      const { bounds, warnings } = await loadModel(testScene(), corpus(`fbx/${name}`));
      expect(bounds, name).not.toBeNull();
      if (warnings.length > 0) warned.push([name, ...warnings]);
    }
    expect(warned).toEqual([['max_transformed_skin_7500_binary.fbx', expect.stringContaining('dual quaternions')]]);
  });
});
