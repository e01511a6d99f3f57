/** The members of `WebGLRenderer` that reach for the GPU. Each does nothing, where that is right, or else is refused. */
import type { RenderTarget } from 'three';
import { unsupported } from './unsupported.js';

const RENDER_TARGETS = 'drawing to a render target, as EffectComposer, CubeCamera and Reflector do,';

/** What a `NinuaRenderer` answers to programs that ask for WebGL itself. */
export abstract class GpuMembers {
  getRenderTarget(): null {
    return null;
  }

  getActiveCubeFace(): number {
    return 0;
  }

  getActiveMipmapLevel(): number {
    return 0;
  }

  /** Only null, which is the canvas. */
  setRenderTarget(target: RenderTarget | null): void {
    if (target) unsupported(RENDER_TARGETS, "for an environment, use the PMREMGenerator of 'ninua/three'");
  }

  readRenderTargetPixels(): never {
    return unsupported(RENDER_TARGETS, 'use readPixels()');
  }

  getContext(): never {
    return unsupported('the WebGL context (getContext)', 'use readPixels() or encode()');
  }

  /** There is no context to lose. */
  forceContextLoss(): void {}

  /** There is no state to reset. */
  resetState(): void {}
}

// These are left out of the type, so that TypeScript refuses them sooner.
for (const name of [
  ...['state', 'extensions', 'properties', 'initRenderTarget', 'readRenderTargetPixelsAsync', 'setEffects'],
  ...['copyFramebufferToTexture', 'copyTextureToTexture', 'setOpaqueSort', 'setTransparentSort', 'setNodesHandler'],
])
  Object.defineProperty(GpuMembers.prototype, name, { get: () => unsupported(`the renderer's ${name}`) });
