import { Camera } from '../../scene/nodes/camera.js';
import type { Reader } from '../formats.js';
import { Layers } from './composition/layer-stack.js';
import { composeStage } from './composition/stage.js';
import { SceneBuilder } from './scene/prims.js';
import { Variants } from './variants.js';

export const readUsd: Reader = async (bytes, root, context) => {
  const { archive, fileName, files } = context;
  const layers = new Layers(context);
  const layer = await (archive
    ? layers.fromPackage(archive, fileName, '')
    : layers.parse(bytes, fileName, { files, prefix: '', path: '' }));
  const variants = new Variants(context.choices?.variant);
  let stage = await composeStage(layer, layers, variants.pick, context);
  if (variants.settle()) stage = await composeStage(layer, layers, variants.pick, context);

  const unit = Number(layer.root.field('metersPerUnit'));
  const metresPerUnit = unit > 1e-30 && unit < 1e30 ? unit : 0.01;
  await new SceneBuilder(stage, root, metresPerUnit, context).build();
  const cameras = root.findAll((node) => node instanceof Camera) as Camera[];
  return {
    up: layer.root.field('upAxis') === 'Z' ? 'z' : 'y',
    metresPerUnit,
    catalogue: { scenes: [], variants: variants.names, extensions: [], cameras },
  };
};
