/** Turns a job's frames into files: one still, numbered stills, an animation or a sprite sheet. */

import type { AnimationWriter } from '../image/codecs/animation.js';
import { encodeRadiance } from '../image/codecs/radiance.js';
import type { CameraLog } from './cameras/camera-log.js';
import { extensionOf, formatNamedBy, type JobSettings } from './job-settings.js';
import { type Output, passFiles } from './pass-files.js';
import type { Picture } from './picture.js';
import { SpriteSheet } from './sheet.js';

export type FileSink = (file: Output) => void | Promise<void>;

export interface FrameWriter {
  add(picture: Picture): Promise<void>;
  finish(): Promise<void>;
}

async function createAnimation({ format, fps, quality }: JobSettings): Promise<AnimationWriter> {
  if (format === 'gif') return (await import('../image/codecs/gif.js')).createGif(fps);
  return (await import('../image/codecs/animated-webp.js')).createAnimatedWebp(fps, quality);
}

function encodeStill(
  { frame, radiance }: Picture,
  { format, quality }: JobSettings,
): Promise<Uint8Array<ArrayBuffer>> | Uint8Array<ArrayBuffer> {
  return format === 'hdr'
    ? encodeRadiance(frame, radiance as Float32Array)
    : frame.encode(format as 'png', { quality });
}

export async function frameWriter(
  settings: JobSettings,
  frames: number,
  cameras: CameraLog,
  onFile: FileSink,
): Promise<FrameWriter> {
  if (settings.sprites && frames > 1) {
    const whole = await frameWriter(settings, 1, cameras, onFile);
    let sheet: SpriteSheet;
    return {
      async add(picture) {
        sheet ??= new SpriteSheet(picture.frame, frames, settings.background);
        sheet.add(picture);
      },
      finish: () => whole.add(sheet.picture).then(whole.finish),
    };
  }

  const { output = `render${extensionOf(settings)}` } = settings;
  const stem = formatNamedBy(output) ? output.slice(0, output.lastIndexOf('.')) : output;
  const digits = Math.max(3, String(frames - 1).length);
  const animation = settings.animated ? await createAnimation(settings) : undefined;
  let added = 0;
  return {
    async add(picture) {
      const frameStem = frames > 1 ? `${stem}-${String(added++).padStart(digits, '0')}` : stem;
      const name = animation ? output : frameStem + output.slice(stem.length);
      cameras.add(picture, name, frameStem);
      // Other threads pack the picture while this one prepares its passes.
      const [bytes, passes] = await Promise.all([
        animation ? animation.add(picture.frame) : encodeStill(picture, settings),
        passFiles(picture, frameStem, settings, cameras.depthScale),
      ]);
      if (bytes) await onFile({ name, bytes });
      for (const file of passes) await onFile(file);
    },
    async finish() {
      if (settings.pass?.includes('camera')) {
        const bytes = new TextEncoder().encode(`${JSON.stringify(cameras.transforms(), null, 2)}\n`);
        await onFile({ name: `${stem}.transforms.json`, bytes });
      }
      if (animation) await onFile({ name: output, bytes: animation.finish() });
    },
  };
}
