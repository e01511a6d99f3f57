/** Checks a job's options against each other, and settles what follows from several of them. */
import { reject } from '../checks.js';
import { NinuaError } from '../errors.js';
import { checkAgainst, defaultsOf, type Given } from '../frame/option-table.js';
import { checkFrames, checkPictureSize } from '../image/size.js';
import type { Color } from '../math/color.js';
import { extname } from '../runtime/file-system.js';
import { cellSize, SHEET_VIEWS } from './cameras/views.js';
import { checkJobLimits, withLimits } from './job-limits.js';
import { JOB_OPTIONS, type OutputFormat, type RenderModelOptions } from './job-options.js';

const WHITE: Color = [1, 1, 1, 1];

const EXTENSIONS: Record<string, OutputFormat> = {
  '.png': 'png',
  '.jpg': 'jpeg',
  '.jpeg': 'jpeg',
  '.webp': 'webp',
  '.gif': 'gif',
  '.hdr': 'hdr',
};

/** Undefined if the path has no image format's extension. */
export function formatNamedBy(path: string): OutputFormat | undefined {
  return EXTENSIONS[extname(path).toLowerCase()];
}

export function extensionOf({ format }: { format: OutputFormat }): string {
  return format === 'jpeg' ? '.jpg' : `.${format}`;
}

function conflict(problem: string): NinuaError {
  return new NinuaError('INVALID_ARGUMENT', problem);
}

function formatOf(output: string | undefined, format: OutputFormat | undefined): OutputFormat {
  const named = formatNamedBy(output ?? '');
  if (output === '') reject('output', 'a path', output);
  if (output && !named && !format && extname(output))
    reject('output', `named ${Object.keys(EXTENSIONS).join(', ')}`, output);
  if (named && format && named !== format)
    throw conflict(`the format is ${format}, but the output is named like a ${named} file`);
  return format ?? named ?? 'png';
}

function checkTracing(given: Given<typeof JOB_OPTIONS>, format: OutputFormat): void {
  if (given.trace === undefined) {
    const needy = (['bounces', 'denoise', 'seconds', 'aperture', 'focus'] as const).find(
      (name) => given[name] !== undefined,
    );
    if (needy || format === 'hdr')
      throw conflict(`${needy ?? 'the hdr format'} is for traced pictures; give trace too`);
    return;
  }
  if (given.samples) throw conflict('trace is itself the number of samples; leave samples out');
  if (given.style && given.style !== 'shaded') throw conflict(`the ${given.style} style cannot be traced`);
  if (given.focus && given.aperture === undefined) throw conflict('focus needs an aperture');
}

function checkCameraOptions(given: Given<typeof JOB_OPTIONS>, moves: boolean): void {
  const firstOf = (...names: (keyof typeof given)[]): string | undefined =>
    names.find((name) => given[name] !== undefined && given[name] !== false);
  const { poses } = given;
  const isFile = poses !== undefined && typeof poses !== 'number';
  const spreading = typeof poses !== 'number' && firstOf('elevation', 'distance', 'jitter', 'seed');
  if (spreading)
    throw conflict(`${spreading} is for views that are spread round the model; give a number of poses too`);
  if (given.posesUp && !isFile) throw conflict('posesUp is for poses from a file');
  if (poses !== undefined && moves)
    throw conflict('poses move the camera, so they cannot be combined with a turntable or a playing clip');
  const overridden = isFile && firstOf('target', 'fov', 'ortho', 'intrinsics');
  if (overridden) throw conflict(`poses from a file cannot be combined with ${overridden}`);
  const lens = given.intrinsics && firstOf('fov', 'ortho', 'camera');
  if (lens) throw conflict(`intrinsics and ${lens} both set the lens; give only one`);
}

export type JobSettings = ReturnType<typeof jobSettings>;

/** Checks options before any file is read, and fills in the defaults that depend on others. */
export function jobSettings(options: RenderModelOptions) {
  const own = options?.limits === undefined ? undefined : checkJobLimits(options.limits, 'limits');
  return withLimits(own, () => settingsOf(options));
}

function settingsOf(options: RenderModelOptions) {
  const given = checkAgainst(options, JOB_OPTIONS);
  const directions = (['eye', 'orbit', 'view', 'camera', 'poses'] as const).filter((name) => given[name] !== undefined);
  if (directions.length > 1)
    throw conflict(`${directions.join(' and ')} both set the camera's direction; give only one`);
  if (given.size && (given.width || given.height)) throw conflict('give size, or width and height, not both');
  const format = formatOf(given.output, given.format);
  const modelMoves = given.turntable !== undefined || (given.animation !== undefined && given.time === undefined);
  checkCameraOptions(given, modelMoves);
  const moves = modelMoves || given.poses !== undefined;
  const hasViewList = (given.view?.length ?? 0) > 1;
  // A GIF is always an animation, and a list of views always a sheet of them in each frame.
  const sprites = Boolean(given.sheet) && moves && format !== 'gif' && !hasViewList;
  const sheet = (given.sheet && !sprites) || hasViewList;
  const overridden =
    (['target', 'fov', 'ortho', 'turntable'] as const).find((name) => given[name]) ?? (sheet && 'sheet');
  if (given.camera !== undefined && overridden)
    throw conflict(`a file's own camera cannot be combined with ${overridden}`);
  if (sheet && (given.eye || given.orbit)) throw conflict('a sheet takes named views, not eye or orbit');
  const [width, height] = given.size ?? [given.width ?? given.height ?? 1024, given.height ?? given.width ?? 1024];
  checkPictureSize(width, height);
  checkFrames({ width, height }, given.turntable ?? (typeof given.poses === 'number' ? given.poses : 1));
  const views = given.view?.length ? given.view : sheet ? SHEET_VIEWS : [];
  const cell = cellSize({ width, height }, Math.max(1, views.length));
  if (cell.width * cell.height === 0) throw conflict(`${width}x${height} is too small for ${views.length} views`);
  checkTracing(given, format);
  if (given.annotate?.length && format === 'hdr') throw conflict('the hdr format holds light, and cannot be annotated');
  if (given.hiddenEdges && ['shaded', 'wireframe'].includes(given.style ?? 'shaded'))
    throw conflict('hiddenEdges needs the drawing, edges or hidden-line style');
  if (given.trim && given.skybox) throw conflict('a skybox fills the picture, so there is nothing to trim');
  if (given.numbered && format === 'gif') throw conflict('a GIF is one file, so its frames cannot be numbered');
  const { fps, quality, envRotation, envIntensity } = { ...defaultsOf(JOB_OPTIONS), ...given };
  // Viewers slow any shorter delay down to a tenth of a second.
  if (format === 'gif' && fps > 50) reject("a GIF's fps", 'at most 50', fps);
  const animated = format === 'gif' || (format === 'webp' && modelMoves && !sprites && !given.numbered);
  // A longer lens distorts less, but would show too little from a place that the user chose.
  const fov = given.fov ?? (given.eye || given.distance || given.orbit?.[2] !== undefined ? 45 : 30);
  const framePasses = (given.pass ?? []).flatMap((name) =>
    name === 'camera' ? [] : name === 'depth16' ? 'depth' : name,
  );
  // These formats have no alpha, and glass is drawn best when what is behind it is known.
  const background = given.background ?? (format === 'jpeg' || format === 'gif' ? WHITE : undefined);
  // Annotations keep clear of the part by its mask.
  if (given.annotate?.length) framePasses.push('mask');
  return {
    ...given,
    ...(background && { background }),
    framePasses,
    // White faces gain nothing from occlusion, and a drawing's lines are smooth by themselves.
    draft: given.draft ?? given.style === 'drawing',
    sized: (given.size ?? given.width ?? given.height) !== undefined,
    width,
    height,
    views,
    cell,
    format,
    fps,
    quality,
    envRotation,
    envIntensity,
    fov,
    sprites,
    animated,
  };
}
