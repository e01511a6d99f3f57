/** The description of a render pass: a camera, what it draws, how that is shaded, and where the result goes. */

import type { Viewpoint } from '../frame/projection.js';
import type { DataOf } from '../kernel/index.js';
import type { PlacedMaterialVariant } from '../prepare/material-table.js';
import type { LightingRecord } from '../shading/lights/lighting.js';
import type { PassRecord, SamplePattern } from './records.js';
import type { ProgramData } from './tile/material-programs.js';
import type { Target, TileSteps } from './tile/tile-stage.js';

/** Some of what lights a pass: the environment, punctual lights, or the transmission buffer. */
export type Lighting = DataOf<typeof LightingRecord>;

export interface Pass extends TileSteps {
  readonly view: Viewpoint;
  readonly pattern: SamplePattern;
  readonly target: Target;
  /** The `SubmeshFlag` that a submesh needs to be drawn. */
  readonly required: number;
  /** With this, blended surfaces are alpha tested against it instead. */
  readonly blendedCutoff?: number;
  /** The kernels that shade a material variant. A depth pass has none. */
  readonly programOf?: (materialVariant: PlacedMaterialVariant, pattern: SamplePattern) => ProgramData;
  /** What to add to a material variant's program, whatever shades it. */
  readonly stateOf?: (materialVariant: PlacedMaterialVariant, pass: Pass) => ProgramData;
  /** What differs when it is drawn into the transmission buffer. */
  readonly behindGlass?: () => Partial<Pass>;
  /** Hands the depths that `storeDepths` took to their owner, once the frame has succeeded. */
  readonly keepDepths?: () => void;
  /** Shades the samples where nothing is drawn. */
  readonly sky?: ProgramData | undefined;
  /** The output, and whatever else the target needs. */
  readonly fields: DataOf<typeof PassRecord>;
}
