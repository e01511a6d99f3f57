import type { Clip } from '../../animation/clip.js';
import type { Model } from '../../formats/model.js';
import { type Extent, emptyExtent, include } from '../../scene/geometry/extent.js';
import type { RenderModelOptions } from '../../studio/job-options.js';
import { byId, element } from './page.js';

/** A clip is measured at this many evenly spaced times, and the picture's margin covers those between. */
const MEASURED_POSES = 60;

/** The bar that chooses, plays and scrubs a model's animations. */
export class Playback {
  private clips: Clip[] = [];
  private restorers: (() => void)[] = [];
  private playing = false;
  private time = 0;
  private readonly list = byId<HTMLSelectElement>('clip');
  private readonly slider = byId<HTMLInputElement>('time');

  constructor(private readonly onPose: () => void) {
    byId('play').onclick = () => this.play(!this.playing);
    this.list.onchange = () => this.rewind();
    this.slider.oninput = () => {
      this.play(false);
      this.seek(Number(this.slider.value));
    };
  }

  private get clip(): Clip | undefined {
    return this.clips[this.list.selectedIndex];
  }

  /** The options of `ninua render` for this moment. A name that would not lead back to the clip gives way to its index. */
  get options(): RenderModelOptions {
    const { clip, clips } = this;
    if (!clip) return {};
    const isUsable = /^\P{C}+$/u.test(clip.name) && clips.find(({ name }) => name === clip.name) === clip;
    return { animation: isUsable ? clip.name : clips.indexOf(clip), time: clip.start + this.time };
  }

  /** Where the bar begins in the window, if it is shown. */
  get top(): number {
    return this.clip ? byId('playback').getBoundingClientRect().top : Infinity;
  }

  /** All that `measure` gives, at this moment and over the whole clip. */
  inAllPoses(measure: () => Extent): Extent {
    const [{ clip }, extent] = [this, emptyExtent()];
    for (let pose = 0; clip && pose < MEASURED_POSES; pose++) {
      clip.apply(clip.start + (clip.playingTime * pose) / (MEASURED_POSES - 1));
      include(extent, measure());
    }
    clip?.apply(clip.start + this.time);
    include(extent, measure());
    return extent;
  }

  show(model: Model): void {
    this.clips = model.animations;
    this.restorers = this.clips.map((clip) => clip.remember());
    this.list.replaceChildren(
      ...this.clips.map(({ name }, index) => element('option', {}, name || `Animation ${index}`)),
    );
    byId('playback').hidden = !this.clip;
    this.play(false);
    this.rewind();
  }

  advance(seconds: number): void {
    if (this.playing && this.clip) this.seek((this.time + seconds) % this.clip.playingTime || 0);
  }

  private play(playing: boolean): void {
    this.playing = playing;
    byId('play').ariaLabel = playing ? 'Pause' : 'Play';
  }

  /** One clip may leave alone what another has moved. */
  private rewind(): void {
    for (const restore of this.restorers) restore();
    this.slider.max = String(this.clip?.playingTime ?? 0);
    this.seek(0);
  }

  private seek(time: number): void {
    this.time = Number(time.toFixed(4));
    this.clip?.apply(this.clip.start + this.time);
    this.slider.value = String(this.time);
    const clock = `${this.time.toFixed(2)} / ${this.clip?.playingTime.toFixed(2)} s`;
    byId('clock').textContent = this.slider.ariaValueText = clock;
    this.onPose();
  }
}
