/** The custom shaders of one frame. This file, and the compiler with it, is imported only when a scene has any. */
import { located, NinuaError } from '../../errors.js';
import { resizedView, type Viewpoint } from '../../frame/projection.js';
import { WorkMemory } from '../../glsl/lowering/stores.js';
import { checkReport } from '../../glsl/lowering/watchdog.js';
import { linkProgram } from '../../glsl/program.js';
import type { Bounds } from '../../math/bounds.js';
import { vector3 } from '../../math/vector.js';
import type { PlacedMaterialVariant } from '../../prepare/material-table.js';
import type { Tables } from '../../prepare/prepared-scene.js';
import { SubmeshFlag } from '../../prepare/records.js';
import type { ShaderUse } from '../../prepare/shader-use.js';
import { Block, type ResourceScope } from '../../runtime/block.js';
import { heapView } from '../../runtime/heap.js';
import type { Pass } from '../pass.js';
import { Scratch, samplePattern } from '../records.js';
import type { ProgramData } from '../tile/material-programs.js';
import { outputLayout } from '../viewport.js';
import { bind } from './bindings.js';
import { sceneReach, shaderCamera } from './camera.js';
import { FrameRecord, ShaderRecord, ShaderScratch } from './records.js';
import type { BoundProgram } from './shader-kernel.js';
import { shaderProgram } from './shader-program.js';

/** What shaders need of the frame's rasterizer. */
interface ShaderHost {
  readonly tables: Tables;
  readonly tableFields: Pass['fields'];
  readonly scope: ResourceScope;
  readonly threads: number;
  readonly camera: Viewpoint;
  draw(pass: Pass): Promise<unknown>;
}

function inShaders<T>({ label }: ShaderUse, work: () => T): T {
  try {
    return work();
  } catch (error) {
    // WebAssembly engines allow a function only so many bytes and live values.
    const tooLarge = error instanceof WebAssembly.CompileError;
    throw located(
      tooLarge ? new NinuaError('LIMIT_EXCEEDED', `a shader is too large: ${error.message}`) : error,
      label,
    );
  }
}

export class FrameShaders {
  private readonly bound = new Map<PlacedMaterialVariant, BoundProgram & { use: ShaderUse; address: number }>();
  /** Each thread's `ShaderScratch`. */
  private readonly scratches: number[] = [];
  private picture: Pass | undefined;

  constructor(private readonly rasterizer: ShaderHost) {
    const { scope, tables, tableFields, camera } = rasterizer;
    const { instances = 0, instanceCount = 0, scratch = 0 } = tableFields;
    const { record, uniforms } = shaderCamera(camera, sceneReach(tables.submeshes, instances, instanceCount, camera));
    const frame = scope.own(Block.zeroed(FrameRecord.size)).address;
    FrameRecord.write(heapView(), frame, record);

    for (const materialVariant of tables.submeshes.materialVariants) {
      const use = materialVariant.shaders;
      if (!use) continue;
      const program = inShaders(use, () => linkProgram(use, scope));
      const { cells, ...variant } = inShaders(use, () => bind(program, use, uniforms));
      const address = scope.allocate(ShaderRecord.size + cells.length * 4);
      ShaderRecord.write(heapView(), address, { frame, report: 0, cells });
      this.bound.set(materialVariant, { ...variant, program, scope, use, address });
    }
    for (let thread = 0; thread < rasterizer.threads; thread++) {
      const shaderScratch = scope.allocate(ShaderScratch.size + WorkMemory.size);
      ShaderScratch.write(heapView(), shaderScratch, {
        min: new Array(4).fill(Infinity),
        max: new Array(4).fill(-Infinity),
      });
      Scratch.write(heapView(), scratch + thread * Scratch.size, { shaderScratch });
      this.scratches.push(shaderScratch);
    }
  }

  /** A data pass has the picture's light, so that what depends on `materialColor` is discarded from both. */
  private litBy(pass: Pass): Pass {
    if (pass.target.kind === 'color') this.picture = pass;
    return (pass.target.kind === 'data' && this.picture) || pass;
  }

  lightFor(pass: Pass): Pass['fields'] {
    const { lighting, fog, exposure, occlusion } = this.litBy(pass).fields;
    return { lighting, fog, exposure, occlusion };
  }

  /** Undefined for a material variant that has no shaders. */
  programFor(materialVariant: PlacedMaterialVariant, pass: Pass): ProgramData | undefined {
    const bound = this.bound.get(materialVariant);
    if (!bound) return undefined;
    const { program, kernels } = inShaders(bound.use, () =>
      shaderProgram(bound, bound.use.mode, materialVariant, pass, this.litBy(pass)),
    );
    ShaderRecord.write(heapView(), bound.address, kernels);
    return { ...program, shaders: bound.address };
  }

  /** Fails if a shader was stopped in an endless loop. */
  check(): void {
    for (const { use, address } of this.bound.values()) {
      const report = heapView().getInt32(address + ShaderRecord.offsets.report, true);
      inShaders(use, () => checkReport(report, (stage) => ({ stage, text: use[stage] ?? '' })));
    }
  }

  /** Widens `bounds` to hold vertex-shaded meshes. Binning records their extent, so a pass of one pixel is enough. */
  async widen(bounds: Bounds): Promise<Bounds> {
    const { rasterizer, scratches } = this;
    const { camera } = rasterizer;
    const [view, pattern] = [resizedView(camera, 1, 1, 1), samplePattern(1)];
    const { bytes, outputStride } = outputLayout(view, pattern);
    const fields = { output: rasterizer.scope.allocate(bytes), outputStride };
    await rasterizer.draw({
      view,
      pattern,
      target: { kind: 'depth' },
      required: SubmeshFlag.vertexShaded,
      blendedCutoff: 0.5,
      fields,
    });
    const side = (name: 'min' | 'max') =>
      vector3((axis) => {
        const found = scratches.map((at) => heapView().getFloat32(at + ShaderScratch.offsets[name] + axis * 4, true));
        return Math[name](bounds[name][axis], camera.eye[axis] + Math[name](...found));
      });
    return { min: side('min'), max: side('max') };
  }
}
