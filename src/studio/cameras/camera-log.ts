/** Gathers the cameras of a job's pictures as they are written. */
import type { Placement } from '../../formats/model.js';
import { atan2 } from '../../math/elementary.js';
import { basename } from '../../runtime/file-system.js';
import type { JobSettings } from '../job-settings.js';
import type { Picture } from '../picture.js';
import {
  TRANSFORMS_VERSION,
  type Transforms,
  type TransformsFrame,
  transformsFrame,
  withSharedLens,
} from './transforms.js';

export class CameraLog {
  private readonly frames: TransformsFrame[] = [];
  private perspective = true;

  constructor(
    private readonly passes: NonNullable<JobSettings['pass']>,
    private readonly placement: Placement,
    /** Metres to a step of 16-bit depth. */
    readonly depthScale: number,
  ) {}

  /** `path` is the picture's file, and `stem` how the names of its passes begin. */
  add({ views }: Picture, path: string, stem: string): void {
    const paths = {
      file_path: basename(path),
      ...(this.passes.includes('depth16') && { depth_file_path: `${basename(stem)}.depth16.png` }),
      ...(this.passes.includes('mask') && { mask_path: `${basename(stem)}.mask.png` }),
    };
    for (const view of views) this.frames.push(transformsFrame(view, paths));
    this.perspective = views[0].perspective;
  }

  transforms(): Transforms {
    const { frames, ...header } = withSharedLens({
      camera_model: this.perspective ? 'OPENCV' : 'ORTHOPHOTO',
      ...(this.passes.includes('depth16') && { integer_depth_scale: this.depthScale }),
      ninua: { version: TRANSFORMS_VERSION, ...this.placement },
      frames: this.frames,
    });
    const { w, fl_x } = header;
    const angle = this.perspective && w && fl_x ? { camera_angle_x: (atan2(w / 2, fl_x) * Math.PI) / 90 } : {};
    return { ...header, ...angle, frames };
  }
}
