import type { Clip } from '../../animation/clip.js';
import type { Model } from '../../formats/model.js';
import type { RenderModelOptions } from '../../studio/job-options.js';
import { byId, element } from './page.js';

/** The bar that chooses, plays and scrubs a model's animations. */
export class Playback {
  private clips: Clip[] = [];
  private restorers: (() => void)[] = [];
  private playing = false;
  private time = 0;
  private readonly list = byId<HTMLSelectElement>('clip');
  private readonly slider = byId<HTMLInputElement>('time');

  constructor() {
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
    return { animation: isUsable ? clip.name : clips.indexOf(clip), time: this.time };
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
    byId('clock').textContent = `${this.time.toFixed(2)} / ${this.clip?.playingTime.toFixed(2)} s`;
  }
}
