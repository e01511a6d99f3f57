/** Keeps a model's look when it is scaled: some settings are in world units, which no transform changes. */
import { Clip } from '../animation/clip.js';
import { Camera } from '../scene/nodes/camera.js';
import type { Group } from '../scene/nodes/group.js';
import { PointLight } from '../scene/nodes/lights/point-light.js';
import { SpotLight } from '../scene/nodes/lights/spot-light.js';
import { Material } from '../scene/nodes/materials/material.js';
import type { Node } from '../scene/nodes/node.js';

/** What each of a node's settings must be multiplied by. */
function factorsOf(node: Node | null, scale: number): Record<string, number> {
  if (node instanceof Camera) return { near: scale, far: scale, height: scale, focusDistance: scale, aperture: scale };
  if (node instanceof PointLight || node instanceof SpotLight) return { range: scale, intensity: scale * scale };
  return node instanceof Material ? { attenuationDistance: scale } : {};
}

export function rescaleSettings(contents: Group, scale: number): void {
  for (const node of contents.findAll(() => true)) {
    for (const [name, factor] of Object.entries(factorsOf(node, scale)))
      Reflect.set(node, name, Reflect.get(node, name) * factor);
    if (!(node instanceof Clip)) continue;
    const { targets } = node;
    node.keyframes = node.keyframes.map((track, index) => {
      const factor = factorsOf(targets[index], scale)[track.property];
      return factor ? { ...track, values: track.values.map((value) => value * factor) } : track;
    });
  }
}
