/** `ninua/three`: draws three.js scenes with ninua. It is a client of the public API, and has no renderer of its own. */
export { installLoaders } from './loaders/install-loaders.js';
export { PMREMGenerator, type PMREMTarget } from './pmrem-generator.js';
export { NinuaRenderer } from './renderer.js';
export type { NinuaRendererParameters } from './renderer-state.js';
export { type ToSceneOptions, toScene } from './to-scene.js';
