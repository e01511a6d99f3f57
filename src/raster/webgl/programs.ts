/**
 * The shading kernels of a frame in WebGL's conventions. Each tone maps and fogs by itself, as three.js's shaders do, and
 * leaves a final colour.
 */
import { exp2, F32x4, Matrix, smoothstep, type Vec3 } from '../../kernel/index.js';
import type { PlacedMaterialVariant } from '../../prepare/material-table.js';
import { varyingsOf } from '../../prepare/primitive-values.js';
import type { ResourceScope } from '../../runtime/block.js';
import type { FogKind } from '../../shading/fog.js';
import { sampleOctahedral } from '../../shading/lights/octahedral.js';
import { samplePanorama } from '../../shading/lights/panorama.js';
import { ROUGHEST_LEVEL } from '../../shading/lights/prefilter.js';
import { transmits } from '../../shading/material-record.js';
import { encodeSrgb, packBytes, unpackSrgb } from '../../shading/srgb.js';
import type { SamplePattern } from '../records.js';
import { type Stage, stageKernel } from '../stage.js';
import { fragmentPositions, towardsViewer } from '../tile/interpolate.js';
import { forEachShaded, materialKernel, type ProgramData, setVector } from '../tile/material-programs.js';
import { setUpKernel } from '../tile/triangle-set-up.js';
import { webGlRecord } from './records.js';
import { type Lights, surfaceRadiance } from './surface-light.js';
import { type ToneCurve, toneCurve } from './tone-curves.js';

/** From radiance to a final colour. The transmission buffer has none, and keeps the radiance. */
export interface Display {
  readonly tone: ToneCurve;
  readonly srgb: boolean;
  readonly fog: FogKind;
}

/** Fog goes by depth along the view axis: a smooth step between two depths, or a Gaussian. */
function visibilityAt({ pass }: Stage, fog: FogKind, position: Vec3): F32x4 {
  const scaled = position.dot(pass.forward.vec3()).mul(pass.fog.scale.splat());
  return fog === 'linear'
    ? smoothstep(0, 1, pass.fog.offset.splat().sub(scaled))
    : exp2(scaled.square().mul(-Math.LN2));
}

/** `position` is undefined for what fog spares. The result is in linear light, and its encoding gives the wanted bytes. */
function displayed(
  stage: Stage,
  { tone, srgb, fog }: Display,
  radiance: Vec3,
  toneMapped: boolean,
  position?: Vec3,
): Vec3 {
  const color = toneMapped ? toneCurve(radiance.mul(stage.pass.exposure.splat()), tone) : radiance.saturate();
  const fogged = position && fog !== 'none';
  if (srgb && !fogged) return color;
  const encode = (light: Vec3): Vec3 => (srgb ? light.map(encodeSrgb) : light);
  const encoded = fogged
    ? encode(stage.pass.fog.color.vec3()).mix(encode(color), visibilityAt(stage, fog, position))
    : color;
  return unpackSrgb(packBytes(encoded.saturate().parts)).xyz;
}

export function webGlProgram(
  scope: ResourceScope,
  materialVariant: PlacedMaterialVariant,
  pattern: SamplePattern,
  lights: Lights,
  display: Display | undefined,
): ProgramData {
  const { features, helper } = materialVariant;
  const { unlit, webgl = { toneMapped: true, fog: true } } = features;
  const variant = [unlit || lights, display];
  const shade = materialKernel(scope, 'shadeAsWebGl', variant, materialVariant, pattern, (stage, inputs, out) => {
    const radiance = unlit ? inputs.baseColor() : surfaceRadiance(stage, inputs, lights);
    setVector(
      out.color,
      display
        ? displayed(stage, display, radiance, webgl.toneMapped, webgl.fog ? inputs.point.position : undefined)
        : radiance,
    );
    if (features.blends) out.alpha.set(inputs.alpha().saturate());
    out.visibility.set(F32x4.of(1));
  });
  const placed =
    !unlit && (lights.punctual || lights.rectangular || transmits(features) || features.maps.screenBump !== undefined);
  const position = placed || (display !== undefined && display.fog !== 'none');
  return {
    setUp: setUpKernel(varyingsOf(features, !unlit, position)),
    shade,
    unlit: Number(display !== undefined),
    subject: Number(!helper),
  };
}

export function webGlSkyProgram(
  pattern: SamplePattern,
  blurred: boolean,
  toneMapped: boolean,
  display: Display | undefined,
): ProgramData {
  const shade = stageKernel('shadeWebGlSky', [pattern, blurred, toneMapped, display], (stage, address) =>
    forEachShaded(stage, address, (queue, index, out) => {
      const [{ lighting }, frame] = [stage.pass, webGlRecord(stage)];
      const matrix = new Matrix([0, 1, 2].map((column) => frame.skyMatrix.at(column).vec3()));
      const direction = matrix.apply(towardsViewer(stage, fragmentPositions(pattern, queue, index)).neg());
      const light = blurred
        ? sampleOctahedral(lighting.prefiltered.get(), frame.skyBlur.splat().mul(ROUGHEST_LEVEL), direction)
        : samplePanorama(lighting.panorama, direction);
      const radiance = light.mul(frame.skyIntensity.splat());
      setVector(out.color, display ? displayed(stage, display, radiance, toneMapped) : radiance);
      out.visibility.set(F32x4.of(1));
    }),
  );
  return { setUp: 0, shade, unlit: Number(display !== undefined), subject: 0 };
}
