import { located } from '../../errors.js';
import type { SideFiles } from '../../formats/files/side-files.js';
import type { Progress } from '../../formats/load-context.js';
import { readModel } from '../../formats/load-model.js';
import { loadEnvironment } from '../../formats/load-pictures.js';
import type { Model } from '../../formats/model.js';
import type { ModelOptions } from '../../formats/model-options.js';
import type { Size } from '../../image/size.js';
import { clamp } from '../../math/elementary.js';
import { countGeometry } from '../../prepare/geometry-counts.js';
import { Camera } from '../../scene/nodes/camera.js';
import type { Environment } from '../../scene/nodes/environment.js';
import { Scene } from '../../scene/nodes/scene.js';
import { type Orbit, THREE_QUARTER_VIEW } from '../../studio/cameras/views.js';
import type { RenderModelOptions } from '../../studio/job-options.js';
import { jobSettings } from '../../studio/job-settings.js';
import { Sections } from '../../studio/sections/sections.js';
import { Studio } from '../../studio/studio.js';
import type { ViewPointerEvent } from '../events.js';
import { View } from '../view.js';
import { fit } from './fit.js';
import { field, type Look, readLook } from './look.js';
import { showDetails } from './node-details.js';
import { NodeTree } from './node-tree.js';
import { byId, counted, element, hideError, showError, showProgress } from './page.js';
import { Pictures } from './pictures.js';
import { Playback } from './playback.js';
import { readSection } from './section-slider.js';
import type { ServedFile } from './session.js';

/** A browser does not know where a dropped file is, so its path is only that within what was dropped. */
interface GivenFile extends ServedFile {
  readonly isDropped?: boolean;
}

/** A model to open, from the server or from the user's own files. */
interface Opening extends GivenFile {
  readonly options: ModelOptions;
  read(signal: AbortSignal, onProgress: (progress: Progress) => void): Promise<{ file: File; sideFiles: SideFiles }>;
}

const DEFAULTS = jobSettings({});

/** The state of the viewer: one model, the environments on offer, and how they are shown. */
export class Viewer {
  private readonly scene = new Scene();
  private readonly library = new Scene();
  readonly view = new View(
    byId<HTMLCanvasElement>('canvas'),
    this.scene,
    new Camera(this.scene, { fov: DEFAULTS.fov }),
    {
      gestures: 'greedy',
    },
  );
  private readonly tree = new NodeTree(() => this.pictures?.select(this.tree.selected));
  private readonly playback = new Playback(() => showDetails(this.tree.selected));
  private readonly environments: (GivenFile & { node: Environment })[] = [];
  private look: Look = readLook();
  private shown: { studio: Studio; opening: Opening; isSolid: boolean } | undefined;
  private pictures: Pictures | undefined;
  private sections: Sections | undefined;
  private loading: AbortController | undefined;

  constructor() {
    const { view } = this;
    view.on('error', showError);
    view.on('frame', ({ delta }) => {
      this.playback.advance(delta);
      this.cut();
    });
    view.on('click', (event) => this.withPointed(event, (found) => this.tree.select(found?.path)));
    view.on('dblclick', (event) =>
      this.withPointed(event, (found) => {
        if (found) view.controls.target = found.point;
      }),
    );
    byId('look').oninput = ({ target }) => {
      hideError();
      if (target === field('coarse') || target === field('statistics')) this.applySwitches();
      else this.applyLook();
    };
    this.applySwitches();
  }

  /** A model that fails leaves the last one in view. A later call cuts an earlier one short. */
  async open(opening: Opening): Promise<void> {
    this.loading?.abort();
    this.loading = new AbortController();
    const { signal } = this.loading;
    const onProgress = (progress: Progress): unknown => signal.aborted || showProgress(opening.name, progress);
    const staging = new Scene();
    try {
      onProgress({ stage: 'read', done: 0, total: 1 });
      const { file, sideFiles } = await opening.read(signal, onProgress);
      const model = await readModel(staging, file, { ...opening.options, sideFiles, signal, onProgress }, new Set());
      signal.throwIfAborted();
      model.budget?.close();
      this.present(this.stage(model, staging), opening);
      await new Promise((resolve) => {
        const stop = this.view.on('draw', () => resolve(stop()));
        this.view.settled().then(resolve, resolve);
      });
    } catch (error) {
      if (!signal.aborted) showError(error);
    } finally {
      staging.destroy();
      if (!signal.aborted) byId('loading').hidden = true;
    }
  }

  async addEnvironment(given: GivenFile, file: File): Promise<void> {
    this.environments.push({ ...given, node: await loadEnvironment(this.library, file) });
    byId('environment').append(element('option', { selected: true }, file.name));
    this.applyLook();
  }

  /** Frames the whole model, from the present direction unless another is given. */
  fit(direction?: Orbit): void {
    const [theta, phi] = this.view.controls.spherical;
    if (this.shown) fit(this.view, this.shown.studio.model, this.playback, direction ?? [theta, phi]);
  }

  /** The model's path, the options with which `ninua render` draws what is in view, and the dropped files among them. */
  get job(): { path: string; options: RenderModelOptions; dropped: string[] } {
    const { opening } = this.shown as { opening: Opening };
    const [{ environment }, { width, height }] = [this, this.size];
    const [{ target }, [theta, phi, radius]] = [this.view.controls, this.view.controls.spherical];
    // Far finer than a pixel, whatever the model's scale and place.
    const decimals = clamp(6 - Number(radius.toExponential().split('e')[1]), 0, 100);
    const round = (value: number, places = decimals): number => Number(value.toFixed(places));
    return {
      path: opening.path,
      dropped: [opening, environment].flatMap((file) => (file?.isDropped ? file.path : [])),
      options: {
        size: `${width}x${height}`,
        orbit: [round(theta, 4), round(phi, 4), round(radius)],
        target: [round(target[0]), round(target[1]), round(target[2])],
        fov: this.view.camera.fov,
        env: environment?.path,
        ...this.look,
        ...this.playback.options,
        ...opening.options,
      },
    };
  }

  /** The view at full resolution, without the selection. */
  async picture(): Promise<File> {
    const frame = await (this.pictures as Pictures).finished(this.size);
    const name = `${this.shown?.opening.name.replace(/\.[^.]*$/, '')}.png`;
    return new File([await frame.encode('png')], name, { type: 'image/png' });
  }

  /** Undefined for the studio's. */
  private get environment(): (GivenFile & { node: Environment }) | undefined {
    return this.environments[byId<HTMLSelectElement>('environment').selectedIndex - 1];
  }

  private get size(): Size {
    const { width, height } = this.view.canvas.getBoundingClientRect();
    const pixels = (length: number): number => Math.max(1, Math.round(length * devicePixelRatio));
    return { width: pixels(width), height: pixels(height) };
  }

  /** The event's ray has met only triangles, so a model with anything else in it is asked of the picture. */
  private withPointed(
    { hit, x, y }: ViewPointerEvent,
    use: (found: Awaited<ReturnType<Pictures['shownAt']>>) => void,
  ): void {
    if (this.shown?.isSolid) use(hit ?? undefined);
    else this.pictures?.shownAt(x, y, this.size).then(use).catch(showError);
  }

  /** Puts a model in the place of the last one, unless it cannot be drawn. */
  private stage(model: Model, staging: Scene): Studio {
    const { scene, view } = this;
    const old = scene.children.filter((node) => node !== view.camera);
    model.reparent(staging, scene);
    try {
      const studio = new Studio(scene, model, DEFAULTS);
      for (const node of old) node.destroy();
      return studio;
    } catch (error) {
      model.destroy();
      throw located(error, model.name);
    }
  }

  private present(studio: Studio, opening: Opening): void {
    const [{ model }, { name }] = [studio, opening];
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
    this.shown = { studio, opening, isSolid: lines + points + splats === 0 };
    this.pictures = undefined;
    this.tree.show(model.paths()[0]);
    this.playback.show(model);
    this.applyLook();
    this.fit(THREE_QUARTER_VIEW);
  }

  /** Neither changes the picture, so a trace goes on. */
  private applySwitches(): void {
    const lowerResolution = field('coarse').checked ? 'change' : 'never';
    this.view.configure({ lowerResolution, statistics: field('statistics').checked });
  }

  /** The side that is cut away follows the camera, and the caps follow the model. */
  private cut(): void {
    this.sections?.cutFor(this.view.camera.viewpoint(this.size));
  }

  private applyLook(): void {
    const model = this.shown?.studio.model;
    const section = readSection(model);
    this.look = { ...readLook(), ...(section && { section }) };
    this.sections?.clear();
    this.sections = section && new Sections(this.scene, model as Model, [section], { style: this.look.style });
    this.cut();
    this.scene.environment = this.environment?.node ?? null;
    this.pictures = this.shown && new Pictures(this.view, this.shown.studio, this.look, this.tree.selected);
  }
}
