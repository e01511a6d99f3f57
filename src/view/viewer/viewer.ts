import { NinuaError } from '../../errors.js';
import type { SideFiles } from '../../formats/files/side-files.js';
import type { Progress } from '../../formats/load-context.js';
import { readModel } from '../../formats/load-model.js';
import { loadEnvironment } from '../../formats/load-pictures.js';
import type { Model } from '../../formats/model.js';
import type { ModelOptions } from '../../formats/model-options.js';
import { Framebuffer } from '../../image/framebuffer.js';
import type { Size } from '../../image/size.js';
import { centerOf } from '../../math/bounds.js';
import { clamp } from '../../math/elementary.js';
import { IDENTITY } from '../../math/matrix.js';
import { add, dot, scale, subtract } from '../../math/vector.js';
import { countGeometry } from '../../prepare/geometry-counts.js';
import { extentOf } from '../../scene/geometry/extent.js';
import { Camera } from '../../scene/nodes/camera.js';
import type { Environment } from '../../scene/nodes/environment.js';
import { Scene } from '../../scene/nodes/scene.js';
import { frameCamera } from '../../studio/cameras/framing.js';
import { type Orbit, orbitAxes, THREE_QUARTER_VIEW } from '../../studio/cameras/views.js';
import type { RenderModelOptions } from '../../studio/job-options.js';
import { View } from '../view.js';
import type { Refine } from '../view-options.js';
import { type Look, readLook } from './look.js';
import { NodeTree } from './node-tree.js';
import { byId, counted, element, hideError, showError, showProgress } from './page.js';
import { drawLook, stillLook, TRACED_SAMPLES, tracer } from './pictures.js';
import { Playback } from './playback.js';
import type { ServedFile } from './session.js';

/** A model to open, from the server or from the user's own files. */
interface Opening extends ServedFile {
  readonly options: ModelOptions;
  read(signal: AbortSignal, onProgress: (progress: Progress) => void): Promise<{ file: File; sideFiles: SideFiles }>;
}

/** The state of the viewer: one model, the environments on offer, and how they are shown. */
export class Viewer {
  private readonly scene = new Scene();
  private readonly library = new Scene();
  readonly view = new View(byId<HTMLCanvasElement>('canvas'), this.scene, new Camera(this.scene));
  private readonly tree = new NodeTree(() => this.view.redraw());
  private readonly playback = new Playback();
  private readonly environments: { path: string; node: Environment }[] = [];
  private look: Look = readLook();
  private shown: { model: Model; opening: Opening } | undefined;
  private loading: AbortController | undefined;
  private traced: Framebuffer | undefined;

  constructor() {
    const { view } = this;
    view.on('error', showError);
    view.on('frame', ({ delta }) => this.playback.advance(delta));
    view.on('click', ({ hit }) => this.tree.select(hit?.path.nodes ?? []));
    view.on('dblclick', ({ hit }) => {
      if (hit) view.controls.target = hit.point;
    });
    byId('look').oninput = () => this.applyLook();
    this.applyLook();
  }

  /** A model that fails leaves the last one in view. A later call cuts an earlier one short. */
  async open(opening: Opening): Promise<void> {
    this.loading?.abort();
    this.loading = new AbortController();
    const { signal } = this.loading;
    const onProgress = (progress: Progress): unknown => signal.aborted || showProgress(opening.name, progress);
    const staging = new Scene();
    try {
      hideError();
      onProgress({ stage: 'read', done: 0, total: 1 });
      const { file, sideFiles } = await opening.read(signal, onProgress);
      const model = await readModel(staging, file, { ...opening.options, sideFiles, signal, onProgress }, new Set());
      signal.throwIfAborted();
      if (!model.bounds) throw new NinuaError('NOTHING_VISIBLE', `${opening.name} has no triangles, lines or points`);
      this.shown?.model.destroy();
      this.shown = { model: this.scene.add(model), opening };
      staging.destroy();
      this.present(model, opening.name);
      await new Promise((resolve) => {
        const stop = this.view.on('draw', () => resolve(stop()));
        this.view.settled().then(resolve);
      });
    } catch (error) {
      if (!signal.aborted) showError(error);
    } finally {
      staging.destroy();
      if (!signal.aborted) byId('loading').hidden = true;
    }
  }

  async addEnvironment(path: string, file: File): Promise<void> {
    this.environments.push({ path, node: await loadEnvironment(this.library, file) });
    byId('environment').append(element('option', { selected: true }, file.name));
    this.applyLook();
  }

  /** Frames the whole model, from the present direction unless another is given. */
  fit(direction?: Orbit): void {
    const [model, { camera, controls }] = [this.shown?.model, this.view];
    const bounds = model?.bounds;
    if (!model || !bounds) return;
    const orbit = direction ?? [controls.spherical[0], controls.spherical[1]];
    const subject = { bounds, measure: (rows: readonly number[]) => extentOf(model, IDENTITY, rows) };
    Object.assign(camera, frameCamera(subject, { orbit, fov: camera.fov, ortho: false }, this.size));
    const { back } = orbitAxes(orbit);
    controls.target = add(camera.position, scale(back, dot(subtract(centerOf(bounds), camera.position), back)));
  }

  /** The model's path and the options with which `ninua render` draws what is in view. */
  get job(): { path: string; options: RenderModelOptions } {
    const { path, options } = (this.shown as { opening: Opening }).opening;
    const [{ picture, pass, traced, environment }, { width, height }] = [this.look, this.size];
    const [{ target }, [theta, phi, radius]] = [this.view.controls, this.view.controls.spherical];
    // Far finer than a pixel, whatever the model's scale and place.
    const decimals = clamp(6 - Number(radius.toExponential().split('e')[1]), 0, 100);
    const round = (value: number, places = decimals): number => Number(value.toFixed(places));
    return {
      path,
      options: {
        size: `${width}x${height}`,
        orbit: [round(theta, 4), round(phi, 4), round(radius)],
        target: [round(target[0]), round(target[1]), round(target[2])],
        env: this.environments[environment]?.path,
        ...picture,
        pass,
        trace: traced ? TRACED_SAMPLES : undefined,
        ...this.playback.options,
        ...options,
      },
    };
  }

  /** The view at full resolution, without the selection. */
  async picture(): Promise<File> {
    const frame = this.traced ?? new Framebuffer(this.size.width, this.size.height);
    const name = `${this.shown?.opening.name.replace(/\.[^.]*$/, '')}.png`;
    if (!this.traced) await drawLook(this.view, frame, stillLook(this.look, frame));
    return new File([(await frame.encode('png')) as BlobPart], name, { type: 'image/png' });
  }

  private get size(): Size {
    const { width, height } = this.view.canvas.getBoundingClientRect();
    const pixels = (length: number): number => Math.max(1, Math.round(length * devicePixelRatio));
    return { width: pixels(width), height: pixels(height) };
  }

  private present(model: Model, name: string): void {
    const { triangles, lines, points, splats } = countGeometry(model);
    const counts = Object.entries({
      triangle: triangles,
      line: lines,
      point: points,
      splat: splats,
      warning: model.warnings.length,
    });
    document.title = `${name} – ninua`;
    byId('name').textContent = name;
    byId('summary').textContent = counts.flatMap(([noun, count]) => (count ? counted(count, noun) : [])).join(' · ');
    byId('warnings').hidden = model.warnings.length === 0;
    byId('warning-count').textContent = counted(model.warnings.length, 'warning');
    byId('warning-list').replaceChildren(...model.warnings.map((warning) => element('li', {}, warning)));
    for (const id of ['save', 'copy']) byId<HTMLButtonElement>(id).disabled = false;
    this.playback.show(model);
    this.tree.show(model);
    this.fit(THREE_QUARTER_VIEW);
  }

  private applyLook(): void {
    const [look, { view }] = [readLook(), this];
    this.look = look;
    this.scene.environment = this.environments[look.environment]?.node ?? null;
    const keep = (frame: Framebuffer | undefined): void => {
      this.traced = frame;
    };
    const drawStill: Refine = (frame, { signal }) =>
      drawLook(view, frame, stillLook(look, frame), this.tree.selected, signal);
    view.configure({
      lowerResolution: look.coarseInMotion ? 'change' : 'never',
      statistics: look.statistics,
      draw: (frame) => drawLook(view, frame, look, this.tree.selected),
      refine: look.traced ? tracer(view, look, keep) : look.pass ? null : drawStill,
    });
  }
}
